/* Runs a target under a sampler and leaves a result directory. */
#pragma once

#include "analysis-type.h"
#include "job-dir.h"
#include "stream-types.h"

/* Gets each status line, with no prefix and no newline. */
typedef void (*CalorStatusFunc)(CalorLogLevel level, const char *text, gpointer user_data);

/* Borrowed for the time of the collection. */
typedef struct {
  const CalorAnalysisType *analysis;
  GHashTable *knobs;          /* name to parsed value, for those that the user set */
  const char *result_pattern; /* see calor_result_dir_expand() */
  const CalorJobSeat *seat;   /* for a rank of a job; else NULL */
  const char *const *command; /* empty when nothing is launched */
  int target_pid;             /* to attach to; or 0 */
  const char *target_process; /* the same by name; or NULL */
  gboolean analyze_system;
  const char *const *calor_arguments;
  const char *working_dir;      /* or NULL */
  const char *const *variables; /* NAME=VALUE, for the target alone; or NULL */
  double duration_s;            /* 0 for no limit */
  double resume_after_s;        /* 0 for never; implies start_paused */
  double data_limit_mb;         /* 0 for no limit */
  guint n_runs;
  gboolean start_paused, follow_child, embed_sources;
  gboolean defers_symbols; /* see finalizer.h */
  gboolean traces_mpi;     /* even if the analysis does not */
  const char *const *search_dirs;
  const char *const *source_search_dirs;
  CalorStatusFunc status;
  gpointer status_data;
} CalorCollectOptions;

typedef struct {
  char *result_dir; /* the caller frees it; for a rank, it is the name of the job */
  CalorEndReason reason;
  /* The target's status as a shell gives it: its exit code, or 128 plus a signal. It is 0 when the
   * collector itself ended the target. */
  int target_status;
} CalorCollectOutcome;

/* When the target could not be started, it fails and leaves nothing behind. It handles signals
 * and waits for any child meanwhile, and its symbol tables are freed only with the process. */
gboolean calor_collect(const CalorCollectOptions *options, CalorCollectOutcome *outcome,
                       GError **error);
