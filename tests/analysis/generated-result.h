/* Large results for benchmarks and tests. No program ran: the samples are drawn from a made-up call
 * tree and written through the real writer, and the result's command and log say so. */
#pragma once

#include <glib.h>

typedef struct {
  guint n_samples; /* 1 ms each; at least as many as stacks */
  guint n_threads; /* all busy, all the time */
  guint n_stacks;  /* distinct ones that have samples */
  /* It is of hpc-performance: threads move among CPUs, and are in regions, tasks and frames. */
  gboolean has_phases;
} GeneratedResult;

/* Into a directory that exists. Equal sizes give equal samples. */
void generated_result_write(const char *dir, GeneratedResult size);
