#include "filter-bar.h"

#include "filter-chooser.h"
#include "row-amount.h"
#include "row-cells.h"
#include "widgets.h"
#include "wording.h"
#include "worker.h"
#include "wrap-row.h"

#include <glib/gi18n.h>

static const struct {
  CalorGrouping grouping;
  const char *id, *any_title;
} choosers[] = {
  { CALOR_BY_HOST, "host_chooser", N_("Any Host") },
  { CALOR_BY_RANK, "rank_chooser", N_("Any Rank") },
  { CALOR_BY_PROCESS, "process_chooser", N_("Any Process") },
  { CALOR_BY_THREAD, "thread_chooser", N_("Any Thread") },
  { CALOR_BY_MODULE, "module_chooser", N_("Any Module") },
};

enum {
  N_CHOOSERS = G_N_ELEMENTS(choosers)
};

struct _CalorFilterBar {
  AdwBin parent_instance;
  GtkLabel *share_label;
  GtkDropDown *choosers[N_CHOOSERS], *metric_chooser, *mode_chooser;
  GtkCheckButton *inlines_check;
  GtkWidget *chip_window;
  GtkBox *chips;

  CalorSession *session;
  CalorWorker *job;
  gboolean is_updating;
  /* Which modules have time depends on where time is charged, so the choices follow that. */
  gboolean needs_choices;
  CalorCallStackMode mode;
  guint n_charged;
  CalorCell totals[CALOR_MAX_RESULTS];
};

G_DEFINE_FINAL_TYPE(CalorFilterBar, calor_filter_bar, ADW_TYPE_BIN)

typedef struct {
  CalorProfile *profile;
  CalorFilter *filter;
  gboolean needs_choices;
} Request;

typedef struct {
  CalorCell passing[CALOR_MAX_RESULTS];
  /* Only when choices were asked for. */
  CalorCell totals[CALOR_MAX_RESULTS];
  GPtrArray *choices[N_CHOOSERS];
} Answer;

static void request_free(gpointer data)
{
  Request *request = data;

  calor_filter_free(request->filter);
  calor_profile_unref(request->profile);
  g_free(request);
}

static void answer_free(gpointer data)
{
  Answer *answer = data;

  for (guint i = 0; i < N_CHOOSERS; i++)
    g_clear_pointer(&answer->choices[i], g_ptr_array_unref);
  g_free(answer);
}

static CalorTree *sum(const Request *request, CalorGrouping grouping, CalorCell *totals)
{
  CalorTree *tree = calor_query_bottom_up(request->profile, request->filter, &grouping, 1, FALSE);

  for (guint i = 0; i < calor_profile_n_results(request->profile); i++)
    totals[i] = calor_row_amount_cell(calor_tree_root(tree), i, CALOR_SCOPE_TOTAL);
  return tree;
}

/* A job's hosts take the room of its processes, which mostly have one name. */
static gboolean is_offered(const CalorProfile *profile, CalorGrouping grouping)
{
  guint n_ranks = 0, n_hosts = 0;

  for (guint i = 0; i < calor_profile_n_results(profile); i++) {
    n_ranks = MAX(n_ranks, calor_profile_result(profile, i)->n_ranks);
    n_hosts = MAX(n_hosts, calor_profile_result(profile, i)->hosts->len);
  }
  if (grouping == CALOR_BY_RANK)
    return n_ranks > 1;
  if (grouping == CALOR_BY_HOST || grouping == CALOR_BY_PROCESS)
    return (n_hosts > 1) == (grouping == CALOR_BY_HOST);
  return TRUE;
}

static gpointer work(gpointer input, GCancellable *cancellable, GError **error)
{
  Request *request = input;
  Answer *answer = g_new0(Answer, 1);

  if (calor_filter_is_narrowing(request->filter))
    calor_tree_unref(sum(request, CALOR_BY_PROCESS, answer->passing));
  g_array_set_size(request->filter->conditions, 0);
  g_array_set_size(request->filter->times, 0);
  request->filter->frames = (CalorFrameCondition){ 0 };
  for (guint i = 0; request->needs_choices && i < N_CHOOSERS; i++) {
    if (!is_offered(request->profile, choosers[i].grouping))
      continue;

    g_autoptr(CalorTree) tree = sum(request, choosers[i].grouping, answer->totals);

    answer->choices[i] = calor_filter_choices_new(tree);
  }
  return answer;
}

static void show_share(CalorFilterBar *self, const CalorCell *passing)
{
  CalorProfile *profile = calor_session_get_profile(self->session);
  guint n_results = calor_profile_n_results(profile);
  g_autoptr(GString) text = g_string_new(NULL);
  g_autoptr(GString) tooltip = g_string_new(NULL);
  const CalorMetricInfo *metric = calor_metric_info(calor_session_get_metric(self->session));
  gboolean is_all = passing == self->totals;

  g_string_printf(tooltip, _("%s that passes the filter"), _(metric->title));
  for (guint i = 0; i < n_results; i++) {
    g_autofree char *percent = is_all ? calor_value_format(100, CALOR_UNIT_PERCENT)
                                      : calor_share_format(passing[i], self->totals[i]);
    g_autofree char *share = calor_share_describe(passing[i], self->totals[i], metric->unit);

    if (i == 0 || !is_all)
      g_string_append_printf(text, "%s%s", i ? " / " : "", percent);
    g_string_append_printf(tooltip, "\n%s: %s", calor_profile_result(profile, i)->name, share);
  }
  gtk_label_set_text(self->share_label, text->str);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->share_label), tooltip->str);
}

typedef enum {
  PART_CONDITIONS,
  PART_TIMES,
  PART_CHARGED,
  PART_FRAMES,
} Part;

static void remove_part(GtkWidget *widget, const char *name, GVariant *parameter)
{
  CalorFilterBar *self = CALOR_FILTER_BAR(widget);
  CalorFilter *filter = calor_filter_copy(calor_session_get_filter(self->session));
  GArray *parts[] = { filter->conditions, filter->times, filter->charged };
  guint part, index;

  g_variant_get(parameter, "(uu)", &part, &index);
  if (part == PART_FRAMES)
    filter->frames = (CalorFrameCondition){ 0 };
  else
    g_array_remove_index(parts[part], index);
  calor_session_set_filter(self->session, filter);
}

/* Takes the text. */
static void add_chip(CalorFilterBar *self, Part part, guint index, char *text)
{
  g_autofree char *name = g_strdup_printf(_("Remove %s"), text);
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 4);
  GtkWidget *chip = g_object_new(GTK_TYPE_BUTTON, "child", box, "tooltip-text", name, NULL);
  GtkWidget *label = gtk_label_new(text);

  gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_MIDDLE);
  gtk_label_set_width_chars(GTK_LABEL(label), MIN(g_utf8_strlen(text, -1) / 2, 16));
  gtk_label_set_max_width_chars(GTK_LABEL(label), 48);
  gtk_box_append(GTK_BOX(box), label);
  gtk_box_append(GTK_BOX(box), gtk_image_new_from_icon_name("window-close-symbolic"));
  gtk_widget_add_css_class(chip, "chip");
  gtk_accessible_update_property(GTK_ACCESSIBLE(chip), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  gtk_actionable_set_action_target(GTK_ACTIONABLE(chip), "(uu)", part, index);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(chip), "filter.remove");
  gtk_box_append(self->chips, chip);
  g_free(text);
}

static char *name_group(CalorFilterBar *self, CalorGroup group)
{
  g_autofree char *label = calor_group_label(calor_session_get_profile(self->session), group);

  return group.grouping == CALOR_BY_FUNCTION ? calor_name_shorten(label) : g_steal_pointer(&label);
}

static char *describe_condition(CalorFilterBar *self, CalorCondition condition)
{
  const CalorGroupingInfo *info = calor_grouping_info(condition.group.grouping);
  g_autofree char *name = name_group(self, condition.group);

  if (condition.with_callees && (info->is_code || condition.group.grouping == CALOR_BY_TASK))
    return g_strdup_printf(condition.exclude ? _("Not under %s") : _("Under %s"), name);
  return g_strdup_printf(condition.exclude ? _("%s is not %s") : _("%s is %s"), _(info->title),
                         name);
}

static char *describe_time(CalorTimeCondition time)
{
  g_autofree char *start = calor_value_format(time.span.start_ns / 1e9, CALOR_UNIT_SECONDS);
  g_autofree char *end = calor_value_format(time.span.end_ns / 1e9, CALOR_UNIT_SECONDS);

  return g_strdup_printf(time.exclude ? _("Not from %s to %s") : _("From %s to %s"), start, end);
}

static char *describe_frames(CalorFrameCondition frames)
{
  g_autofree char *shortest = calor_duration_format((double)frames.shortest_ns);
  g_autofree char *longest = calor_duration_format((double)frames.longest_ns);

  return frames.only_slow ? g_strdup(_("In slow frames"))
                          : g_strdup_printf(_("In frames of %s to %s"), shortest, longest);
}

/* Puts the condition into its drop-down, if it has one that is free and offers it. */
static gboolean show_in_chooser(CalorFilterBar *self, CalorCondition condition, gboolean *is_taken)
{
  for (guint i = 0; i < N_CHOOSERS; i++) {
    if (choosers[i].grouping == condition.group.grouping && !is_taken[i] && !condition.exclude
        && !(condition.with_callees && calor_grouping_info(choosers[i].grouping)->is_code))
      return is_taken[i] = calor_filter_chooser_set_id(self->choosers[i], condition.group.id);
  }
  return FALSE;
}

static void show_filter(CalorFilterBar *self)
{
  const CalorFilter *filter = calor_session_get_filter(self->session);
  gboolean is_taken[N_CHOOSERS] = { FALSE };

  self->is_updating = TRUE;
  calor_box_clear(self->chips);
  for (guint i = 0; i < filter->conditions->len; i++) {
    CalorCondition condition = g_array_index(filter->conditions, CalorCondition, i);

    if (!show_in_chooser(self, condition, is_taken))
      add_chip(self, PART_CONDITIONS, i, describe_condition(self, condition));
  }
  for (guint i = 0; i < N_CHOOSERS; i++) {
    if (!is_taken[i])
      calor_filter_chooser_set_id(self->choosers[i], 0);
  }
  for (guint i = 0; i < filter->times->len; i++)
    add_chip(self, PART_TIMES, i,
             describe_time(g_array_index(filter->times, CalorTimeCondition, i)));
  if (calor_frame_condition_is_set(filter->frames))
    add_chip(self, PART_FRAMES, 0, describe_frames(filter->frames));
  for (guint i = 0; i < filter->charged->len; i++) {
    g_autofree char *name = name_group(self, g_array_index(filter->charged, CalorGroup, i));

    add_chip(self, PART_CHARGED, i, g_strdup_printf(_("%s charged to callers"), name));
  }
  calor_filter_chooser_set_id(self->metric_chooser, filter->metric);
  gtk_drop_down_set_selected(self->mode_chooser, filter->call_stack_mode);
  gtk_check_button_set_active(self->inlines_check, filter->show_inlines);
  self->is_updating = FALSE;

  gboolean is_active = calor_filter_is_narrowing(filter) || filter->charged->len;
  gtk_widget_set_visible(self->chip_window,
                         gtk_widget_get_first_child(GTK_WIDGET(self->chips)) != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "filter.clear", is_active);
  calor_widget_set_css_class(GTK_WIDGET(self), "active", is_active);
}

static void on_answer(gpointer owner, gpointer output, const GError *error)
{
  CalorFilterBar *self = owner;
  Answer *answer = output;

  if (self->needs_choices) {
    self->needs_choices = FALSE;
    self->is_updating = TRUE;
    memcpy(self->totals, answer->totals, sizeof self->totals);
    for (guint i = 0; i < N_CHOOSERS; i++) {
      if (answer->choices[i])
        calor_filter_chooser_fill(self->choosers[i], answer->choices[i]);
    }
    show_filter(self);
  }
  show_share(self, calor_filter_is_narrowing(calor_session_get_filter(self->session))
                       ? answer->passing
                       : self->totals);
  answer_free(answer);
}

static const CalorWorkerClass job_class = { work, on_answer, request_free, answer_free,
                                            CALOR_TURN_LAST };

static void on_filter_changed(CalorFilterBar *self)
{
  const CalorFilter *filter = calor_session_get_filter(self->session);

  self->needs_choices |=
      filter->call_stack_mode != self->mode || filter->charged->len != self->n_charged;
  self->mode = filter->call_stack_mode;
  self->n_charged = filter->charged->len;

  Request request = { calor_profile_ref(calor_session_get_profile(self->session)),
                      calor_filter_copy(filter), self->needs_choices };
  calor_worker_start(self->job, g_memdup2(&request, sizeof request));
  show_filter(self);
}

static void on_metric_changed(CalorFilterBar *self)
{
  self->needs_choices = TRUE;
  on_filter_changed(self);
}

static void on_metric_chosen(CalorFilterBar *self)
{
  if (!self->is_updating)
    calor_session_set_metric(self->session, calor_filter_chooser_get_id(self->metric_chooser));
}

static void step_metric(GtkWidget *widget, const char *name, GVariant *parameter)
{
  GtkDropDown *chooser = CALOR_FILTER_BAR(widget)->metric_chooser;

  gtk_drop_down_set_selected(chooser,
                             (gtk_drop_down_get_selected(chooser) + 1)
                                 % g_list_model_get_n_items(gtk_drop_down_get_model(chooser)));
}

/* After CPU Time, those that matter most come first. */
static void list_metrics(CalorFilterBar *self)
{
  g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_object_unref);
  const CalorProfile *profile = calor_session_get_profile(self->session);
  g_autoptr(GArray) metrics = calor_profile_metrics(profile);

  for (CalorMetricRank rank = CALOR_RANK_PRIMARY; rank > CALOR_RANK_HIDDEN; rank--) {
    for (guint i = 0; i < metrics->len; i++) {
      CalorMetric metric = g_array_index(metrics, CalorMetric, i);
      const CalorMetricInfo *info = calor_metric_info(metric);

      if (calor_profile_metric_rank(profile, metric) == rank && info->can_lead
          && metric != CALOR_METRIC_CPU_TIME)
        g_ptr_array_add(choices, calor_filter_choice_new(metric, _(info->title)));
    }
  }
  calor_filter_chooser_fill(self->metric_chooser, choices);
}

static void on_group_chosen(GtkDropDown *chooser, GParamSpec *spec, CalorFilterBar *self)
{
  guint index = 0;

  if (self->is_updating)
    return;
  while (self->choosers[index] != chooser)
    index++;

  CalorFilter *filter = calor_filter_copy(calor_session_get_filter(self->session));
  CalorCondition chosen = { { choosers[index].grouping, calor_filter_chooser_get_id(chooser) } };
  for (guint i = filter->conditions->len; i-- > 0;) {
    CalorCondition old = g_array_index(filter->conditions, CalorCondition, i);

    if (old.group.grouping == chosen.group.grouping
        && (!old.exclude || old.group.id == chosen.group.id))
      g_array_remove_index(filter->conditions, i);
  }
  if (chosen.group.id)
    g_array_append_val(filter->conditions, chosen);
  calor_session_set_filter(self->session, filter);
}

static void on_mode_chosen(CalorFilterBar *self)
{
  if (self->is_updating)
    return;

  CalorFilter *filter = calor_filter_copy(calor_session_get_filter(self->session));
  filter->call_stack_mode = gtk_drop_down_get_selected(self->mode_chooser);
  filter->show_inlines = gtk_check_button_get_active(self->inlines_check);
  calor_session_set_filter(self->session, filter);
}

static void clear(GtkWidget *widget, const char *name, GVariant *parameter)
{
  CalorFilterBar *self = CALOR_FILTER_BAR(widget);
  CalorFilter *filter = calor_filter_new();

  filter->call_stack_mode = calor_session_get_filter(self->session)->call_stack_mode;
  filter->show_inlines = calor_session_get_filter(self->session)->show_inlines;
  calor_session_set_filter(self->session, filter);
}

GtkWidget *calor_filter_bar_new(CalorSession *session)
{
  CalorFilterBar *self = g_object_new(CALOR_TYPE_FILTER_BAR, NULL);

  self->session = g_object_ref(session);
  g_signal_connect_object(session, "filter-changed", G_CALLBACK(on_filter_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(session, "metric-changed", G_CALLBACK(on_metric_changed), self,
                          G_CONNECT_SWAPPED);
  for (guint i = 0; i < N_CHOOSERS; i++)
    gtk_widget_set_visible(GTK_WIDGET(self->choosers[i]),
                           is_offered(calor_session_get_profile(session), choosers[i].grouping));
  list_metrics(self);
  on_filter_changed(self);
  return GTK_WIDGET(self);
}

static void calor_filter_bar_dispose(GObject *object)
{
  CalorFilterBar *self = CALOR_FILTER_BAR(object);

  self->is_updating = TRUE;
  g_clear_pointer(&self->job, calor_worker_free);
  g_clear_object(&self->session);
  G_OBJECT_CLASS(calor_filter_bar_parent_class)->dispose(object);
}

static void calor_filter_bar_class_init(CalorFilterBarClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_filter_bar_dispose;
  g_type_ensure(CALOR_TYPE_WRAP_ROW);
  gtk_widget_class_set_css_name(widget_class, "filterbar");
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/filter-bar.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorFilterBar, share_label);
  gtk_widget_class_bind_template_child(widget_class, CalorFilterBar, metric_chooser);
  gtk_widget_class_bind_template_child(widget_class, CalorFilterBar, mode_chooser);
  gtk_widget_class_bind_template_child(widget_class, CalorFilterBar, inlines_check);
  gtk_widget_class_bind_template_child(widget_class, CalorFilterBar, chip_window);
  gtk_widget_class_bind_template_child(widget_class, CalorFilterBar, chips);
  for (guint i = 0; i < N_CHOOSERS; i++)
    gtk_widget_class_bind_template_child_full(widget_class, choosers[i].id, FALSE,
                                              G_STRUCT_OFFSET(CalorFilterBar, choosers)
                                                  + i * sizeof(GtkDropDown *));
  gtk_widget_class_bind_template_callback(widget_class, on_group_chosen);
  gtk_widget_class_bind_template_callback(widget_class, on_metric_chosen);
  gtk_widget_class_bind_template_callback(widget_class, on_mode_chosen);
  gtk_widget_class_install_action(widget_class, "filter.next-metric", NULL, step_metric);
  gtk_widget_class_install_action(widget_class, "filter.clear", NULL, clear);
  gtk_widget_class_install_action(widget_class, "filter.remove", "(uu)", remove_part);
}

static void calor_filter_bar_init(CalorFilterBar *self)
{
  self->is_updating = self->needs_choices = TRUE;
  self->job = calor_worker_new(&job_class, self);
  gtk_widget_init_template(GTK_WIDGET(self));
  calor_filter_chooser_init(self->metric_chooser,
                            _(calor_metric_info(CALOR_METRIC_CPU_TIME)->title), NULL);
  for (guint i = 0; i < N_CHOOSERS; i++)
    calor_filter_chooser_init(self->choosers[i], _(choosers[i].any_title),
                              _(calor_grouping_info(choosers[i].grouping)->title));
}
