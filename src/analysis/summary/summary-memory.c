/* The summary's metrics of memory. */
#include "levels.h"
#include "summary-rule.h"

#include <math.h>

/* Of the largest heap. The C library keeps its buffers to the end, which is no fault. */
#define NOTABLE_UNFREED 0.1
#define NOTABLE_UNFREED_BYTES 1e6
#define SMALL_BLOCK_BYTES 256
#define MANY_BLOCKS 100000
#define BLOCKS_A_SECOND 500000
/* Pages come in by chance, in huge ones too. */
#define RESIDENT_JITTER 0.03

static double peak(const CalorSubject *subject, const CalorRunData *run, guint column)
{
  const CalorSieve *sieve = subject->context->sieve;
  g_autoptr(CalorSteps) steps = calor_level_steps(sieve, run, column);
  double top = NAN;
  for (guint i = 0; steps != NULL && i < (sieve->spans != NULL ? sieve->spans->len : 1); i++) {
    CalorTimeSpan span = calor_steps_extent(steps);
    if (sieve->spans != NULL)
      span = calor_span_clip(span, g_array_index(sieve->spans, CalorTimeSpan, i));
    if (span.start_ns < span.end_ns)
      top = fmax(top, calor_steps_top(steps, span));
  }
  return top;
}

static double peak_heap(const CalorSubject *subject, const CalorRunData *run)
{
  return peak(subject, run, CALOR_LEVEL_HEAP);
}

static double peak_resident(const CalorSubject *subject, const CalorRunData *run)
{
  return peak(subject, run, CALOR_LEVEL_RESIDENT);
}

static char *advise_on_unfreed(const CalorSubject *subject, double value)
{
  if (value < NOTABLE_UNFREED_BYTES
      || value < NOTABLE_UNFREED * calor_subject_sum(subject, CALOR_METRIC_PEAK_BYTES)
      || calor_filter_is_narrowing(subject->context->filter))
    return NULL;
  return g_strdup(_("Much memory was never freed. Sort by Allocation/Deallocation Delta to see "
                    "whose; if it grows with the length of the run, it is a leak."));
}

static char *advise_on_churn(const CalorSubject *subject, double value)
{
  double n_freed = calor_subject_sum(subject, CALOR_METRIC_DEALLOCATIONS);
  if (n_freed < MANY_BLOCKS
      || n_freed < BLOCKS_A_SECOND * calor_subject_sum(subject, CALOR_METRIC_CPU_TIME))
    return NULL;
  if (calor_subject_sum(subject, CALOR_METRIC_MEAN_BLOCK) > SMALL_BLOCK_BYTES)
    return g_strdup(_("Blocks are allocated and freed at a high rate. Sort by Allocations to see "
                      "where; then keep and reuse them."));
  return g_strdup(_("Small blocks are allocated and freed at a high rate. Sort by Allocations to "
                    "see where; then reuse them, reserve room ahead, or keep them on the stack."));
}

#define NO_LEVEL N_("it was not read at a time that passes the filter")

const CalorRule calor_peak_rules[] = {
  { N_("Peak Heap Size"),
    N_("The most that was allocated and not yet freed at one time, in all processes together."), 1,
    CALOR_UNIT_BYTES, .of_run = peak_heap, .metric = CALOR_METRIC_PEAK_BYTES, .is_judged = TRUE,
    .why_missing = NO_LEVEL },
  { N_("Peak Resident Size"),
    N_("The most physical memory that all processes were seen to hold together. Pages that they "
       "share count in each."),
    1, CALOR_UNIT_BYTES, .of_run = peak_resident, .is_judged = TRUE, .why_missing = NO_LEVEL,
    .jitter = RESIDENT_JITTER },
  { 0 },
};

const CalorRule calor_memory_rules[] = {
  CALOR_SUM_RULE(1, ALLOCATED_BYTES, FUNCTION),
  CALOR_SUM_RULE(2, FREED_BYTES, FUNCTION, .is_neutral = TRUE),
  CALOR_SUM_RULE(2, KEPT_BYTES, FUNCTION, .advise = advise_on_unfreed),
  CALOR_SUM_RULE(2, ESTIMATED_BYTES, FUNCTION),
  CALOR_SUM_RULE(1, ALLOCATIONS, FUNCTION, .advise = advise_on_churn),
  CALOR_SUM_RULE(2, DEALLOCATIONS, FUNCTION, .is_neutral = TRUE),
  CALOR_SUM_RULE(2, KEPT_BLOCKS, FUNCTION),
  CALOR_SUM_RULE(1, MAPPED_BYTES, FUNCTION),
  { 0 },
};
