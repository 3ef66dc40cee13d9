/* The summary's metrics of a job: its size, and the rank that stands out. */
#include "mpi/rank-spread.h"
#include "summary-rule.h"
#include "tree-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* Of the mean rank's work, and of the elapsed time. */
#define NOTABLE_EXCESS 10
#define NOTABLE_COST 0.05

typedef struct {
  guint32 rank; /* its group */
  double own_s, mean_s;
} Outlier;

/* Ranks that wait for others mostly spin, so all have the same CPU Time and only work differs. */
static Outlier measure_rank(const CalorSubject *subject, const CalorRow *row, guint32 rank)
{
  const GArray *ranks = subject->context->profile->sides[subject->index].ranks;
  g_autofree double *work_s = calor_row_by_rank(row, subject->index, CALOR_METRIC_EFFECTIVE_TIME);
  Outlier outlier = { rank != 0 ? rank : g_array_index(ranks, guint32, 0) };
  for (guint i = 0; i < ranks->len; i++) {
    guint32 each = g_array_index(ranks, guint32, i);
    outlier.mean_s += work_s[each] / ranks->len;
    outlier.rank = rank == 0 && work_s[each] > work_s[outlier.rank] ? each : outlier.rank;
  }
  outlier.own_s = work_s[outlier.rank];
  return outlier;
}

static Outlier find_outlier(const CalorSubject *subject)
{
  return measure_rank(subject, subject->context->summary->functions->root, 0);
}

static double ranks(const CalorSubject *subject, const char **why_missing)
{
  return subject->result->n_ranks;
}

static double hosts(const CalorSubject *subject, const char **why_missing)
{
  return subject->result->hosts->len;
}

static double excess(const CalorSubject *subject, const char **why_missing)
{
  Outlier outlier = find_outlier(subject);
  if (outlier.mean_s > 0)
    return 100 * (outlier.own_s / outlier.mean_s - 1);
  *why_missing = _("no rank has Effective Time");
  return NAN;
}

static double outlier_number(const CalorSubject *subject, const char **why_missing)
{
  GPtrArray *actors = subject->context->profile->actors[CALOR_BY_RANK - CALOR_FIRST_ACTOR];
  Outlier outlier = find_outlier(subject);
  return outlier.own_s > 0 ? (double)((CalorActor *)actors->pdata[outlier.rank])->number : NAN;
}

static char *format_excess(const CalorSubject *subject, double value)
{
  Outlier outlier = find_outlier(subject);
  g_autofree char *percent = calor_value_format(value, CALOR_UNIT_PERCENT);
  g_autofree char *own = calor_seconds_format(outlier.own_s);
  g_autofree char *mean = calor_seconds_format(outlier.mean_s);
  return g_strdup_printf(_("%s (%s against a mean of %s)"), percent, own, mean);
}

static char *advise_on_excess(const CalorSubject *subject, double value)
{
  Outlier outlier = find_outlier(subject);
  if (value <= NOTABLE_EXCESS
      || !calor_subject_is_notable(subject, outlier.own_s - outlier.mean_s, NOTABLE_COST))
    return NULL;
  const GPtrArray *rows = calor_tree_table(subject->context->summary->functions);
  const CalorRow *cause = rows->pdata[0];
  double most_s = 0;
  for (guint i = 0; i < rows->len && ((CalorRow *)rows->pdata[i])->weight > most_s; i++) {
    Outlier part = measure_rank(subject, rows->pdata[i], outlier.rank);
    cause = part.own_s - part.mean_s > most_s ? rows->pdata[i] : cause;
    most_s = fmax(most_s, part.own_s - part.mean_s);
  }
  g_autofree char *rank =
      calor_group_label(subject->context->profile, (CalorGroup){ CALOR_BY_RANK, outlier.rank });
  g_autofree char *function = calor_row_label(cause);
  g_autofree char *name = calor_name_shorten(function);
  g_autofree char *time = calor_seconds_format(most_s);
  return g_strdup_printf(
      _("%s has more work than the others, which wait for it; %s of that is in %s. Compare it with "
        "another rank, and share that work out more evenly."),
      rank, time, name);
}

const CalorRule calor_rank_rules[] = {
  { N_("Rank Count"), N_("How many ranks of the job were profiled."), 1, CALOR_UNIT_COUNT,
    .of_result = ranks, .grouping = CALOR_BY_RANK },
  { N_("Host Count"), N_("How many hosts they ran on."), 2, CALOR_UNIT_COUNT, .of_result = hosts,
    .grouping = CALOR_BY_HOST },
  { N_("Busiest Rank"), N_("The rank with the most Effective Time."), 2, CALOR_UNIT_ID,
    .of_result = outlier_number, .metric = CALOR_METRIC_EFFECTIVE_TIME, .grouping = CALOR_BY_RANK },
  { N_("Rank Imbalance"),
    N_("How much more Effective Time the busiest rank has than the mean rank."), 2,
    CALOR_UNIT_PERCENT, .of_result = excess, .advise = advise_on_excess, .format = format_excess,
    .metric = CALOR_METRIC_EFFECTIVE_TIME, .grouping = CALOR_BY_RANK },
  { 0 },
};
