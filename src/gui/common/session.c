#include "session.h"

struct _CalorSession {
  GObject parent_instance;
  CalorProfile *profile;
  CalorFilter *filter;
  CalorCondition selection;
};

G_DEFINE_FINAL_TYPE(CalorSession, calor_session, G_TYPE_OBJECT)

enum {
  FILTER_CHANGED,
  METRIC_CHANGED,
  SELECTION_CHANGED,
  OPEN_SOURCE,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

/* Then waits are what the user came for. */
static gboolean all_trace_waits(const CalorProfile *profile)
{
  for (guint i = 0; i < calor_profile_n_results(profile); i++) {
    const CalorResult *result = calor_profile_result(profile, i);

    if (!(result->features & CALOR_TRACES_WAITS) || !(result->families & CALOR_METRICS_WAITS))
      return FALSE;
  }
  return TRUE;
}

CalorSession *calor_session_new(CalorProfile *profile)
{
  CalorSession *self = g_object_new(CALOR_TYPE_SESSION, NULL);

  self->profile = calor_profile_ref(profile);
  self->filter->metric =
      all_trace_waits(profile) ? CALOR_METRIC_WAIT_TIME : calor_profile_lead_metric(profile);
  return self;
}

CalorProfile *calor_session_get_profile(CalorSession *self)
{
  return self->profile;
}

const CalorFilter *calor_session_get_filter(CalorSession *self)
{
  return self->filter;
}

void calor_session_set_filter(CalorSession *self, CalorFilter *filter)
{
  filter->metric = self->filter->metric;
  calor_filter_free(self->filter);
  self->filter = filter;
  g_signal_emit(self, signals[FILTER_CHANGED], 0);
}

void calor_session_add_condition(CalorSession *self, CalorCondition condition)
{
  CalorFilter *filter = calor_filter_copy(self->filter);

  /* Inclusions of one grouping add up, so an earlier one would keep this one from narrowing. */
  for (guint i = filter->conditions->len; i-- > 0;) {
    CalorCondition old = g_array_index(filter->conditions, CalorCondition, i);

    if (old.group.grouping == condition.group.grouping
        && (old.group.id == condition.group.id
            || (!old.exclude && !condition.exclude && old.with_callees == condition.with_callees)))
      g_array_remove_index(filter->conditions, i);
  }
  g_array_append_val(filter->conditions, condition);
  calor_session_set_filter(self, filter);
}

void calor_session_add_time(CalorSession *self, CalorTimeCondition time)
{
  CalorFilter *filter = calor_filter_copy(self->filter);

  for (guint i = filter->times->len; i-- > 0;) {
    if (!time.exclude && !g_array_index(filter->times, CalorTimeCondition, i).exclude)
      g_array_remove_index(filter->times, i);
  }
  g_array_append_val(filter->times, time);
  calor_session_set_filter(self, filter);
}

void calor_session_charge_to_callers(CalorSession *self, CalorGroup group)
{
  for (guint i = 0; i < self->filter->charged->len; i++) {
    if (calor_group_equal(g_array_index(self->filter->charged, CalorGroup, i), group))
      return;
  }

  CalorFilter *filter = calor_filter_copy(self->filter);
  g_array_append_val(filter->charged, group);
  calor_session_set_filter(self, filter);
}

CalorMetric calor_session_get_metric(CalorSession *self)
{
  return self->filter->metric;
}

void calor_session_set_metric(CalorSession *self, CalorMetric metric)
{
  if (metric == self->filter->metric || !calor_metric_info(metric)->can_lead)
    return;
  self->filter->metric = metric;
  g_signal_emit(self, signals[METRIC_CHANGED], 0);
}

CalorCondition calor_session_get_selection(CalorSession *self)
{
  return self->selection;
}

void calor_session_select(CalorSession *self, CalorCondition selection)
{
  if (calor_group_equal(selection.group, self->selection.group)
      && selection.with_callees == self->selection.with_callees
      && selection.exclude == self->selection.exclude)
    return;
  self->selection = selection;
  g_signal_emit(self, signals[SELECTION_CHANGED], 0);
}

void calor_session_open_source(CalorSession *self, guint32 function, guint32 file, guint32 line)
{
  g_signal_emit(self, signals[OPEN_SOURCE], 0, function, file, line);
}

static void calor_session_finalize(GObject *object)
{
  CalorSession *self = CALOR_SESSION(object);

  calor_filter_free(self->filter);
  calor_profile_unref(self->profile);
  G_OBJECT_CLASS(calor_session_parent_class)->finalize(object);
}

static void calor_session_class_init(CalorSessionClass *class)
{
  G_OBJECT_CLASS(class)->finalize = calor_session_finalize;

  signals[FILTER_CHANGED] = g_signal_new("filter-changed", CALOR_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0,
                                         NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[METRIC_CHANGED] = g_signal_new("metric-changed", CALOR_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0,
                                         NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[SELECTION_CHANGED] = g_signal_new("selection-changed", CALOR_TYPE_SESSION,
                                            G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[OPEN_SOURCE] =
      g_signal_new("open-source", CALOR_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                   G_TYPE_NONE, 3, G_TYPE_UINT, G_TYPE_UINT, G_TYPE_UINT);
}

static void calor_session_init(CalorSession *self)
{
  self->filter = calor_filter_new();
}
