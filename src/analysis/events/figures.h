/* Applies the formulas of a result's processor to the counts of its events. */
#pragma once

#include "column.h"
#include "cpus/formula.h"
#include "cpus/processor.h"

G_STATIC_ASSERT(CALOR_METRIC_CPI + CALOR_FIGURE_FLOPS == CALOR_METRIC_FLOPS);

static inline gboolean calor_is_figure(CalorMetric metric)
{
  return metric >= CALOR_METRIC_CPI && metric < CALOR_METRIC_CPI + CALOR_N_FIGURES;
}

/* A ratio that rests on fewer samples than the first is missing, and below the second an estimate.
 */
enum {
  CALOR_LEAST_RATIO_SAMPLES = 10,
  CALOR_ENOUGH_RATIO_SAMPLES = 100,
};

/* The last step of loading events. */
void calor_bind_figures(CalorProfile *profile);

/* The table that a result's figures come from. */
const CalorProcessor *calor_result_processor(const CalorProfile *profile, guint result);
/* Whether the result has the events for a figure; with `by_row`, samples of them. */
gboolean calor_result_has_figure(const CalorProfile *profile, guint result, CalorMetric metric,
                                 gboolean by_row);
/* For one that it has not, a clause; NULL where its processor has no such figure. */
const char *calor_figure_why_missing(const CalorProfile *profile, guint result, CalorMetric metric);

CalorCell calor_figure_cell(const CalorSums *sums);
double calor_figure_derive(const CalorSums *sums);
