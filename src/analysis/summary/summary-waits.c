/* The summary's metrics of waiting. */

#include "summary-rule.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* Of the elapsed time. */
#define NOTABLE_WAIT 0.1
#define NOTABLE_OVERSUBSCRIPTION 0.1

double calor_subject_wait_time_s(const CalorSubject *subject, const CalorRunData *run,
                                 CalorObjectType type)
{
  double sum_ns = 0;
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(WAIT) }; calor_event_next(&iter, &event);) {
    if (calor_event_type(run, &event) == type)
      sum_ns += event.amount_ns * calor_sieve_share(subject->context->sieve, run, &event);
  }
  return sum_ns / 1e9;
}

static double preempted(const CalorSubject *subject, const CalorRunData *run)
{
  return calor_subject_wait_time_s(subject, run, CALOR_OBJECT_PREEMPTION);
}

static double untraced(const CalorSubject *subject, const CalorRunData *run)
{
  return calor_subject_wait_time_s(subject, run, CALOR_OBJECT_UNTRACED);
}

static double poor_wait(const CalorSubject *subject, const char **why_missing)
{
  return calor_subject_sum(subject, CALOR_METRIC_WAIT_IDLE)
         + calor_subject_sum(subject, CALOR_METRIC_WAIT_POOR);
}

static double oversubscription(const CalorSubject *subject, const char **why_missing)
{
  const GArray *bars = subject->context->summary->concurrency[subject->index];
  double sum_s = 0;
  if (bars->len == 0)
    *why_missing = _("the result does not say how many CPUs there were");
  for (guint i = subject->result->n_cpus + 1; i < bars->len; i++)
    sum_s += g_array_index(bars, CalorHistogramBar, i).elapsed_s;
  return bars->len > 0 ? sum_s : NAN;
}

static char *format_poor_wait(const CalorSubject *subject, double value)
{
  g_autofree char *time = calor_seconds_format(value);
  double all_s = calor_subject_sum(subject, CALOR_METRIC_WAIT_TIME);
  if (all_s <= 0)
    return g_steal_pointer(&time);
  g_autofree char *share = calor_value_format(100 * value / all_s, CALOR_UNIT_PERCENT);
  return g_strdup_printf(_("%s (%s of Wait Time)"), time, share);
}

static char *advise_on_poor_wait(const CalorSubject *subject, double value)
{
  if (!calor_subject_is_notable(subject, value, NOTABLE_WAIT))
    return NULL;
  if (calor_subject_sum(subject, CALOR_METRIC_BLAME_TIME) > value / 4)
    return g_strdup(_("Threads waited for locks while CPUs stood idle. Sort by Blame Time to find "
                      "the code that held them; then move work out of it, or split the lock."));
  return g_strdup(_("Threads waited while CPUs stood idle. Group by Sync Object to see for what; "
                    "then give the threads more work that they can do at the same time."));
}

static char *advise_on_preemption(const CalorSubject *subject, double value)
{
  const char *why_missing = NULL;
  if (!calor_subject_is_notable(subject, value, NOTABLE_WAIT)
      || calor_subject_is_notable(subject, oversubscription(subject, &why_missing),
                                  NOTABLE_OVERSUBSCRIPTION))
    return NULL;
  return g_strdup(
      _("Threads were ready and got no CPU, though there are enough: other programs ran, or "
        "threads are bound to the same CPU. Measure on an idle machine, and check the binding."));
}

static char *advise_on_oversubscription(const CalorSubject *subject, double value)
{
  if (!calor_subject_is_notable(subject, value, NOTABLE_OVERSUBSCRIPTION))
    return NULL;
  return g_strdup_printf(
      _("More threads were ready to run than the program has CPUs (%u), so they took turns. Start "
        "fewer threads, and mind those of libraries and of nested regions."),
      subject->result->n_cpus);
}

const CalorRule calor_wait_rules[] = {
  CALOR_SUM_RULE(1, WAIT_TIME, SYNC_OBJECT),
  { N_("Wait Time with poor CPU Utilization"),
    N_("Wait Time while at most half of the CPUs did effective work. These are the waits that cost "
       "time."),
    2, CALOR_UNIT_SECONDS, .of_result = poor_wait, .advise = advise_on_poor_wait,
    .format = format_poor_wait, .metric = CALOR_METRIC_WAIT_TIME,
    .grouping = CALOR_BY_SYNC_OBJECT },
  { N_("Preempted Time"), N_("Wait Time of threads that were ready to run and had no CPU."), 2,
    CALOR_UNIT_SECONDS, .of_run = preempted, .advise = advise_on_preemption,
    .metric = CALOR_METRIC_WAIT_TIME, .grouping = CALOR_BY_THREAD },
  { N_("Untraced Wait Time"),
    N_("Wait Time in no traced call: for input, output, a child process or a raw futex."), 2,
    CALOR_UNIT_SECONDS, .of_run = untraced, .metric = CALOR_METRIC_WAIT_TIME,
    .grouping = CALOR_BY_THREAD },
  CALOR_SUM_RULE(1, WAIT_COUNT, SYNC_OBJECT),
  { N_("Thread Oversubscription"),
    N_("The elapsed time during which more threads were ready to run than there are CPUs."), 1,
    CALOR_UNIT_SECONDS, .of_result = oversubscription, .advise = advise_on_oversubscription,
    .format = calor_format_elapsed_part, .metric = CALOR_METRIC_WAIT_TIME,
    .grouping = CALOR_BY_THREAD },
  { 0 },
};
