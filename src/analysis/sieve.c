#include "sieve.h"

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
    gboolean is_inherited = condition.with_callees && calor_grouping_info(grouping)->is_code;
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
  g_autofree guint8 *found = g_new0(guint8, view->n_nodes);
  for (guint32 node = 1; node < view->n_nodes; node++) {
    found[node] = (found[view->nodes[node].parent] & INHERITED)
                  | marks[calor_site_group(sieve->profile, view->nodes[node].site, grouping)];
    sieve->node_fails[node] |= fails(found[node], needed);
  }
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

CalorSieve *calor_sieve_new(CalorProfile *profile, const CalorFilter *filter)
{
  CalorSieve *sieve = g_new0(CalorSieve, 1);
  sieve->profile = profile;
  sieve->view = calor_view_get(profile, filter);
  for (CalorGrouping grouping = 0; grouping < CALOR_N_GROUPINGS; grouping++)
    add_grouping(sieve, filter, grouping);
  if (filter->times->len > 0)
    sieve->spans = passing_spans(filter->times);
  return sieve;
}

void calor_sieve_free(CalorSieve *sieve)
{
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

gboolean calor_sieve_passes(const CalorSieve *sieve, const CalorRunData *run,
                            const CalorRunEvent *event)
{
  if (sieve->node_fails != NULL && sieve->node_fails[calor_sieve_node(sieve, run, event, FALSE)])
    return FALSE;
  for (CalorGrouping by = 0; sieve->has_context_conditions && by < CALOR_N_GROUPINGS; by++) {
    const guint8 *group_fails = sieve->group_fails[by];
    if (group_fails != NULL
        && group_fails[calor_context_group(sieve->profile, run, &event->context, by)])
      return FALSE;
  }
  return TRUE;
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
  for (guint i = 0; i < run->pauses->len; i++) {
    CalorTimeSpan both = calor_span_clip(span, g_array_index(run->pauses, CalorTimeSpan, i));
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
  if (!calor_sieve_passes(sieve, run, event))
    return 0;
  if (sieve->spans == NULL)
    return 1;
  return (double)calor_sieve_overlap_ns(sieve, event->span)
         / (double)(event->span.end_ns - event->span.start_ns);
}
