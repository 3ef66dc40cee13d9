/* The summary's metrics of input and output. */
#include "levels.h"
#include "summary-rule.h"
#include "tree-private.h"

#include <math.h>

/* Of the elapsed time. */
#define NOTABLE_IO 0.1
#define NOTABLE_SYNCS 0.05
#define MANY_TINY_WRITES 1000
#define MANY_SYNCS 20
#define SYNCS_A_SECOND 10
#define MANY_FAULTS 1000
/* Loading a library leaves a few hundred bytes that no call explains. */
#define NOTABLE_UNATTRIBUTED 0.05
#define NOTABLE_UNATTRIBUTED_BYTES 1e6

static char *advise_on_writes(const CalorRow *row)
{
  double n_tiny = calor_row_last_value(row, CALOR_METRIC_TINY_WRITES);
  if (!(n_tiny >= MANY_TINY_WRITES
        && 2 * n_tiny > calor_row_last_value(row, CALOR_METRIC_WRITE_COUNT)))
    return NULL;
  return g_strdup(
      _("Most writes are tiny, and each costs a system call. Sort by Tiny Writes to see where; "
        "then gather them in a buffer, and do not flush after each line, as std::endl does."));
}

static char *advise_on_syncs(const CalorSummaryContext *context, const CalorRow *row)
{
  double elapsed_s = calor_sieve_elapsed_s(context->sieve, context->profile->n_results - 1);
  double n_syncs = calor_row_last_value(row, CALOR_METRIC_SYNC_COUNT);
  if (!(n_syncs >= MANY_SYNCS)
      || (n_syncs < SYNCS_A_SECOND * elapsed_s
          && calor_row_last_value(row, CALOR_METRIC_SYNC_TIME) < NOTABLE_SYNCS * elapsed_s))
    return NULL;
  return g_strdup(_("Syncs are frequent, and each waits for the storage. Sort by Syncs to see "
                    "where; then sync once for a batch of writes, as in one transaction."));
}

char *calor_advise_on_file(const CalorSummaryContext *context, const CalorRow *row)
{
  char *advice = advise_on_syncs(context, row);
  return advice != NULL ? advice : advise_on_writes(row);
}

static char *advise_on_all_writes(const CalorSubject *subject, double value)
{
  return advise_on_writes(calor_summary_total(subject->context, CALOR_METRIC_TINY_WRITES));
}

static char *advise_on_all_syncs(const CalorSubject *subject, double value)
{
  return advise_on_syncs(subject->context,
                         calor_summary_total(subject->context, CALOR_METRIC_SYNC_COUNT));
}

static char *advise_on_time(const CalorSubject *subject, double value)
{
  if (!calor_subject_is_notable(subject, value, NOTABLE_IO))
    return NULL;
  if (2 * calor_subject_sum(subject, CALOR_METRIC_POLL_TIME) > value)
    return g_strdup(_("Threads mostly waited until a socket or a pipe was ready. That costs time "
                      "only if they had other work; group by File to see whom they waited for."));
  return g_strdup(_("Much time goes into input and output. Group by File to see for what; then "
                    "move less data, in fewer and larger requests, or overlap it with computing."));
}

static char *advise_on_faults(const CalorSubject *subject, double value)
{
  return value >= MANY_FAULTS
             ? g_strdup(_("Mapped files were fetched page by page, and that time is no part of I/O "
                          "Wait Time. Ask for them ahead with madvise or MAP_POPULATE."))
             : NULL;
}

static char *advise_on_unattributed(const CalorSubject *subject, double value)
{
  double all = calor_subject_sum(subject, CALOR_METRIC_BYTES_READ)
               + calor_subject_sum(subject, CALOR_METRIC_BYTES_WRITTEN);
  if (value < NOTABLE_UNATTRIBUTED_BYTES || value < NOTABLE_UNATTRIBUTED * all)
    return NULL;
  return g_strdup(_("The kernel counted bytes that no traced call explains, so they have no file, "
                    "stack or time. They come from raw system calls or from a static program."));
}

const CalorRule calor_io_rules[] = {
  CALOR_SUM_RULE(1, IO_TIME, FILE, .advise = advise_on_time),
  CALOR_SUM_RULE(2, READ_TIME, FILE),
  CALOR_SUM_RULE(2, WRITE_TIME, FILE),
  CALOR_SUM_RULE(2, SYNC_TIME, FILE),
  CALOR_SUM_RULE(2, POLL_TIME, FILE),
  CALOR_SUM_RULE(2, OPEN_TIME, FILE),
  CALOR_SUM_RULE(1, BYTES_READ, FILE),
  CALOR_SUM_RULE(1, BYTES_WRITTEN, FILE),
  CALOR_SUM_RULE(1, UNATTRIBUTED_BYTES, FILE, .advise = advise_on_unattributed),
  CALOR_SUM_RULE(1, IO_COUNT, FILE),
  CALOR_SUM_RULE(2, READ_COUNT, FILE),
  CALOR_SUM_RULE(2, WRITE_COUNT, FILE),
  CALOR_SUM_RULE(2, TINY_WRITES, FILE, .advise = advise_on_all_writes),
  CALOR_SUM_RULE(2, SYNC_COUNT, FILE, .advise = advise_on_all_syncs),
  CALOR_SUM_RULE(1, MAJOR_FAULTS, FILE, .advise = advise_on_faults),
  { 0 },
};

static double counted(const CalorSubject *subject, const CalorRunData *run, guint column)
{
  const CalorSieve *sieve = subject->context->sieve;
  const CalorEventTable *table = calor_stream_events(run->stream, &calor_event_io_account);
  double sum = 0;
  for (guint i = 0; i < calor_table_length(table); i++) {
    guint64 start_ns = g_array_index(table->start_ns, guint64, i);
    guint64 length_ns = MAX(g_array_index(table->duration_ns, guint64, i), 1);
    if (calor_sieve_passes_process(sieve, run, g_array_index(table->thread, guint32, i)))
      sum +=
          calor_table_amount(table, column, i)
          * (double)calor_sieve_overlap_ns(sieve, (CalorTimeSpan){ start_ns, start_ns + length_ns })
          / (double)length_ns;
  }
  return table != NULL ? sum : NAN;
}

static double kernel_read(const CalorSubject *subject, const CalorRunData *run)
{
  return counted(subject, run, CALOR_ACCOUNT_READ);
}

static double kernel_written(const CalorSubject *subject, const CalorRunData *run)
{
  return counted(subject, run, CALOR_ACCOUNT_WRITTEN);
}

static double storage_read(const CalorSubject *subject, const CalorRunData *run)
{
  return counted(subject, run, CALOR_ACCOUNT_STORAGE_READ);
}

static double storage_written(const CalorSubject *subject, const CalorRunData *run)
{
  return counted(subject, run, CALOR_ACCOUNT_STORAGE_WRITTEN);
}

#define ACCOUNT(label, help, level, measure, own)                                                  \
  {                                                                                                \
    label, help, level, CALOR_UNIT_BYTES, .of_run = (measure), .metric = (own),                    \
                                          .grouping = CALOR_BY_FILE,                               \
                                          .why_missing = N_("a run lacks the kernel's account")    \
  }

const CalorRule calor_account_rules[] = {
  ACCOUNT(
      N_("Kernel Bytes Read"),
      N_("What the kernel counted as read, for whole processes. It leaves out recv and splice."), 1,
      kernel_read, CALOR_METRIC_BYTES_READ),
  ACCOUNT(N_("Storage Bytes Read"),
          N_("What was fetched from storage, and not found in the page cache."), 2, storage_read,
          CALOR_METRIC_BYTES_READ),
  ACCOUNT(
      N_("Kernel Bytes Written"),
      N_("What the kernel counted as written, for whole processes. It leaves out send and splice."),
      1, kernel_written, CALOR_METRIC_BYTES_WRITTEN),
  ACCOUNT(N_("Storage Bytes Written"),
          N_("The pages that were made dirty, and so are bound for storage."), 2, storage_written,
          CALOR_METRIC_BYTES_WRITTEN),
  { 0 },
};
