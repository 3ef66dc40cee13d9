/* One or more results, loaded and matched. A profile is immutable and reference-counted, and any
 * thread may query it. Its ids start at 1, and mean the same thing in each of its results. */
#pragma once

#include "analysis-type.h"
#include "manifest.h"
#include "metric.h"
#include "stream-types.h"

enum {
  CALOR_MAX_RESULTS = 64
};

typedef struct CalorProfile CalorProfile;

/* Times in this layer count from the start of their run. */
typedef struct {
  guint64 start_ns, end_ns;
} CalorTimeSpan;

/* What they have in common; it does not start before its end when that is nothing. */
static inline CalorTimeSpan calor_span_clip(CalorTimeSpan a, CalorTimeSpan b)
{
  return (CalorTimeSpan){ MAX(a.start_ns, b.start_ns), MIN(a.end_ns, b.end_ns) };
}

typedef struct {
  guint64 time_ns;
  CalorLogLevel level;
  char *text;
} CalorLogEntry;

typedef struct {
  guint64 elapsed_ns, paused_ns;
  gboolean has_ended; /* FALSE while it is collected, and after its collector was killed */
  CalorEndReason end_reason;
  int end_status;
  guint n_threads;
  guint64 n_samples, n_lost_samples;
  GArray *pauses; /* CalorTimeSpan */
  GArray *marks;  /* guint64 */
  GArray *log;    /* CalorLogEntry, by time */
} CalorRun;

typedef struct {
  char *path;
  char *name;              /* the end of its path that tells it from the profile's other results */
  CalorManifest *manifest; /* of a job, its first rank's */
  GPtrArray *hosts;        /* their names */
  guint n_ranks;           /* that have a process in it; 0 outside a job */
  CalorAnalysisFeatures features;
  CalorMetricFamily families; /* what was measured */
  gboolean is_check;          /* for threading errors: it has problems, and no times */
  /* The logical and the physical ones that its affinity and its cgroup allow; 0 when unknown. */
  guint n_cpus, n_cores;
  guint n_runs;
  CalorRun *runs;
  guint64 n_samples;    /* of all runs */
  char *target_failure; /* a sentence on how the target crashed or failed, or NULL */
} CalorResult;

typedef struct {
  const char *name, *full_name;
  guint32 module;
  guint32 file;         /* 0 with no debug information */
  guint64 elf_address;  /* of its first instruction; 0 when it has none of its own */
  gboolean is_system;   /* see CalorCallStackMode */
  gboolean is_stand_in; /* such as [Unsampled]: it has neither source nor code */
} CalorFunction;

/* `result_dirs` ends with NULL. An error names the result that it is about. */
CalorProfile *calor_profile_open(const char *const *result_dirs, GCancellable *cancellable,
                                 GError **error);
CalorProfile *calor_profile_ref(CalorProfile *profile);
void calor_profile_unref(CalorProfile *profile);

guint calor_profile_n_results(const CalorProfile *profile);
const CalorResult *calor_profile_result(const CalorProfile *profile, guint result);
/* Then it is one check for threading errors, or two, and problem.h reads it. */
gboolean calor_profile_is_check(const CalorProfile *profile);
/* Whether rows can have it. */
gboolean calor_result_has_metric(const CalorProfile *profile, guint result, CalorMetric metric);
/* Whether one of its results has it. */
gboolean calor_profile_has_metric(const CalorProfile *profile, CalorMetric metric);
/* A new array of CalorMetric: all those, its events among them, in the order of their columns. */
GArray *calor_profile_metrics(const CalorProfile *profile);
/* The metric's own, but for an event, which may only serve a formula. */
CalorMetricRank calor_profile_metric_rank(const CalorProfile *profile, CalorMetric metric);
/* What its analysis is about, for a filter's metric: CPU Time unless all results share another. */
CalorMetric calor_profile_lead_metric(const CalorProfile *profile);
/* Everything that bears on the figures, as sentences. Every report and view shows them. */
const char *const *calor_profile_warnings(const CalorProfile *profile);
/* How one of them ends, for a reader that says this in its own way. */
const char *calor_no_samples_warning(void);

const CalorFunction *calor_profile_function(const CalorProfile *profile, guint32 function);
/* The base name. */
const char *calor_profile_module_name(const CalorProfile *profile, guint32 module);
/* As compiled, in the last result that has the file. */
const char *calor_profile_file_path(const CalorProfile *profile, guint32 file);

/* A line id stands for one line of text wherever an edit has moved it. The file is 0 for code with
 * no line, and the number is 0 in a result that lacks the line. */
guint32 calor_profile_line_file(const CalorProfile *profile, guint32 line);
guint32 calor_profile_line_number(const CalorProfile *profile, guint32 line, guint result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorProfile, calor_profile_unref)
