#include "summary-view.h"

#include "problems/check-summary.h"
#include "result-page.h"
#include "summary-sections.h"
#include "trace.h"
#include "widgets.h"
#include "worker.h"

#include <glib/gi18n.h>

struct _CalorSummaryView {
  AdwBin parent_instance;
  GtkStack *states;
  GtkWidget *scroller, *source_button, *filter_note;
  GtkLabel *finding_label, *method_label;
  GtkBox *sections;

  CalorSession *session;
  CalorWorker *job;
  gboolean is_stale;
  CalorSummary *summary;
  guint next_band, band_id;
  char *focus_name; /* of what had the focus when the filter changed */
};

G_DEFINE_FINAL_TYPE(CalorSummaryView, calor_summary_view, ADW_TYPE_BIN)

typedef GtkWidget *(*SectionMaker)(const CalorSummary *summary);

/* Below many tables, the advice would be out of sight. */
static GtkWidget *make_early_advice(const CalorSummary *summary)
{
  return summary->rankings->len && summary->n_results == 1 ? calor_advice_section_new(summary)
                                                           : NULL;
}

static GtkWidget *make_late_advice(const CalorSummary *summary)
{
  return summary->rankings->len && summary->n_results == 1 ? NULL
                                                           : calor_advice_section_new(summary);
}

/* The sections of a band stand side by side where they fit. */
static const SectionMaker bands[][2] = {
  { calor_scaling_section_new, calor_scaling_loss_section_new },
  { calor_open_wait_section_new },
  { make_early_advice },
  { calor_wait_section_new },
  { calor_leading_topics_new },
  { calor_hotspot_section_new, calor_metric_section_new },
  { make_late_advice },
  { calor_ranking_section_new },
  { calor_other_topics_new },
  { calor_concurrency_section_new },
  { calor_histogram_section_new, calor_quality_section_new },
  { calor_collection_section_new, calor_host_section_new },
};

typedef struct {
  CalorProfile *profile;
  CalorFilter *filter;
} Request;

static void request_free(gpointer data)
{
  Request *request = data;

  calor_filter_free(request->filter);
  calor_profile_unref(request->profile);
  g_free(request);
}

static gpointer summarize(gpointer input, GCancellable *cancellable, GError **error)
{
  Request *request = input;

  return calor_profile_is_check(request->profile)
             ? calor_check_summary_new(request->profile, NULL)
             : calor_summary_new(request->profile, request->filter);
}

static gboolean add_band(CalorSummaryView *self, const SectionMaker *makers)
{
  GtkWidget *made[] = { makers[0](self->summary), makers[1] ? makers[1](self->summary) : NULL };

  if (!made[0] && !made[1])
    return FALSE;
  gtk_box_append(self->sections, made[0] && made[1] ? calor_section_pair_new(made[0], made[1]) : made[0] ?: made[1]);
  return TRUE;
}

static gboolean focus_by_name(GtkWidget *widget, const char *name)
{
  if (g_str_equal(gtk_widget_get_name(widget), name))
    return gtk_widget_grab_focus(widget);
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child)) {
    if (focus_by_name(child, name))
      return TRUE;
  }
  return FALSE;
}

/* A new filter replaces the sections. The focus goes back to the one widget of its name, which may
 * have no place yet to scroll to. */
static void restore_focus(CalorSummaryView *self)
{
  g_autofree char *name = g_steal_pointer(&self->focus_name);
  GtkViewport *viewport =
      GTK_VIEWPORT(gtk_scrolled_window_get_child(GTK_SCROLLED_WINDOW(self->scroller)));

  if (!name || !gtk_widget_get_mapped(self->scroller)
      || gtk_root_get_focus(gtk_widget_get_root(self->scroller)))
    return;
  gtk_viewport_set_scroll_to_focus(viewport, FALSE);
  if (g_type_from_name(name) || !focus_by_name(GTK_WIDGET(self->sections), name))
    gtk_widget_grab_focus(self->scroller);
  gtk_viewport_set_scroll_to_focus(viewport, TRUE);
}

/* One band in each turn of the main loop, as laying out all at once would stall it. */
static gboolean add_next_band(gpointer data)
{
  CalorSummaryView *self = data;

  while (self->next_band < G_N_ELEMENTS(bands)) {
    if (add_band(self, bands[self->next_band++]))
      return G_SOURCE_CONTINUE;
  }
  self->band_id = 0;
  gtk_widget_set_size_request(GTK_WIDGET(self->sections), -1, -1);
  restore_focus(self);
  return G_SOURCE_REMOVE;
}

/* Pango would also break a line within "solver.c:64". */
static void show_finding(GtkLabel *label, const char *finding)
{
  /* The name of a file may have line breaks. */
  g_autofree char *text = g_strdelimit(g_strdup(finding), "\n\r", ' ');
  /* A longer word is a symbol, which has to break somewhere. */
  const gsize max_word_size = 40;
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();

  for (gsize start = 0, size; text[start]; start += MAX(size, 1)) {
    size = strcspn(text + start, " ");
    if (size > 1 && size <= max_word_size) {
      PangoAttribute *unbroken = pango_attr_allow_breaks_new(FALSE);

      unbroken->start_index = start;
      unbroken->end_index = start + size;
      pango_attr_list_insert(attributes, unbroken);
    }
  }
  gtk_label_set_text(label, text);
  gtk_label_set_attributes(label, attributes);
}

/* The spinner could not take the focus when the view was opened, so that fell to another control.
 */
static void take_focus(CalorSummaryView *self)
{
  GtkRoot *root = gtk_widget_get_root(GTK_WIDGET(self));
  GtkWidget *focus = root ? gtk_root_get_focus(root) : NULL;

  if (gtk_widget_get_mapped(GTK_WIDGET(self))
      && (!focus || gtk_widget_get_ancestor(focus, CALOR_TYPE_RESULT_PAGE)))
    gtk_widget_grab_focus(gtk_widget_get_visible(self->source_button) ? self->source_button
                                                                      : self->scroller);
}

static void show_summary(gpointer owner, gpointer output, const GError *error)
{
  CalorSummaryView *self = owner;
  CalorSummary *summary = output;
  CalorProfile *profile = calor_session_get_profile(self->session);
  guint32 function = summary->finding_function;
  gboolean is_first = !self->summary;

  g_clear_pointer(&self->summary, calor_summary_free);
  self->summary = summary;
  self->is_stale = FALSE;
  gtk_widget_set_sensitive(self->scroller, TRUE);
  show_finding(self->finding_label, summary->finding);
  calor_label_show(self->method_label, summary->method);
  gtk_widget_set_visible(self->filter_note,
                         calor_filter_is_narrowing(calor_session_get_filter(self->session)));
  gtk_widget_set_visible(self->source_button,
                         function && !calor_profile_function(profile, function)->is_stand_in);
  calor_link_to_source(self->source_button, (CalorPlace){ function }, summary->finding_metric);
  if (function)
    gtk_button_set_label(GTK_BUTTON(self->source_button),
                         calor_profile_function(profile, function)->file ? _("Open Hottest Line")
                                                                         : _("Open Assembly"));

  /* The view stays where it was scrolled to while the bands come back. */
  gtk_widget_set_size_request(GTK_WIDGET(self->sections), -1,
                              gtk_widget_get_height(GTK_WIDGET(self->sections)));
  calor_box_clear(self->sections);
  g_clear_handle_id(&self->band_id, g_source_remove);
  self->next_band = 0;
  if (add_next_band(self))
    self->band_id = g_idle_add(add_next_band, self);
  gtk_stack_set_visible_child(self->states, self->scroller);
  if (is_first)
    take_focus(self);
  calor_trace_painted(GTK_WIDGET(self), "summary-shown");
}

static const CalorWorkerClass job_class = { summarize, show_summary, request_free,
                                            (GDestroyNotify)calor_summary_free };

static void update(CalorSummaryView *self)
{
  if (!self->is_stale || !gtk_widget_get_mapped(GTK_WIDGET(self)))
    return;

  Request request = { calor_profile_ref(calor_session_get_profile(self->session)),
                      calor_filter_copy(calor_session_get_filter(self->session)) };
  calor_worker_start(self->job, g_memdup2(&request, sizeof request));
}

static void on_filter_changed(CalorSummaryView *self)
{
  GtkRoot *root = gtk_widget_get_root(GTK_WIDGET(self));
  GtkWidget *focus = root ? gtk_root_get_focus(root) : NULL;

  if (focus && (focus == self->scroller || gtk_widget_is_ancestor(focus, self->scroller))) {
    g_free(self->focus_name);
    self->focus_name = g_strdup(gtk_widget_get_name(focus));
    gtk_root_set_focus(root, NULL);
  }
  g_clear_handle_id(&self->band_id, g_source_remove);
  self->is_stale = TRUE;
  /* The old figures must not pass for those of the new filter. */
  gtk_widget_set_sensitive(self->scroller, FALSE);
  calor_worker_cancel(self->job);
  update(self);
}

/* A domain of 0 leaves the conditions on domains as they are. */
static void filter_frames(GtkWidget *widget, const char *name, GVariant *target)
{
  CalorSession *session = CALOR_SUMMARY_VIEW(widget)->session;
  CalorFilter *filter = calor_filter_copy(calor_session_get_filter(session));
  CalorGroup domain = { CALOR_BY_FRAME_DOMAIN };

  g_variant_get(target, "(uttb)", &domain.id, &filter->frames.shortest_ns,
                &filter->frames.longest_ns, &filter->frames.only_slow);
  calor_session_set_filter(session, filter);
  if (domain.id)
    calor_session_add_condition(session, (CalorCondition){ domain });
}

GtkWidget *calor_summary_view_new(CalorSession *session)
{
  CalorSummaryView *self = g_object_new(CALOR_TYPE_SUMMARY_VIEW, NULL);

  self->session = g_object_ref(session);
  g_signal_connect_object(session, "filter-changed", G_CALLBACK(on_filter_changed), self,
                          G_CONNECT_SWAPPED);
  return GTK_WIDGET(self);
}

static void calor_summary_view_dispose(GObject *object)
{
  CalorSummaryView *self = CALOR_SUMMARY_VIEW(object);

  g_clear_handle_id(&self->band_id, g_source_remove);
  g_clear_pointer(&self->job, calor_worker_free);
  g_clear_pointer(&self->summary, calor_summary_free);
  g_clear_pointer(&self->focus_name, g_free);
  g_clear_object(&self->session);
  G_OBJECT_CLASS(calor_summary_view_parent_class)->dispose(object);
}

static void calor_summary_view_class_init(CalorSummaryViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_summary_view_dispose;
  gtk_widget_class_set_css_name(widget_class, "summary");
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/summary-view.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorSummaryView, states);
  gtk_widget_class_bind_template_child(widget_class, CalorSummaryView, scroller);
  gtk_widget_class_bind_template_child(widget_class, CalorSummaryView, source_button);
  gtk_widget_class_bind_template_child(widget_class, CalorSummaryView, filter_note);
  gtk_widget_class_bind_template_child(widget_class, CalorSummaryView, finding_label);
  gtk_widget_class_bind_template_child(widget_class, CalorSummaryView, method_label);
  gtk_widget_class_bind_template_child(widget_class, CalorSummaryView, sections);
  gtk_widget_class_install_action(widget_class, "summary.filter-frames", "(uttb)", filter_frames);
}

static void calor_summary_view_init(CalorSummaryView *self)
{
  self->is_stale = TRUE;
  self->job = calor_worker_new(&job_class, self);
  gtk_widget_init_template(GTK_WIDGET(self));
  g_signal_connect_after(self, "map", G_CALLBACK(update), NULL);
}
