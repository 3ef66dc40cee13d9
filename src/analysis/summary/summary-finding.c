/* The sentence that a summary leads with. */
#include "summary-hardware.h"
#include "summary-private.h"
#include "tree-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define DOMINANT_SHARE 0.1

char *calor_summary_name_function(const CalorSummaryContext *context, guint32 function)
{
  context->summary->finding_function = function;
  const CalorFunctionEntity *entity = context->profile->functions->pdata[function];
  if (entity->is_nameless)
    return g_strdup_printf(_("%s in %s"), entity->info.name, entity->image->module->name);
  return calor_name_shorten(entity->info.name);
}

static double cpu_time(const CalorRow *row)
{
  return calor_row_value(row, 0, CALOR_METRIC_CPU_TIME, CALOR_SCOPE_SELF);
}

/* A sentence, or NULL when the function has no lines. */
static char *describe_hottest_line(const CalorSummaryContext *context, const CalorRow *function)
{
  CalorGroup line = { CALOR_BY_SOURCE_LINE, calor_row_hottest_line(function) };
  if (calor_profile_line_file(context->profile, line.id) == 0)
    return NULL;
  g_autofree char *label = calor_group_label(context->profile, line);
  return g_strdup_printf(_("Its hottest line is %s."), label);
}

/* Time that no sample saw is no hotspot; it has a metric and advice of its own. */
static const CalorRow *find_top_code(const CalorSummaryContext *context)
{
  GPtrArray *rows = calor_tree_table(context->summary->functions);
  for (guint i = 0; i < rows->len; i++) {
    if (!calor_function_module(context->profile, calor_row_group(rows->pdata[i]).id)->is_stand_in)
      return rows->pdata[i];
  }
  return NULL;
}

static char *find_hotspot(const CalorSummaryContext *context)
{
  const CalorSummary *summary = context->summary;
  double all_s = cpu_time(calor_tree_root(summary->functions));
  if (calor_profile_result(context->profile, 0)->manifest->lacks_cpu_time)
    return g_strdup(_("The imported file has counts, and no CPU time."));
  if (summary->hotspots->len == 0 || all_s <= 0)
    return g_strdup(calor_filter_is_narrowing(context->filter) ? _("No CPU time passes the filter.")
                                                               : _("No CPU time was seen."));
  if (calor_profile_result(context->profile, 0)->n_samples == 0)
    return g_strdup(_("No sample was taken, so there are no hotspots to show."));
  const CalorRow *top = find_top_code(context);
  if (top == NULL)
    return g_strdup(_("No sampled time passes the filter."));
  g_autofree char *name = calor_summary_name_function(context, calor_row_group(top).id);
  g_autofree char *own = calor_seconds_format(cpu_time(top));
  g_autofree char *all = calor_seconds_format(all_s);
  double percent = 100 * cpu_time(top) / all_s;
  g_autofree char *lead =
      percent >= 100 * DOMINANT_SHARE
          ? g_strdup_printf(_("%s takes %.0f%% of the CPU time (%s of %s)."), name, percent, own,
                            all)
          : g_strdup_printf(_("No function stands out: %s leads with %.0f%% of the CPU time (%s of "
                              "%s), so read the calls from the top down."),
                            name, percent, own, all);
  g_autofree char *line = describe_hottest_line(context, top);
  return g_strjoin(" ", lead, line, NULL);
}

const CalorRow *calor_summary_top_row(const CalorSummary *summary, CalorGrouping grouping,
                                      CalorMetric metric)
{
  for (guint i = 0; i < summary->rankings->len; i++) {
    const CalorRanking *ranking = &g_array_index(summary->rankings, CalorRanking, i);
    if (ranking->grouping == grouping && ranking->metric == metric)
      return ranking->rows->pdata[0];
  }
  return NULL;
}

/* The time of an item that is flagged, or else 0. */
static double flagged_s(const CalorSummary *summary, const char *label)
{
  const CalorSummaryItem *item = calor_summary_item(summary, label);
  return item != NULL && item->advice != NULL ? item->values[0] : 0;
}

char *calor_summary_name_row(const CalorSummaryContext *context, const CalorRow *row)
{
  context->summary->finding_metric = row->tree->metric;
  if (row->group.grouping == CALOR_BY_FUNCTION)
    return calor_summary_name_function(context, row->group.id);
  context->summary->finding_function = calor_row_place(row).function;
  return calor_row_label(row);
}

static char *find_deadlock(const CalorSummaryContext *context)
{
  const GArray *waits = context->summary->open_waits;
  const CalorOpenWait *wait = (const CalorOpenWait *)waits->data;
  if (waits->len == 0 || !wait->is_deadlocked)
    return NULL;
  context->summary->finding_function = wait->place.function;
  context->summary->finding_metric = CALOR_METRIC_WAIT_TIME;
  return g_strdup_printf(
      _("The program was in a deadlock: %s waits in %s for %s, which %s cannot release."),
      wait->thread, wait->location, wait->object, wait->peer);
}

static char *find_openmp_loss(const CalorSummaryContext *context)
{
  const CalorSummary *summary = context->summary;
  double serial_s = flagged_s(summary, CALOR_LABEL_SERIAL);
  double gain_s = flagged_s(summary, CALOR_LABEL_GAIN);
  double room_s = gain_s > 0 ? calor_summary_gain_within_cpus(context, gain_s) : 0;
  if (room_s < gain_s && room_s >= serial_s)
    return g_strdup(_("Parallel regions had more threads than CPUs, so their threads took turns."));
  gain_s = room_s;
  if (serial_s > gain_s
      && calor_summary_item(summary, "Serial CPU Time")->values[0] < DOMINANT_SHARE * serial_s)
    return g_strdup_printf(_("%s of the run is serial, and the program mostly waited there."),
                           calor_summary_item(summary, CALOR_LABEL_SERIAL)->texts[0]);
  const CalorRow *top =
      serial_s >= gain_s
          ? calor_summary_top_row(summary, CALOR_BY_FUNCTION, CALOR_METRIC_SERIAL_CPU_TIME)
          : calor_summary_top_row(summary, CALOR_BY_REGION, CALOR_METRIC_POTENTIAL_GAIN);
  if (top == NULL || serial_s + gain_s == 0)
    return NULL;
  g_autofree char *name = calor_summary_name_row(context, top);
  g_autofree char *own = calor_seconds_format(top->weight);
  if (serial_s < gain_s)
    return g_strdup_printf(_("Parallel regions could take %s less; %s loses %s of that."),
                           calor_summary_item(summary, CALOR_LABEL_GAIN)->texts[0], name, own);
  g_autofree char *lead =
      g_strdup_printf(_("%s of the run is serial; %s takes %s of CPU time there."),
                      calor_summary_item(summary, CALOR_LABEL_SERIAL)->texts[0], name, own);
  g_autofree char *line = describe_hottest_line(context, top);
  return g_strjoin(" ", lead, line, NULL);
}

/* A rank that waits in MPI is in its serial time too, so that has to be well above the wait. */
static char *find_late_ranks(const CalorSummaryContext *context)
{
  const CalorSummary *summary = context->summary;
  const CalorRow *top =
      calor_summary_top_row(summary, CALOR_BY_SOURCE_LINE, CALOR_METRIC_MPI_IMBALANCE);
  double openmp_s =
      fmax(flagged_s(summary, CALOR_LABEL_SERIAL), flagged_s(summary, CALOR_LABEL_GAIN));
  if (top == NULL
      || 2 * flagged_s(summary, CALOR_LABEL_MPI_IMBALANCE)
             <= openmp_s * calor_profile_result(context->profile, 0)->n_ranks)
    return NULL;
  g_autofree char *line = calor_summary_name_row(context, top);
  g_autofree char *own = calor_seconds_format(top->weight);
  return g_strdup_printf(_("Ranks waited %s for each other; %s of that is at %s."),
                         calor_summary_item(summary, CALOR_LABEL_MPI_IMBALANCE)->texts[0], own,
                         line);
}

static double costly_wait_s(const CalorRow *row)
{
  return calor_row_value(row, 0, CALOR_METRIC_WAIT_IDLE, CALOR_SCOPE_TOTAL)
         + calor_row_value(row, 0, CALOR_METRIC_WAIT_POOR, CALOR_SCOPE_TOTAL);
}

/* A thread that joins others waits as long as they do, and is not what holds them up. */
static double wait_merit(const CalorRow *row)
{
  CalorObjectType type = calor_object_group(row->tree->profile, row->group)->type;
  return costly_wait_s(row) * (type == CALOR_OBJECT_JOIN ? DOMINANT_SHARE : 1)
         + calor_row_value(row, 0, CALOR_METRIC_BLAME_TIME, CALOR_SCOPE_TOTAL);
}

static char *describe_wait(const CalorSummaryContext *context, const CalorRow *row)
{
  g_autofree char *name = calor_summary_name_row(context, row);
  g_autofree char *own = calor_seconds_format(costly_wait_s(row));
  switch (calor_object_group(context->profile, row->group)->type) {
  case CALOR_OBJECT_PREEMPTION:
    return g_strdup_printf(
        _("Threads waited %s for a CPU while at most half of the CPUs did their work: other "
          "programs ran, or threads are bound to the same CPU."),
        own);
  case CALOR_OBJECT_UNTRACED:
    return g_strdup_printf(
        _("Threads waited %s in calls that are not traced, such as I/O, while CPUs stood idle."),
        own);
  default:
    return g_strdup_printf(_("Threads waited %s for %s while CPUs stood idle."), own, name);
  }
}

static char *find_wait(const CalorSummaryContext *context)
{
  const CalorRow *top =
      calor_summary_top_row(context->summary, CALOR_BY_SYNC_OBJECT, CALOR_METRIC_WAIT_TIME);
  if (top == NULL || flagged_s(context->summary, CALOR_LABEL_POOR_WAIT) == 0)
    return NULL;
  const GPtrArray *rows = calor_tree_table(top->tree);
  for (guint i = 0; i < rows->len; i++)
    top = wait_merit(rows->pdata[i]) > wait_merit(top) ? rows->pdata[i] : top;
  g_autofree char *lead = describe_wait(context, top);
  const CalorRow *holder =
      calor_summary_top_row(context->summary, CALOR_BY_FUNCTION, CALOR_METRIC_BLAME_TIME);
  if (holder == NULL || calor_row_value(top, 0, CALOR_METRIC_BLAME_TIME, CALOR_SCOPE_TOTAL) <= 0)
    return g_steal_pointer(&lead);
  g_autofree char *holder_name = calor_summary_name_row(context, holder);
  g_autofree char *blame = calor_seconds_format(holder->weight);
  return g_strdup_printf(_("%s By holding a lock, %s made others wait %s."), lead, holder_name,
                         blame);
}

static char *find_busiest_process(const CalorSummaryContext *context)
{
  if (!calor_profile_result(context->profile, 0)->manifest->is_system_wide)
    return NULL;
  const CalorRow *top =
      calor_summary_top_row(context->summary, CALOR_BY_PROCESS, CALOR_METRIC_CPU_TIME);
  if (top == NULL)
    return NULL;
  g_autofree char *name = calor_row_label(top);
  g_autofree char *own = calor_seconds_format(top->weight);
  g_autofree char *hotspot = find_hotspot(context);
  return g_strdup_printf(_("%s The busiest process is %s, with %s."), hotspot, name, own);
}

static char *find_fault(const CalorSummaryContext *context)
{
  static char *(*const worst_first[])(const CalorSummaryContext *) = {
    find_deadlock, find_late_ranks, find_openmp_loss, find_wait, find_busiest_process, find_hotspot
  };
  char *finding = NULL;
  for (guint i = 0; finding == NULL; i++)
    finding = worst_first[i](context);
  return finding;
}

static char *find_slow_frames(const CalorSummaryContext *context)
{
  const CalorSummaryItem *slow = calor_summary_item(context->summary, "Slow Frames");
  if (slow == NULL || slow->advice == NULL)
    return NULL;
  return g_strdup_printf(_("Of %s frames, %s took over 1.5 times the usual."),
                         calor_summary_item(context->summary, "Frame Count")->texts[0],
                         slow->texts[0]);
}

/* An analysis of I/O or memory answers its own question first. */
static char *find_answer(const CalorSummaryContext *context)
{
  CalorSummary *summary = context->summary;
  g_autofree char *general =
      summary->n_results == 1 ? find_fault(context) : calor_summary_find_outcome(context);
  g_autofree char *own = calor_summary_find_resources(context);
  if (own != NULL && summary->n_results == 1 && summary->finding_metric != CALOR_METRIC_CPU_TIME)
    return g_steal_pointer(&own);
  if (own != NULL)
    return g_strjoin(" ", own, general, NULL);
  g_autofree char *frames = summary->n_results == 1 ? find_slow_frames(context) : NULL;
  g_autofree char *hardware = summary->n_results == 1 ? calor_summary_find_hardware(context) : NULL;
  if (hardware != NULL && !calor_profile_has_metric(context->profile, CALOR_METRIC_CPU_TIME))
    return g_steal_pointer(&hardware);
  return g_strjoin(" ", general, frames != NULL ? frames : hardware,
                   frames != NULL ? hardware : NULL, NULL);
}

void calor_summary_add_finding(const CalorSummaryContext *context)
{
  CalorSummary *summary = context->summary;
  if (summary->n_results <= 2)
    summary->finding = find_answer(context);
  else
    summary->finding = calor_summary_find_trend(context);
  const char *failure = calor_profile_result(context->profile, 0)->target_failure;
  if (summary->n_results == 1 && failure != NULL) {
    g_autofree char *rest = summary->finding;
    summary->finding = g_strjoin(" ", failure, rest, NULL);
  }
}
