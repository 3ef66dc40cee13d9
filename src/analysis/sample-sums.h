/* Samples outnumber all other events, and most of them repeat a stack. So queries take them as
 * sums, which one tight loop over the columns makes. The run keeps those that need no filter. */
#pragma once

#include "sieve.h"

typedef struct {
  guint32 stack, thread;
  guint32 region; /* CALOR_REGION_SERIAL, or any other */
  guint32 count;
  double cpu_ns;
} CalorSampleSum;

/* Whether its conditions are on nothing but code, time, and threads or what holds them. Only such
 * a sieve can make sums. Each function returns a reference to an array of those that pass. */
gboolean calor_sieve_is_plain(const CalorSieve *sieve);

/* Their thread is 0. The conditions on code are left to the caller, who has them by stack. */
GArray *calor_samples_by_stack(const CalorSieve *sieve, const CalorRunData *run);
/* Their stack is any that has their activity. */
GArray *calor_samples_by_thread(const CalorSieve *sieve, const CalorRunData *run);
/* Likewise with no filter. The run owns the array. */
const GArray *calor_all_samples_by_thread(const CalorRunData *run);

/* A new array by the stream's thread: whether it fails a condition on what holds it. */
guint8 *calor_sieve_failing_threads(const CalorSieve *sieve, const CalorRunData *run);

static inline gboolean calor_sieve_fails_stack(const CalorSieve *sieve, const CalorRunData *run,
                                               guint32 stack)
{
  return sieve->node_fails != NULL && sieve->node_fails[calor_sieve_leaf(sieve, run, stack)];
}
