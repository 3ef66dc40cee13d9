/* What a result that is still being collected shows so far. It owns every field. */
#pragma once

#include <gio/gio.h>

enum {
  CALOR_LIVE_BUCKETS = 200,
  CALOR_LIVE_FUNCTIONS = 8,
};

typedef struct {
  char *name, *module;
  double cpu_time_s, share;
} CalorLiveFunction;

typedef struct {
  /* Of the run that is under way. */
  guint run, n_cpus;
  guint n_ranks; /* that have started; 0 with no launcher */
  guint64 elapsed_ns;
  guint n_buckets;
  float busy_cpus[CALOR_LIVE_BUCKETS];
  GArray *pauses, *marks; /* as in CalorRun */

  guint n_functions;
  CalorLiveFunction functions[CALOR_LIVE_FUNCTIONS];
  guint n_problems; /* of a check for threading errors, which has no usage and no functions */
} CalorLiveSnapshot;

/* Loads the result, so call it in a worker. */
CalorLiveSnapshot *calor_live_snapshot_new(const char *result_dir, GCancellable *cancellable,
                                           GError **error);
void calor_live_snapshot_free(CalorLiveSnapshot *snapshot);
