/* Samples outnumber all other events, and most of them repeat a stack and a context. So queries
 * take them as sums. The run keeps its sums by stack and those by context; a query that neither
 * answers takes one pass over the samples. */
#pragma once

#include "sample-pass.h"

/* It stands for samples that the request does not tell apart, and that add to the same metrics. */
typedef struct {
  guint32 stack;
  guint32 like_stack; /* one that adds to the same metrics; those are few, and stay in the cache */
  guint32 node;       /* its leaf; 0 unless the request is by stack */
  CalorContext context;
  guint32 set; /* of frame domains, or 0 */
  CalorSampleCell amount;
} CalorSampleSum;

typedef struct {
  /* By context: below their number, or CALOR_NO_CLASS to leave it out. With NULL, all are alike. */
  const guint32 *classes;
  gboolean by_stack, by_frames;
  /* Called for one class and set after another, and within those in the order of the nodes. */
  void (*take)(const CalorSampleSum *sum, gpointer data);
  gpointer data;
} CalorSumRequest;

/* Sums what passes the sieve. Returns FALSE, having done nothing, where the classes and the stacks
 * together are too many for a table; with one class and no frames they never are. */
gboolean calor_sum_samples(const CalorSieve *sieve, const CalorRunData *run,
                           CalorSumRequest request);
/* A new array by the stream's stack: the seconds of its samples that pass. */
double *calor_sum_stacks(const CalorSieve *sieve, const CalorRunData *run);

typedef struct CalorKeptSums CalorKeptSums;
CalorKeptSums *calor_kept_sums_new(void);
void calor_kept_sums_free(CalorKeptSums *kept);
