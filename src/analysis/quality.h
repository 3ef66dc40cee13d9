/* How well one result's CPU time was seen. Times are sums over its runs. */
#pragma once

#include "sieve.h"

typedef struct {
  double cpu_s, sampled_s, cut_s;
  double kernel_s;    /* measured, and not sampled as the kernel was out of sight */
  double unsampled_s; /* not sampled for any other reason */
  /* Of the largest part of the cut stacks; NULL with none. */
  const char *cut_reason, *cut_module;
  /* The module of the user's that has the most time with no line; NULL with none. */
  const char *lineless_module;
  double lineless_s;
  gboolean has_some_lines; /* that module has */
  double generated_s;      /* in code that has no file and no name */
} CalorQuality;

CalorQuality calor_quality_measure(const CalorSieve *sieve, guint result);

/* Each returns a sentence, or NULL when there is nothing to say. */
char *calor_quality_advise_on_stacks(const CalorQuality *quality, const CalorManifest *manifest);
char *calor_quality_advise_on_unsampled(const CalorQuality *quality, const CalorManifest *manifest);
