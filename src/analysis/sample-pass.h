/* The one tight loop over the columns of a run's samples. It adds each to a cell of a table, which
 * has a cell for each class of contexts, set of frame domains and key of stacks. */
#pragma once

#include "sieve.h"

typedef struct {
  double cpu_ns, n_samples;
} CalorSampleCell;

static inline void calor_sample_cell_add(CalorSampleCell *cell, double cpu_ns, double n_samples)
{
  cell->cpu_ns += cpu_ns;
  cell->n_samples += n_samples;
}

#define CALOR_NO_CLASS G_MAXUINT32

typedef struct {
  const guint32 *classes; /* by context; CALOR_NO_CLASS leaves its samples out */
  const guint32 *keys;    /* by the index of a stack; with NULL, that is the key */
  guint32 n_classes, n_keys;
  guint32 n_sets; /* 1 does not tell them apart */
} CalorSampleLayout;

static inline gsize calor_sample_cell_count(const CalorSampleLayout *layout)
{
  return (gsize)layout->n_classes * layout->n_sets * layout->n_keys;
}

/* Returns new cells, by class, then set, then key. Of the sieve, only the conditions on
 * time and on frames count. */
CalorSampleCell *calor_sample_pass(const CalorRunData *run, const CalorSampleLayout *layout,
                                   const CalorSieve *sieve);
