#include "sieve.h"

#include "sorted-times.h"

enum {
  INCLUDED = 1,
  EXCLUDED = 2,
  /* The same two, for a frame anywhere in the stack. */
  INHERITED_SHIFT = 2,
  INHERITED = (INCLUDED | EXCLUDED) << INHERITED_SHIFT,
};

/* Marks by id, or NULL when the grouping has no condition. `needed` gets the marks to pass. */
static guint8 *mark_groups(const CalorProfile *profile, const CalorFilter *filter,
                           CalorGrouping grouping, guint8 *needed)
{
  guint8 *marks = NULL;
  for (guint i = 0; i < filter->conditions->len; i++) {
    CalorCondition condition = g_array_index(filter->conditions, CalorCondition, i);
    if (condition.group.grouping != grouping)
      continue;
    guint32 n_groups = calor_group_count(profile, grouping);
    if (marks == NULL)
      marks = g_new0(guint8, n_groups + 1);
    gboolean is_inherited =
        condition.with_callees
        && (calor_grouping_info(grouping)->is_code || grouping == CALOR_BY_TASK);
    guint8 mark = (condition.exclude ? EXCLUDED : INCLUDED) << (is_inherited ? INHERITED_SHIFT : 0);
    *needed |= condition.exclude ? 0 : mark;
    if (condition.group.id != 0 && condition.group.id <= n_groups)
      marks[condition.group.id] |= mark;
  }
  return marks;
}

static gboolean fails(guint8 marks, guint8 needed)
{
  return (marks & (EXCLUDED | EXCLUDED << INHERITED_SHIFT)) || (marks & needed) != needed;
}

static void sift_nodes(CalorSieve *sieve, CalorGrouping grouping, const guint8 *marks,
                       guint8 needed)
{
  const CalorView *view = sieve->view;
  if (sieve->node_fails == NULL)
    sieve->node_fails = g_new0(guint8, view->n_nodes);
  const guint32 *groups = calor_site_groups(sieve->profile, grouping);
  g_autofree guint8 *found = g_new0(guint8, view->n_nodes);
  for (guint32 node = 1; node < view->n_nodes; node++) {
    found[node] =
        (found[view->nodes[node].parent] & INHERITED) | marks[groups[view->nodes[node].site]];
    sieve->node_fails[node] |= fails(found[node], needed);
  }
}

static guint8 *sift_tasks(const CalorRunData *run, const guint8 *marks, guint8 needed)
{
  guint n_objects = run->stream->objects->len;
  guint8 *outcomes = g_new0(guint8, n_objects + 1);
  g_autofree guint8 *found = g_new0(guint8, n_objects);
  for (guint32 id = 0; id < n_objects; id++) {
    guint32 parent = g_array_index(run->stream->objects, CalorObjectInfo, id).parent;
    gboolean is_nested = run->objects[id].task_depth > 0;
    found[id] = (is_nested ? found[parent] & INHERITED : 0)
                | marks[MAX(run->objects[id].task, CALOR_NO_TASK)];
    outcomes[id] = (fails(found[id], needed) ? CALOR_TASK_FAILS : 0)
                   | (is_nested && outcomes[parent] != CALOR_TASK_FAILS ? CALOR_TASK_IS_WITHIN : 0);
  }
  outcomes[n_objects] = fails(marks[CALOR_UNKNOWN_TASK], needed) ? CALOR_TASK_FAILS : 0;
  return outcomes;
}

static void add_frames(CalorSieve *sieve, const CalorFilter *filter, gboolean is_wanted)
{
  guint8 needed = 0;
  g_autofree guint8 *marks = mark_groups(sieve->profile, filter, CALOR_BY_FRAME_DOMAIN, &needed);
  if (!is_wanted && marks == NULL && !calor_frame_condition_is_set(filter->frames))
    return;
  sieve->frames = calor_frame_map_new(sieve->profile, filter->frames);
  const CalorInternTable *sets = &sieve->frames->sets;
  g_autofree guint8 *found = g_new0(guint8, sets->n_keys + 1);
  sieve->set_fails = g_new0(guint8, sets->n_keys + 1);
  for (guint32 set = 1; marks != NULL && set <= sets->n_keys; set++) {
    found[set] = found[sets->keys[set].first] | marks[sets->keys[set].second];
    sieve->set_fails[set] = fails(found[set], needed);
  }
  sieve->set_fails[CALOR_NO_FRAME] |= calor_frame_condition_is_set(filter->frames);
}

static void add_grouping(CalorSieve *sieve, const CalorFilter *filter, CalorGrouping grouping)
{
  guint8 needed = 0;
  g_autofree guint8 *marks = mark_groups(sieve->profile, filter, grouping, &needed);
  if (marks == NULL)
    return;
  sieve->has_line_conditions |= grouping == CALOR_BY_SOURCE_LINE;
  if (calor_grouping_info(grouping)->is_code) {
    sift_nodes(sieve, grouping, marks, needed);
    return;
  }
  if (grouping == CALOR_BY_TASK) {
    const GArray *runs = sieve->profile->runs;
    sieve->task_marks = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < runs->len; i++)
      g_ptr_array_add(sieve->task_marks,
                      sift_tasks(&g_array_index(runs, CalorRunData, i), marks, needed));
    return;
  }
  for (guint32 id = 0; id <= calor_group_count(sieve->profile, grouping); id++)
    marks[id] = fails(marks[id], needed);
  sieve->group_fails[grouping] = g_steal_pointer(&marks);
  sieve->has_context_conditions = TRUE;
}

static gboolean time_passes(GArray *times, guint64 time_ns)
{
  guint8 marks = 0;
  guint8 needed = 0;
  for (guint i = 0; i < times->len; i++) {
    CalorTimeCondition time = g_array_index(times, CalorTimeCondition, i);
    needed |= time.exclude ? 0 : INCLUDED;
    if (time_ns >= time.span.start_ns && time_ns < time.span.end_ns)
      marks |= time.exclude ? EXCLUDED : INCLUDED;
  }
  return !fails(marks, needed);
}

static guint64 next_edge(GArray *times, guint64 after_ns)
{
  guint64 edge_ns = G_MAXUINT64;
  for (guint i = 0; i < times->len; i++) {
    CalorTimeSpan span = g_array_index(times, CalorTimeCondition, i).span;
    if (span.end_ns > after_ns)
      edge_ns = MIN(edge_ns, span.start_ns > after_ns ? span.start_ns : span.end_ns);
  }
  return edge_ns;
}

static GArray *passing_spans(GArray *times)
{
  GArray *spans = g_array_new(FALSE, FALSE, sizeof(CalorTimeSpan));
  for (CalorTimeSpan span = { 0 }; span.end_ns < G_MAXUINT64;) {
    span = (CalorTimeSpan){ span.end_ns, next_edge(times, span.end_ns) };
    if (time_passes(times, span.start_ns))
      g_array_append_val(spans, span);
  }
  return spans;
}

static CalorSieve *sieve_new(CalorProfile *profile, const CalorFilter *filter, gboolean with_frames)
{
  CalorSieve *sieve = g_new0(CalorSieve, 1);
  sieve->profile = profile;
  sieve->view = calor_view_get(profile, filter);
  for (CalorGrouping grouping = 0; grouping < CALOR_N_GROUPINGS; grouping++) {
    if (grouping == CALOR_BY_FRAME_DOMAIN)
      add_frames(sieve, filter, with_frames);
    else
      add_grouping(sieve, filter, grouping);
  }
  if (filter->times->len > 0)
    sieve->spans = passing_spans(filter->times);
  return sieve;
}

CalorSieve *calor_sieve_new(CalorProfile *profile, const CalorFilter *filter)
{
  return sieve_new(profile, filter, FALSE);
}

CalorSieve *calor_sieve_new_for_frames(CalorProfile *profile, const CalorFilter *filter)
{
  return sieve_new(profile, filter, TRUE);
}

void calor_sieve_free(CalorSieve *sieve)
{
  g_clear_pointer(&sieve->task_marks, g_ptr_array_unref);
  g_clear_pointer(&sieve->frames, calor_frame_map_free);
  g_free(sieve->set_fails);
  calor_view_unref(sieve->view);
  g_free(sieve->node_fails);
  for (CalorGrouping grouping = 0; grouping < CALOR_N_GROUPINGS; grouping++)
    g_free(sieve->group_fails[grouping]);
  g_clear_pointer(&sieve->spans, g_array_unref);
  g_free(sieve);
}

/* A traced call is charged as system code is, and the inline functions of system headers that lead
 * to it count as system code: std::lock_guard says no more than pthread_mutex_lock. A
 * holder spends its time after the call, in its own code. */
guint32 calor_sieve_call(const CalorSieve *sieve, guint32 leaf, gboolean is_holder)
{
  const CalorNode *nodes = sieve->view->nodes;
  CalorCallStackMode mode = sieve->view->modes->call_stack_mode;
  guint32 callee = leaf;
  for (guint32 node = leaf; node != 0 && mode != CALOR_STACKS_ALL; node = nodes[node].parent) {
    if (!sieve->profile->is_library[calor_site(sieve->profile, nodes[node].site)->function])
      return mode == CALOR_STACKS_USER_ONLY || is_holder ? node : callee;
    callee = node;
  }
  return leaf;
}

static guint8 task_marks(const CalorSieve *sieve, const CalorRunData *run, guint32 task)
{
  const guint8 *marks = sieve->task_marks->pdata[calor_sieve_run_index(sieve, run)];
  return marks[MIN(task, run->stream->objects->len)];
}

gboolean calor_sieve_is_inner_task(const CalorSieve *sieve, const CalorRunData *run,
                                   const CalorRunEvent *task)
{
  return calor_event_value(task, CALOR_TASK_DEPTH) > 0
         && (sieve->task_marks == NULL
             || task_marks(sieve, run, task->context.task) & CALOR_TASK_IS_WITHIN);
}

gboolean calor_sieve_passes_context(const CalorSieve *sieve, const CalorRunData *run,
                                    const CalorContext *context)
{
  if (sieve->task_marks != NULL && task_marks(sieve, run, context->task) & CALOR_TASK_FAILS)
    return FALSE;
  for (CalorGrouping by = 0; sieve->has_context_conditions && by < CALOR_N_GROUPINGS; by++) {
    const guint8 *group_fails = sieve->group_fails[by];
    if (group_fails != NULL && group_fails[calor_context_group(sieve->profile, run, context, by)])
      return FALSE;
  }
  return TRUE;
}

/* All conditions but those on frames. */
static gboolean meets_conditions(const CalorSieve *sieve, const CalorRunData *run,
                                 const CalorRunEvent *event)
{
  return (sieve->node_fails == NULL
          || !sieve->node_fails[calor_sieve_node(sieve, run, event, FALSE)])
         && calor_sieve_passes_context(sieve, run, &event->context);
}

const GArray *calor_sieve_frame_stretches(const CalorSieve *sieve, const CalorRunData *run,
                                          guint32 process)
{
  if (sieve->frames == NULL)
    return NULL;
  const GPtrArray *processes = sieve->frames->runs->pdata[calor_sieve_run_index(sieve, run)];
  return processes->pdata[process];
}

static double add_portion(const CalorSieve *sieve, GArray *portions, CalorPortion portion)
{
  if (portion.share <= 0 || sieve->set_fails[portion.set])
    return 0;
  guint i = 0;
  while (portions != NULL && i < portions->len
         && g_array_index(portions, CalorPortion, i).set != portion.set)
    i++;
  if (portions != NULL && i == portions->len)
    g_array_append_val(portions, portion);
  else if (portions != NULL)
    g_array_index(portions, CalorPortion, i).share += portion.share;
  return portion.share;
}

static double share_of(const CalorSieve *sieve, const CalorRunEvent *event, CalorTimeSpan part,
                       gboolean with_times)
{
  return (double)(with_times ? calor_sieve_overlap_ns(sieve, part) : part.end_ns - part.start_ns)
         / (double)(event->span.end_ns - event->span.start_ns);
}

/* Returns the sum of the portions, which may be NULL. A frame lies in its own domain alone. */
static double divide(const CalorSieve *sieve, const CalorRunData *run, const CalorRunEvent *event,
                     gboolean with_times, GArray *portions)
{
  if (event->series == CALOR_SERIES_FRAME) {
    CalorPortion all = { run->objects[event->context.object].frame_domain,
                         share_of(sieve, event, event->span, with_times) };
    return calor_frame_meets(event, sieve->frames->condition) ? add_portion(sieve, portions, all)
                                                              : 0;
  }
  const GArray *stretches =
      calor_sieve_frame_stretches(sieve, run, calor_event_process(run, event->context.thread));
  const CalorFrameStretch *at = (const CalorFrameStretch *)stretches->data,
                          *end = at + stretches->len;
  double sum = 0;
  for (at += calor_count_before(stretches, event->span.start_ns + 1) - 1;
       at < end && at->start_ns < event->span.end_ns; at++) {
    CalorTimeSpan stretch = { at->start_ns, at + 1 < end ? at[1].start_ns : G_MAXUINT64 };
    double share = share_of(sieve, event, calor_span_clip(stretch, event->span), with_times);
    sum += add_portion(sieve, portions, (CalorPortion){ at->set, share * at->share });
    sum += add_portion(sieve, portions, (CalorPortion){ CALOR_NO_FRAME, share * (1 - at->share) });
  }
  return sum;
}

void calor_sieve_divide(const CalorSieve *sieve, const CalorRunData *run,
                        const CalorRunEvent *event, GArray *portions)
{
  g_array_set_size(portions, 0);
  if (meets_conditions(sieve, run, event))
    divide(sieve, run, event, TRUE, portions);
}

gboolean calor_sieve_passes_frames(const CalorSieve *sieve, const CalorRunData *run,
                                   const CalorRunEvent *event)
{
  return sieve->frames == NULL || divide(sieve, run, event, FALSE, NULL) > 0;
}

gboolean calor_sieve_passes(const CalorSieve *sieve, const CalorRunData *run,
                            const CalorRunEvent *event)
{
  return meets_conditions(sieve, run, event) && calor_sieve_passes_frames(sieve, run, event);
}

guint64 calor_sieve_overlap_ns(const CalorSieve *sieve, CalorTimeSpan span)
{
  if (sieve->spans == NULL)
    return span.end_ns - span.start_ns;
  guint64 overlap_ns = 0;
  for (guint i = 0; i < sieve->spans->len; i++) {
    CalorTimeSpan passing = g_array_index(sieve->spans, CalorTimeSpan, i);
    if (passing.start_ns < span.end_ns && span.start_ns < passing.end_ns)
      overlap_ns += MIN(passing.end_ns, span.end_ns) - MAX(passing.start_ns, span.start_ns);
  }
  return overlap_ns;
}

guint64 calor_sieve_unpaused_ns(const CalorSieve *sieve, const CalorRun *run, CalorTimeSpan span)
{
  guint64 time_ns = calor_sieve_overlap_ns(sieve, span);
  const CalorTimeSpan *pauses = (const CalorTimeSpan *)run->pauses->data;
  for (guint i = MAX(calor_count_before(run->pauses, span.start_ns), 1) - 1;
       i < run->pauses->len && pauses[i].start_ns < span.end_ns; i++) {
    CalorTimeSpan both = calor_span_clip(span, pauses[i]);
    if (both.start_ns < both.end_ns)
      time_ns -= MIN(time_ns, calor_sieve_overlap_ns(sieve, both));
  }
  return time_ns;
}

double calor_sieve_elapsed_s(const CalorSieve *sieve, guint result)
{
  const CalorResult *info = calor_profile_result(sieve->profile, result);
  double sum_ns = 0;
  for (guint run = 0; run < info->n_runs; run++)
    sum_ns +=
        (double)calor_sieve_overlap_ns(sieve, (CalorTimeSpan){ 0, info->runs[run].elapsed_ns });
  return sum_ns / info->n_runs / 1e9;
}

double calor_sieve_share(const CalorSieve *sieve, const CalorRunData *run,
                         const CalorRunEvent *event)
{
  if (!meets_conditions(sieve, run, event))
    return 0;
  if (sieve->frames != NULL)
    return divide(sieve, run, event, TRUE, NULL);
  return sieve->spans != NULL ? share_of(sieve, event, event->span, TRUE) : 1;
}
