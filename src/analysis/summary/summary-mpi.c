/* The summary's metrics of MPI. */
#include "summary-rule.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* Of the time of all ranks. */
#define NOTABLE_IMBALANCE 0.1
#define NOTABLE_TRANSFER 0.2
/* A call that is shorter on average costs latency, and not bandwidth. */
#define SHORT_CALL_S 20e-6

static guint count_ranks(const CalorSubject *subject)
{
  const CalorMpiTrace *trace = calor_run_data(subject->context->profile, subject->index, 0)->mpi;
  return trace != NULL ? MAX(trace->traced_ranks.n_keys, 1) : 1;
}

static char *format_part(const CalorSubject *subject, double value)
{
  double all_s = calor_subject_watched_s(subject) * count_ranks(subject);
  g_autofree char *time = calor_seconds_format(value);
  if (all_s <= 0 || subject->context->filter->conditions->len > 0)
    return g_steal_pointer(&time);
  g_autofree char *share = calor_value_format(100 * value / all_s, CALOR_UNIT_PERCENT);
  return g_strdup_printf(_("%s (%s of the ranks' time)"), time, share);
}

/* With what they waited for late ranks taken off, since that is told apart. */
static double start_and_end(const CalorSubject *subject, const CalorRunData *run)
{
  const CalorSieve *sieve = subject->context->sieve;
  guint32 n_functions = calor_group_count(sieve->profile, CALOR_BY_MPI_FUNCTION);
  g_autofree guint8 *is_counted = g_new0(guint8, n_functions + 1);
  for (guint32 id = 1; id <= n_functions; id++) {
    const char *name =
        calor_object_group(sieve->profile, (CalorGroup){ CALOR_BY_MPI_FUNCTION, id })->label;
    is_counted[id] = g_str_has_prefix(name, "MPI_Init") || g_str_equal(name, "MPI_Finalize");
  }
  double sum_ns = 0;
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(MPI_CALL) | CALOR_SERIES_BIT(MPI_IMBALANCE) };
       calor_event_next(&iter, &event);) {
    if (is_counted[run->objects[event.context.object].mpi_function])
      sum_ns += (event.series == CALOR_SERIES_MPI_CALL ? 1 : -1) * event.amount_ns
                * calor_sieve_share(sieve, run, &event);
  }
  return fmax(sum_ns, 0) / 1e9;
}

static char *advise_on_transfer(const CalorSubject *subject, double value)
{
  double imbalance_s = calor_subject_sum(subject, CALOR_METRIC_MPI_IMBALANCE);
  if (!calor_subject_is_notable(subject, (value - imbalance_s) / count_ranks(subject),
                                NOTABLE_TRANSFER))
    return NULL;
  double rest_s = value - imbalance_s - calor_subject_mean(subject, start_and_end);
  if (!calor_subject_is_notable(subject, rest_s / count_ranks(subject), NOTABLE_TRANSFER))
    return NULL;
  if (subject->result->n_ranks > subject->result->n_cpus && subject->result->n_cpus > 0)
    return g_strdup(_("There are more ranks than CPUs, so each call also waits for its partner's "
                      "turn on one. Start fewer ranks before judging the communication."));
  if (rest_s < SHORT_CALL_S * calor_subject_sum(subject, CALOR_METRIC_MPI_CALL_COUNT))
    return g_strdup(_("Much time goes into many short MPI calls. Group by MPI Function to see "
                      "which; then send fewer and larger messages, and poll less."));
  return g_strdup(_("Much time in MPI is not spent waiting for a late sender or at a collective: "
                    "messages are large, or receivers are late. Post receives early, and overlap "
                    "the transfers with work."));
}

static char *advise_on_imbalance(const CalorSubject *subject, double value)
{
  if (!calor_subject_is_notable(subject, value / count_ranks(subject), NOTABLE_IMBALANCE))
    return NULL;
  if (subject->result->n_ranks > subject->result->n_cpus && subject->result->n_cpus > 0)
    return g_strdup(_("Ranks wait for others, which may only lack a CPU: there are more ranks than "
                      "CPUs. Start fewer, and then share the work out evenly."));
  if (calor_subject_sum(subject, CALOR_METRIC_LATE_SENDER) > value / 2)
    return g_strdup(_("Ranks wait for messages that are sent late. The top MPI waits show where; "
                      "send earlier, or give the senders less work."));
  return g_strdup(_("Ranks wait at collectives for others to arrive. The top MPI waits show where; "
                    "share out the work before those more evenly."));
}

const CalorRule calor_mpi_rules[] = {
  CALOR_SUM_RULE(1, MPI_TIME, MPI_FUNCTION, .advise = advise_on_transfer, .format = format_part),
  { 0 },
};

const CalorRule calor_mpi_imbalance_rules[] = {
  CALOR_SUM_RULE(2, MPI_IMBALANCE, SOURCE_LINE, .advise = advise_on_imbalance,
                 .format = format_part),
  { 0 },
};

const CalorRule calor_mpi_wait_rules[] = {
  CALOR_SUM_RULE(3, LATE_SENDER, SOURCE_LINE),
  CALOR_SUM_RULE(3, COLLECTIVE_WAIT, SOURCE_LINE),
  { 0 },
};

const CalorRule calor_mpi_call_rules[] = {
  { N_("MPI Start and End"),
    N_("The MPI Time in MPI_Init and MPI_Finalize, less what they waited for late ranks."), 2,
    CALOR_UNIT_SECONDS, .of_run = start_and_end, .metric = CALOR_METRIC_MPI_TIME,
    .grouping = CALOR_BY_MPI_FUNCTION },
  CALOR_SUM_RULE(2, MPI_CALL_COUNT, MPI_FUNCTION),
  { 0 },
};
