#include "timeline-view-private.h"

#include "lane-text.h"
#include "legend.h"
#include "trace.h"
#include "tree.h"
#include "widget-class.h"
#include "wording.h"

#include <glib/gi18n.h>

enum {
  FEW_LANES_HEIGHT = 96,
  MANY_LANES_HEIGHT = 136,
  BAR_MARGIN = 6,
};

G_DEFINE_FINAL_TYPE(CalorTimelineView, calor_timeline_view, GTK_TYPE_WIDGET)

static void on_loaded(gpointer owner, gpointer output, const GError *error)
{
  CalorTimelineView *self = owner;
  CalorTimelineData *data = output;

  gtk_spinner_stop(self->spinner);
  calor_canvas_set_message(self->scene->canvas, error ? error->message : NULL);
  if (error)
    return;
  gtk_widget_set_visible(self->filtered_legend, calor_filter_is_narrowing(data->filter));
  gtk_widget_set_visible(self->selected_legend, data->highlight.group.id != 0);
  calor_timeline_canvas_set_data(self->canvas, data);
  calor_trace_painted(GTK_WIDGET(self), "timeline-shown %u", self->scene->lanes->len);
}

static const CalorWorkerClass load_job = { calor_timeline_data_load, on_loaded,
                                           calor_timeline_data_free, calor_timeline_data_free,
                                           CALOR_TURN_LAST };

static void reload(CalorTimelineView *self)
{
  guint run = gtk_drop_down_get_selected(self->run_chooser);

  self->is_stale = !gtk_widget_get_mapped(GTK_WIDGET(self));
  if (self->is_stale)
    return;

  CalorTimelineData *request = calor_timeline_data_new(
      calor_session_get_profile(self->session), calor_session_get_filter(self->session),
      calor_session_get_selection(self->session), run == GTK_INVALID_LIST_POSITION ? 0 : run);
  calor_timeline_data_reuse(request, self->scene->data);
  gtk_spinner_start(self->spinner);
  calor_worker_start(self->job, request);
}

static void update_selection_bar(CalorTimelineView *self)
{
  CalorTimeSpan span = calor_timeline_scene_cursor_span(self->scene);
  g_autofree char *start = calor_time_format(span.start_ns), *end = calor_time_format(span.end_ns);
  g_autofree char *length = calor_duration_format(span.end_ns - span.start_ns);
  g_autofree char *text = g_strdup_printf("%s – %s (%s)", start, end, length);
  gboolean has_selection = calor_timeline_scene_has_selection(self->scene);

  gtk_widget_set_visible(self->selection_bar, has_selection);
  if (!has_selection)
    return;
  gtk_label_set_text(self->selection_label, text);
  gtk_widget_queue_allocate(gtk_widget_get_parent(self->selection_bar));
}

static char *make_hint(const CalorTimelineData *data)
{
  guint64 resolution_ns = 0;

  if (!data)
    return g_strdup("");
  for (guint i = 0; i < data->timelines->len; i++)
    resolution_ns = MAX(resolution_ns, calor_timeline_resolution_ns(data->timelines->pdata[i]));
  if (resolution_ns == 0)
    return g_strdup(_("Drag to select a time. Scroll to zoom."));

  g_autofree char *length = calor_duration_format(resolution_ns);
  return g_strdup_printf(
      _("Samples are averaged over %s. Filter by a rank or a thread to see each."), length);
}

static void update_status(CalorTimelineView *self)
{
  const CalorLane *lane = calor_timeline_canvas_lane(self->canvas);
  g_autofree char *text =
      lane ? calor_lane_describe(self->scene->data, lane,
                                 calor_timeline_scene_cursor_span(self->scene), " · ")
           : make_hint(self->scene->data);

  if (g_str_equal(text, gtk_label_get_text(self->status)))
    return;
  gtk_label_set_text(self->status, text);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->canvas), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 text, -1);
}

static void update_transition_legend(CalorTimelineView *self)
{
  gboolean has_some = self->scene->data && calor_transitions_count(self->scene) > 0;

  gtk_widget_set_visible(GTK_WIDGET(self->transition_legend), has_some);
  if (has_some)
    gtk_label_set_label(self->transition_legend, calor_transitions_fit(self->scene)
                                                     ? _("↓ Releaser to waiter")
                                                     : _("↓ Zoom in for transitions"));
}

static void update_message_legend(CalorTimelineView *self)
{
  gboolean has_some = self->scene->data && calor_message_lines_count(self->scene) > 0;

  gtk_widget_set_visible(GTK_WIDGET(self->message_legend), has_some);
  if (has_some)
    gtk_label_set_label(self->message_legend, calor_message_lines_fit(self->scene)
                                                  ? _("↘ Message")
                                                  : _("↘ Zoom in for messages"));
}

static gboolean update_legends(GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  update_message_legend(CALOR_TIMELINE_VIEW(widget));
  update_transition_legend(CALOR_TIMELINE_VIEW(widget));
  return G_SOURCE_REMOVE;
}

static void on_canvas_changed(CalorTimelineView *self)
{
  update_legends(GTK_WIDGET(self), NULL, NULL);
  calor_timeline_view_update_actions(self);
  update_selection_bar(self);
  update_status(self);
}

/* What fits depends on the width, but no label may change during an allocation. */
static void on_canvas_resized(CalorTimelineView *self)
{
  gtk_widget_add_tick_callback(GTK_WIDGET(self), update_legends, NULL, NULL);
}

/* Beside the selection where there is room, so that it hides none of it. */
static gboolean place_selection_bar(CalorTimelineView *self, GtkWidget *child, GdkRectangle *box,
                                    GtkOverlay *overlay)
{
  CalorTimeSpan span = calor_timeline_scene_cursor_span(self->scene);
  int width = gtk_widget_get_width(GTK_WIDGET(overlay));
  int start = calor_canvas_x_of(self->scene->canvas, span.start_ns);
  int end = calor_canvas_x_of(self->scene->canvas, span.end_ns);
  GtkRequisition size;

  if (child != self->selection_bar)
    return FALSE;
  gtk_widget_get_preferred_size(child, NULL, &size);
  *box = (GdkRectangle){ end + BAR_MARGIN, CALOR_TIMELINE_RULER_HEIGHT + BAR_MARGIN, size.width,
                         size.height };
  if (box->x + size.width > width)
    box->x = start - BAR_MARGIN - size.width;
  if (box->x < CALOR_TIMELINE_LABEL_WIDTH)
    box->x = (start + end - size.width) / 2;
  box->x = MAX(MIN(box->x, width - size.width - BAR_MARGIN), 0);
  return TRUE;
}

static void calor_timeline_view_map(GtkWidget *widget)
{
  CalorTimelineView *self = CALOR_TIMELINE_VIEW(widget);

  GTK_WIDGET_CLASS(calor_timeline_view_parent_class)->map(widget);
  if (self->is_stale)
    reload(self);
}

static gboolean calor_timeline_view_grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(GTK_WIDGET(CALOR_TIMELINE_VIEW(widget)->canvas));
}

static void calor_timeline_view_dispose(GObject *object)
{
  CalorTimelineView *self = CALOR_TIMELINE_VIEW(object);

  calor_widget_dispose_children(GTK_WIDGET(self), CALOR_TYPE_TIMELINE_VIEW);
  g_clear_pointer(&self->job, calor_worker_free);
  g_clear_object(&self->session);
  G_OBJECT_CLASS(calor_timeline_view_parent_class)->dispose(object);
}

static void calor_timeline_view_class_init(CalorTimelineViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_timeline_view_dispose;
  widget_class->map = calor_timeline_view_map;
  widget_class->grab_focus = calor_timeline_view_grab_focus;

  g_type_ensure(CALOR_TYPE_TIMELINE_CANVAS);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/timeline-view.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorTimelineView, canvas);
  gtk_widget_class_bind_template_child(widget_class, CalorTimelineView, legend);
  gtk_widget_class_bind_template_child(widget_class, CalorTimelineView, message_legend);
  gtk_widget_class_bind_template_child(widget_class, CalorTimelineView, run_chooser);
  gtk_widget_class_bind_template_child(widget_class, CalorTimelineView, selection_bar);
  gtk_widget_class_bind_template_child(widget_class, CalorTimelineView, selection_label);
  gtk_widget_class_bind_template_child(widget_class, CalorTimelineView, spinner);
  gtk_widget_class_bind_template_child(widget_class, CalorTimelineView, status);
  gtk_widget_class_bind_template_child(widget_class, CalorTimelineView, status_bar);
  gtk_widget_class_bind_template_child(widget_class, CalorTimelineView, transition_legend);
  gtk_widget_class_bind_template_callback(widget_class, on_canvas_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_canvas_resized);
  gtk_widget_class_bind_template_callback(widget_class, place_selection_bar);
  gtk_widget_class_set_layout_manager_type(widget_class, GTK_TYPE_BIN_LAYOUT);
  gtk_widget_class_set_css_name(widget_class, "timeline");
  calor_timeline_view_install_actions(widget_class);
}

static void calor_timeline_view_init(CalorTimelineView *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  self->scene = calor_timeline_canvas_scene(self->canvas);
  self->job = calor_worker_new(&load_job, self);
  self->is_stale = TRUE;
  calor_canvas_set_message(self->scene->canvas, _("Reading the timeline…"));
}

static void list_runs(CalorTimelineView *self)
{
  CalorProfile *profile = calor_session_get_profile(self->session);
  g_autoptr(GtkStringList) names = gtk_string_list_new(NULL);
  guint n_runs = 0;

  for (guint result = 0; result < calor_profile_n_results(profile); result++)
    n_runs = MAX(n_runs, calor_profile_result(profile, result)->n_runs);
  for (guint run = 0; run < n_runs; run++)
    gtk_string_list_take(names, g_strdup_printf(_("Run %u"), run + 1));
  gtk_drop_down_set_model(self->run_chooser, G_LIST_MODEL(names));
  gtk_widget_set_visible(GTK_WIDGET(self->run_chooser), n_runs > 1);
}

static void fill_legend(CalorTimelineView *self, const CalorProfile *profile)
{
  gboolean has_waits = calor_profile_has_metric(profile, CALOR_METRIC_WAIT_TIME);

  calor_legend_add(self->legend, CALOR_COLOR_RUNNING, _("Running"));
  calor_legend_add(self->legend, CALOR_COLOR_WASTED, _("Spin and overhead"));
  calor_legend_add(self->legend, CALOR_COLOR_WAITING, has_waits ? _("Waiting") : _("Not running"));
  if (calor_profile_has_metric(profile, CALOR_METRIC_MPI_TIME)) {
    calor_legend_add(self->legend, CALOR_COLOR_MPI, _("MPI"));
    calor_legend_add(self->legend, CALOR_COLOR_MPI_WAIT, _("Imbalance"));
  }
  if (calor_profile_has_grouping(profile, CALOR_BY_REGION))
    calor_legend_add(self->legend, CALOR_COLOR_REGION, _("Region"));
  if (calor_profile_has_grouping(profile, CALOR_BY_FILE))
    calor_legend_add(self->legend, CALOR_COLOR_IO, _("In I/O"));
  if (calor_profile_has_grouping(profile, CALOR_BY_FRAME_DOMAIN))
    calor_legend_add(self->legend, CALOR_COLOR_SLOWER, _("Slow frame"));
  self->filtered_legend =
      calor_legend_add(self->legend, CALOR_COLOR_FILTERED_OUT, _("Filtered out"));
  self->selected_legend = calor_legend_add(self->legend, CALOR_COLOR_HIGHLIGHT, _("Selected"));
}

static gboolean has_few_lanes(const CalorProfile *profile)
{
  return calor_profile_n_results(profile) == 1
         && calor_profile_result(profile, 0)->runs[0].n_threads <= 2
         && !(calor_profile_result(profile, 0)->families
              & (CALOR_METRICS_REGIONS | CALOR_METRICS_IO | CALOR_METRICS_LEVELS
                 | CALOR_METRICS_TASKS | CALOR_METRICS_FRAMES));
}

GtkWidget *calor_timeline_view_new(CalorSession *session, gboolean compact)
{
  CalorTimelineView *self = g_object_new(CALOR_TYPE_TIMELINE_VIEW, NULL);

  self->session = g_object_ref(session);
  self->scene->is_compact = compact;
  gtk_widget_set_visible(self->status_bar, !compact);
  gtk_widget_set_size_request(
      GTK_WIDGET(self), -1,
      has_few_lanes(calor_session_get_profile(session)) ? FEW_LANES_HEIGHT : MANY_LANES_HEIGHT);
  gtk_widget_set_vexpand(GTK_WIDGET(self), !compact);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->canvas), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 compact ? _("Timeline pane") : _("Timeline"), -1);
  list_runs(self);
  fill_legend(self, calor_session_get_profile(session));
  g_signal_connect_object(self->run_chooser, "notify::selected", G_CALLBACK(reload), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(session, "filter-changed", G_CALLBACK(reload), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(session, "selection-changed", G_CALLBACK(reload), self,
                          G_CONNECT_SWAPPED);
  return GTK_WIDGET(self);
}
