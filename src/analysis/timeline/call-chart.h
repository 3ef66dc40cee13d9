/* The calls of each thread over time, as its samples tell: a function stays open for as long as
 * consecutive samples have it on their stacks. */
#pragma once

#include "filter.h"

typedef struct {
  CalorTimeSpan span;
  double cpu_time_s; /* of its samples */
  guint32 function;  /* 0 for the frames that were left out between a caller and a leaf */
  guint32 thread;    /* a group of CALOR_BY_THREAD */
} CalorChartCall;

typedef struct {
  /* Thread by thread, and each before those within it. Two of one thread are nested or apart. */
  GArray *calls;
  GArray *spans; /* CalorTimeSpan, rising and apart: the times that the filter lets through */
  /* Where stacks were too deep, the number of their outer frames that are kept; else 0. */
  guint n_kept_levels;
} CalorCallChart;

/* It has a million calls or a few for each sample, at most, and at most 200 levels. */
CalorCallChart *calor_call_chart_new(CalorProfile *profile, const CalorFilter *filter, guint result,
                                     guint run);
void calor_call_chart_free(CalorCallChart *chart);
