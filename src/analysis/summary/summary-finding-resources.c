/* What a finding says of I/O and of memory. */
#include "summary-private.h"
#include "tree-private.h"

#include <math.h>

static const CalorSummaryItem *item_of(const CalorSummaryContext *context, CalorMetric metric)
{
  return calor_summary_item(context->summary, calor_metric_info(metric)->title);
}

static char *amount_of(const CalorRow *row)
{
  return calor_row_format(row, calor_tree_sort_column(row->tree));
}

/* "solve (chiefly at cg.c:88)", as the figure beside it is the whole function's. The finding leads
 * to the code that was named last. */
static char *name_code(const CalorSummaryContext *context, const CalorRow *function)
{
  g_autofree char *name = calor_summary_name_row(context, function);
  CalorGroup line = { CALOR_BY_SOURCE_LINE, calor_row_hottest_line(function) };
  if (calor_profile_line_file(context->profile, line.id) == 0)
    return g_steal_pointer(&name);
  g_autofree char *label = calor_group_label(context->profile, line);
  return g_strdup_printf(_("%s (chiefly at %s)"), name, label);
}

static char *find_io(const CalorSummaryContext *context)
{
  const CalorRow *file =
      calor_summary_top_row(context->summary, CALOR_BY_FILE, CALOR_METRIC_IO_TIME);
  const CalorRow *caller =
      calor_summary_top_row(context->summary, CALOR_BY_FUNCTION, CALOR_METRIC_IO_TIME);
  if (file == NULL || caller == NULL)
    return g_strdup(calor_filter_is_narrowing(context->filter)
                        ? _("No call of I/O passes the filter.")
                        : _("The program made no traced call of I/O."));
  g_autofree char *label = calor_row_label(file);
  g_autofree char *on_file = amount_of(file);
  g_autofree char *code = name_code(context, caller);
  g_autofree char *in_code = amount_of(caller);
  return g_strdup_printf(
      _("Threads spent %s in I/O during a run of %s, reading %s and writing %s. The file with the "
        "most time is %s (%s), and the caller with the most is %s, with %s."),
      item_of(context, CALOR_METRIC_IO_TIME)->texts[0],
      calor_summary_item(context->summary, CALOR_LABEL_ELAPSED)->texts[0],
      item_of(context, CALOR_METRIC_BYTES_READ)->texts[0],
      item_of(context, CALOR_METRIC_BYTES_WRITTEN)->texts[0], label, on_file, code, in_code);
}

static char *find_memory(const CalorSummaryContext *context)
{
  const CalorSummary *summary = context->summary;
  const CalorRow *allocator =
      calor_summary_top_row(summary, CALOR_BY_FUNCTION, CALOR_METRIC_ALLOCATED_BYTES);
  const CalorRow *holder =
      calor_summary_top_row(summary, CALOR_BY_FUNCTION, CALOR_METRIC_PEAK_BYTES);
  const CalorRow *keeper =
      calor_summary_top_row(summary, CALOR_BY_FUNCTION, CALOR_METRIC_KEPT_BYTES);
  const CalorSummaryItem *peak = calor_summary_item(summary, CALOR_LABEL_PEAK_HEAP);
  const CalorSummaryItem *kept = item_of(context, CALOR_METRIC_KEPT_BYTES);
  if (allocator == NULL)
    return g_strdup(calor_filter_is_narrowing(context->filter)
                        ? _("No allocation passes the filter.")
                        : _("The program allocated nothing from the heap."));
  g_autoptr(GString) rest = g_string_new(NULL);
  if (holder != NULL && peak != NULL && !isnan(peak->values[0])) {
    g_autofree char *code = name_code(context, holder);
    g_autofree char *held = amount_of(holder);
    g_string_append_c(rest, ' ');
    g_string_append_printf(rest, _("The heap peaked at %s; %s held the most, %s."), peak->texts[0],
                           code, held);
  }
  if (keeper != NULL && kept->advice != NULL) {
    g_autofree char *code = name_code(context, keeper);
    g_autofree char *own = amount_of(keeper);
    g_string_append_c(rest, ' ');
    g_string_append_printf(rest, _("%s was never freed, %s of it from %s."), kept->texts[0], own,
                           code);
  }
  g_autofree char *code = name_code(context, allocator);
  g_autofree char *own = amount_of(allocator);
  const CalorSummaryItem *all = item_of(context, CALOR_METRIC_ALLOCATED_BYTES);
  return g_strdup_printf(_("%s allocates %.0f%% of the bytes (%s of %s).%s"), code,
                         100 * allocator->weight / all->values[0], own, all->texts[0], rest->str);
}

/* The function with the largest change of a metric in one direction, or NULL. */
static char *find_cause(const CalorSummaryContext *context, CalorMetric metric, double difference)
{
  g_autoptr(CalorFilter) filter = calor_filter_copy(context->filter);
  filter->metric = metric;
  filter->call_stack_mode = CALOR_STACKS_USER_ONLY;
  g_autoptr(CalorTree) tree = calor_query_bottom_up(
      context->profile, filter, &(CalorGrouping){ CALOR_BY_FUNCTION }, 1, FALSE);
  const GPtrArray *rows = calor_tree_table(tree);
  const CalorRow *cause = NULL;
  double largest = 0;
  for (guint i = 0; i < rows->len; i++) {
    CalorChange change = calor_row_change(rows->pdata[i], metric, CALOR_SCOPE_SELF);
    if (change.verdict != CALOR_VERDICT_SAME && change.difference / difference > largest) {
      largest = change.difference / difference;
      cause = rows->pdata[i];
    }
  }
  return cause != NULL ? calor_summary_name_row(context, cause) : NULL;
}

static char *find_changes(const CalorSummaryContext *context, const char *const *labels,
                          const char *otherwise)
{
  g_autoptr(GString) text = g_string_new(NULL);
  for (; *labels != NULL; labels++) {
    const CalorSummaryItem *item = calor_summary_item(context->summary, *labels);
    if (item == NULL || !item->has_change || item->change.verdict == CALOR_VERDICT_SAME)
      continue;
    g_autofree char *cause =
        text->len == 0 ? find_cause(context, item->metric, item->change.difference) : NULL;
    g_string_append(text, text->len > 0 ? " " : "");
    if (cause != NULL)
      g_string_append_printf(text, _("%s went from %s to %s, most of all in %s."), _(item->label),
                             item->texts[0], item->texts[1], cause);
    else
      g_string_append_printf(text, _("%s went from %s to %s."), _(item->label), item->texts[0],
                             item->texts[1]);
  }
  return g_strdup(text->len > 0 ? text->str : otherwise);
}

char *calor_summary_find_resources(const CalorSummaryContext *context)
{
  static const char *const of_io[] = { "I/O Wait Time", "Bytes Read", "Bytes Written", "I/O Count",
                                       NULL };
  static const char *const of_memory[] = {
    "Allocation Size", CALOR_LABEL_PEAK_HEAP, "Allocation/Deallocation Delta",
    "Allocations",     "Mapped Size",         NULL
  };
  gboolean is_single = context->profile->n_results == 1;
  CalorMetric lead = calor_profile_lead_metric(context->profile);
  /* Events do not bring their section of the summary with them; the analysis does. */
  if (item_of(context, lead) == NULL)
    return NULL;
  switch (lead) {
  case CALOR_METRIC_IO_TIME:
    return is_single
               ? find_io(context)
               : find_changes(context, of_io, _("Input and output are the same within noise."));
  case CALOR_METRIC_ALLOCATED_BYTES:
    return is_single ? find_memory(context)
                     : find_changes(context, of_memory,
                                    _("The use of the heap is the same within noise."));
  default:
    return NULL;
  }
}
