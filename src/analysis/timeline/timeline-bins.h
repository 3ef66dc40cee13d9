/* The samples of one curve, averaged over bins of time, since the edges of ten million would take
 * gigabytes. Every channel keeps its total. */
#pragma once

#include "profile.h"
#include "timeline-curve.h"

typedef struct CalorTimelineBins CalorTimelineBins;

/* Bins start at the multiples of their width, and are cut to the span. g_free() frees them. */
CalorTimelineBins *calor_timeline_bins_new(CalorTimeSpan span, guint64 width_ns);
/* What lies outside their span goes to the nearest bin. */
void calor_timeline_bins_add(CalorTimelineBins *bins, CalorTimeSpan span, float n_cpus,
                             guint32 sample_channels, guint32 function);
/* The part has the same width, and lies within their span. */
void calor_timeline_bins_absorb(CalorTimelineBins *bins, const CalorTimelineBins *part);

/* Adds the mean load within a span to that of each channel. */
void calor_timeline_bins_read(const CalorTimelineBins *bins, CalorTimeSpan span,
                              float n_cpus[CALOR_N_CHANNELS]);
/* Appends the leading function of each bin in a span, or of `most` evenly spaced ones, as guint32.
 */
void calor_timeline_bins_list_functions(const CalorTimelineBins *bins, CalorTimeSpan span,
                                        guint most, GArray *functions);
