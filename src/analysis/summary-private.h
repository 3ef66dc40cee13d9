/* The steps that make a summary; each has a file of its own. */
#pragma once

#include "quality.h"
#include "summary.h"

#define CALOR_LABEL_ELAPSED "Elapsed Time"

typedef struct {
  CalorSummary *summary;
  CalorProfile *profile;
  const CalorFilter *filter;
  const CalorSieve *sieve;
  const CalorQuality *qualities; /* per result */
} CalorSummaryContext;

void calor_summary_add_items(const CalorSummaryContext *context);
void calor_summary_add_facts(const CalorSummaryContext *context);
void calor_summary_add_finding(const CalorSummaryContext *context);

/* NULL when there is none with this label, in any letter case. */
const CalorSummaryItem *calor_summary_item(const CalorSummary *summary, const char *label);
