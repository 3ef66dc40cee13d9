/* Gathers the edges of a timeline. Samples can be averaged over bins of time, thread by thread,
 * since the edges of ten million would take gigabytes. Every channel keeps its total. */
#pragma once

#include "timeline-curve.h"

typedef struct {
  CalorCurveEdge edge;
  guint32 track;
} CalorTrackEdge;

/* Appends the edge, and the one that takes its load back. */
void calor_edges_add(GArray *edges, CalorTrackEdge rising, guint64 end_ns);

typedef struct CalorTimelineBins CalorTimelineBins;

/* `edges` is of CalorTrackEdge, and outlives the bins. */
CalorTimelineBins *calor_timeline_bins_new(GArray *edges, guint n_tracks, guint64 width_ns);
/* As calor_edges_add(). Those of a track should come by time. */
void calor_timeline_bins_add(CalorTimelineBins *bins, CalorTrackEdge rising, guint64 end_ns);
/* Appends what is left, and frees the bins. */
void calor_timeline_bins_finish(CalorTimelineBins *bins);
