/* A row of the tables that give a summary its metrics, and what those tables share. */
#pragma once

#include "summary-private.h"

typedef struct CalorRule CalorRule;

/* One metric in one result. */
typedef struct {
  const CalorSummaryContext *context;
  const CalorRule *rule;
  guint index;
  const CalorResult *result;
  const CalorQuality *quality;
} CalorSubject;

typedef double (*CalorRunMeasure)(const CalorSubject *subject, const CalorRunData *run);

struct CalorRule {
  const char *label, *help; /* NULL for those of `metric` */
  guint level;
  CalorUnit unit; /* with no label, it is that of `metric` too */
  /* With neither, it is the sum of `metric`. With `of_run`, it is the mean over the runs. */
  CalorRunMeasure of_run;
  double (*of_result)(const CalorSubject *subject, const char **why_missing);
  char *(*advise)(const CalorSubject *subject, double value);
  char *(*format)(const CalorSubject *subject, double value);
  /* Also where its flag leads. */
  CalorMetric metric;
  CalorGrouping grouping;
  gboolean is_judged; /* a sum of `metric` always is */
  gboolean
      is_part; /* `of_run` gives some of the time of `metric`, and is judged like a row of it */
  gboolean is_quality;
  /* For `of_run`: why it may give NAN; and for bytes or a count, the share by which runs of one
   * program differ even so. */
  const char *why_missing;
  double jitter;
  /* For the rules of events, which are shown one by one, and warned of together. */
  gboolean (*is_shown)(const CalorProfile *profile, const CalorRule *rule);
  const char *event;   /* that it rests on, or NULL */
  gboolean is_neutral; /* more of this sum is no worse, so it has no verdict */
};

/* The rule of a metric's sum, whose flag leads to the table by a grouping. More fields may follow.
 */
#define CALOR_SUM_RULE(depth, name, by, ...)                                                       \
  {                                                                                                \
    .level = (depth), .metric = CALOR_METRIC_##name, .grouping = CALOR_BY_##by, __VA_ARGS__        \
  }

static inline gboolean calor_rule_is_end(const CalorRule *rule)
{
  return rule->label == NULL && rule->level == 0;
}

static inline const char *calor_rule_label(const CalorRule *rule)
{
  return rule->label != NULL ? rule->label : calor_metric_info(rule->metric)->title;
}

/* Each ends with a rule of zeros. */
extern const CalorRule calor_cpu_rules[], calor_core_rules[], calor_rank_rules[], calor_mpi_rules[],
    calor_mpi_imbalance_rules[], calor_mpi_wait_rules[], calor_mpi_call_rules[], calor_wait_rules[],
    calor_openmp_rules[], calor_arithmetic_rules[], calor_quality_rules[], calor_io_rules[],
    calor_account_rules[], calor_peak_rules[], calor_memory_rules[], calor_task_rules[],
    calor_frame_rules[];

extern const CalorRule calor_python_rules[], calor_gil_rules[];

gboolean calor_profile_has_python(const CalorProfile *profile);

/* Of the last result, which advice is about. */
static inline double calor_row_last_value(const CalorRow *row, CalorMetric metric)
{
  guint last = calor_profile_n_results(calor_tree_profile(calor_row_tree(row))) - 1;
  return calor_row_value(row, last, metric, CALOR_SCOPE_TOTAL);
}

/* For a row of a ranking of files. */
char *calor_advise_on_file(const CalorSummaryContext *context, const CalorRow *row);

/* Under the filter. */
double calor_subject_sum(const CalorSubject *subject, CalorMetric metric);
double calor_subject_mean(const CalorSubject *subject, CalorRunMeasure of_run);
/* Of the waits in one run for one type of object. */
double calor_subject_wait_time_s(const CalorSubject *subject, const CalorRunData *run,
                                 CalorObjectType type);
/* The elapsed time that is neither paused nor filtered out. */
double calor_subject_watched_s(const CalorSubject *subject);
/* Whether a time is above a share of that, in a run that is long enough for advice and unfiltered.
 */
gboolean calor_subject_is_notable(const CalorSubject *subject, double time_s, double share);
/* "0.500s (16.2%)", of that time. */
char *calor_format_elapsed_part(const CalorSubject *subject, double value);
