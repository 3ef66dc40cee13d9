/* The summary's metrics of CPU time and of the measurement's quality. */
#include "summary-rule.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define NOTABLE_WASTE 0.1
#define POOR_UTILIZATION 50
#define NOTABLE_ELAPSED_S 0.1

static double elapsed(const CalorSubject *subject, const CalorRunData *run)
{
  return (double)calor_sieve_overlap_ns(subject->context->sieve,
                                        (CalorTimeSpan){ 0, run->run->elapsed_ns })
         / 1e9;
}

static double paused(const CalorSubject *subject, const CalorRunData *run)
{
  double paused_ns = 0;
  for (guint i = 0; i < run->run->pauses->len; i++)
    paused_ns += (double)calor_sieve_overlap_ns(subject->context->sieve,
                                                g_array_index(run->run->pauses, CalorTimeSpan, i));
  return paused_ns / 1e9;
}

double calor_subject_watched_s(const CalorSubject *subject)
{
  return calor_subject_mean(subject, elapsed) - calor_subject_mean(subject, paused);
}

gboolean calor_subject_is_notable(const CalorSubject *subject, double time_s, double share)
{
  double watched_s = calor_subject_watched_s(subject);
  return time_s > share * watched_s && watched_s >= NOTABLE_ELAPSED_S
         && !calor_filter_is_narrowing(subject->context->filter);
}

char *calor_format_elapsed_part(const CalorSubject *subject, double value)
{
  double watched_s = calor_subject_watched_s(subject);
  g_autofree char *time = calor_seconds_format(value);
  if (watched_s <= 0)
    return g_steal_pointer(&time);
  g_autofree char *share = calor_value_format(100 * value / watched_s, CALOR_UNIT_PERCENT);
  return g_strdup_printf("%s (%s)", time, share);
}

static double threads(const CalorSubject *subject, const CalorRunData *run)
{
  return run->run->n_threads;
}

static double samples(const CalorSubject *subject, const char **why_missing)
{
  return round(calor_subject_sum(subject, CALOR_METRIC_SAMPLES) * subject->result->n_runs);
}

static double lost_samples(const CalorSubject *subject, const char **why_missing)
{
  double sum = 0;
  for (guint run = 0; run < subject->result->n_runs; run++)
    sum += (double)subject->result->runs[run].n_lost_samples;
  return sum;
}

static double unsampled(const CalorSubject *subject, const char **why_missing)
{
  return (subject->quality->unsampled_s + subject->quality->kernel_s) / subject->result->n_runs;
}

static double utilization(const CalorSubject *subject, const char **why_missing)
{
  double watched_s = calor_subject_watched_s(subject);
  if (subject->result->n_cpus == 0 || watched_s <= 0) {
    *why_missing = watched_s <= 0 ? _("all of its time is paused or filtered out")
                                  : _("the result does not say how many CPUs there were");
    return NAN;
  }
  return 100 * calor_subject_sum(subject, CALOR_METRIC_EFFECTIVE_TIME) / watched_s
         / subject->result->n_cpus;
}

static double whole_stacks(const CalorSubject *subject, const char **why_missing)
{
  if (!subject->result->manifest->has_stacks || subject->quality->sampled_s <= 0) {
    *why_missing = subject->result->manifest->has_stacks ? _("there are no samples")
                                                         : _("stacks were not collected");
    return NAN;
  }
  return 100 * (1 - subject->quality->cut_s / subject->quality->sampled_s);
}

static char *format_utilization(const CalorSubject *subject, double value)
{
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *percent = calor_value_format(value, CALOR_UNIT_PERCENT);
  return g_strdup_printf(
      _("%s (%s out of %u logical CPUs)"), percent,
      g_ascii_formatd(buffer, sizeof buffer, "%.3f", value * subject->result->n_cpus / 100),
      subject->result->n_cpus);
}

static char *advise_on_waste(const CalorSubject *subject, double value)
{
  if (value <= NOTABLE_WASTE * calor_subject_sum(subject, CALOR_METRIC_CPU_TIME))
    return NULL;
  if (subject->result->features & (CALOR_TRACES_IO | CALOR_TRACES_MEMORY)
      && subject->rule->metric == CALOR_METRIC_OVERHEAD_TIME)
    return g_strdup(_("Tracing so many calls takes CPU time, which is under [Calor agent]. Use the "
                      "hotspots analysis to measure speed."));
  if (subject->result->n_ranks > 1 && subject->rule->metric == CALOR_METRIC_SPIN_TIME)
    return g_strdup(_("Ranks or their threads spend much CPU time waiting for each other. Sort by "
                      "Spin Time to see where; then balance their work."));
  if (subject->result->n_ranks > 1)
    return g_strdup(_("Much CPU time goes into MPI's own work or into managing threads. Sort by "
                      "Overhead Time to see where."));
  if (subject->rule->metric == CALOR_METRIC_SPIN_TIME)
    return g_strdup(_("Threads spend much CPU time waiting for each other. Sort by Spin Time to "
                      "see where; then balance their work, or hold locks for less time."));
  return g_strdup(_("Much CPU time goes into managing threads. Sort by Overhead Time to see where; "
                    "then give each parallel region, task or lock more work."));
}

static char *advise_on_utilization(const CalorSubject *subject, double value)
{
  /* That a machine has CPUs to spare is no fault. */
  if (value > POOR_UTILIZATION || subject->result->manifest->is_system_wide
      || !calor_subject_is_notable(subject, INFINITY, 0))
    return NULL;
  if (subject->result->families & CALOR_METRICS_WAITS && calor_subject_mean(subject, threads) > 1)
    return g_strdup(_("Half of the CPUs or more did no effective work. The top waiting objects "
                      "show what the threads did instead."));
  if (calor_subject_sum(subject, CALOR_METRIC_IO_TIME) > calor_subject_watched_s(subject) / 2)
    return g_strdup(
        _("The program was in calls of I/O for most of the time. The top files show for what."));
  if (calor_subject_sum(subject, CALOR_METRIC_CPU_TIME) < calor_subject_watched_s(subject) / 2)
    return g_strdup(_("The program was off the CPU for most of the time: it waited for input, "
                      "output, a lock or a busy machine. The threading analysis shows which."));
  if (calor_subject_mean(subject, threads) <= 1)
    return g_strdup(_("The program has one thread, so the other CPUs stay idle. Its top hotspots "
                      "are the places to make parallel."));
  return g_strdup(_("Half of the CPUs or more did no effective work. Look in the timeline for "
                    "serial phases and for threads that wait."));
}

static char *advise_on_stacks(const CalorSubject *subject, double value)
{
  return calor_quality_advise_on_stacks(subject->quality, subject->result->manifest);
}

static char *advise_on_unsampled(const CalorSubject *subject, double value)
{
  return calor_quality_advise_on_unsampled(subject->quality, subject->result->manifest);
}

static char *advise_on_loss(const CalorSubject *subject, double value)
{
  return value > 0 ? g_strdup(_("The collector could not keep up. Lengthen the sampling-interval, "
                                "or leave it a free CPU."))
                   : NULL;
}

const CalorRule calor_cpu_rules[] = {
  { N_("Elapsed Time"), N_("The wall-clock time from the program's start to its end."), 0,
    CALOR_UNIT_SECONDS, .of_run = elapsed, .is_judged = TRUE },
  CALOR_SUM_RULE(1, CPU_TIME, FUNCTION),
  CALOR_SUM_RULE(2, EFFECTIVE_TIME, FUNCTION),
  CALOR_SUM_RULE(2, SPIN_TIME, FUNCTION, .advise = advise_on_waste),
  CALOR_SUM_RULE(2, OVERHEAD_TIME, FUNCTION, .advise = advise_on_waste),
  { N_("Total Thread Count"), N_("How many threads the program and its children had in all."), 1,
    CALOR_UNIT_COUNT, .of_run = threads },
  { N_("Paused Time"), N_("The elapsed time during which collection was paused."), 1,
    CALOR_UNIT_SECONDS, .of_run = paused },
  { N_("Effective CPU Utilization"),
    N_("Effective Time in percent of what the CPUs that the program may use could have given."), 1,
    CALOR_UNIT_PERCENT, .of_result = utilization, .advise = advise_on_utilization,
    .format = format_utilization },
  { 0 },
};

const CalorRule calor_quality_rules[] = {
  { N_("Samples"), N_("How many samples the figures rest on, in all runs."), 1, CALOR_UNIT_COUNT,
    .of_result = samples, .is_quality = TRUE },
  { N_("Lost Samples"), N_("Samples that were taken and dropped, as a buffer was full."), 1,
    CALOR_UNIT_COUNT, .of_result = lost_samples, .advise = advise_on_loss, .is_quality = TRUE },
  { N_("Unsampled Time"),
    N_("CPU Time that was measured but that no sample saw. It is charged to no function."), 1,
    CALOR_UNIT_SECONDS, .of_result = unsampled, .advise = advise_on_unsampled, .is_quality = TRUE },
  { N_("Whole Stacks"), N_("The part of the sampled time whose stack reaches the thread's start."),
    1, CALOR_UNIT_PERCENT, .of_result = whole_stacks, .advise = advise_on_stacks,
    .is_quality = TRUE },
  { 0 },
};
