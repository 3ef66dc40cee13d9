/* The inside of a timeline. */
#pragma once

#include "timeline-bins.h"
#include "timeline-events.h"
#include "timeline-messages.h"

struct CalorTimeline {
  CalorProfile *profile;
  GArray *tracks;
  /* Those of the tracks, then those of processes with several threads, then that of all. */
  GArray *curves;
  GPtrArray *bins;   /* CalorTimelineBins or NULL for each of those: more of its samples */
  CalorCurve serial; /* with regions only */
  GPtrArray *io;     /* CalorSteps for each of those; NULL unless I/O was traced */
  GPtrArray *lit_io; /* likewise; NULL with no highlight */
  GArray *named_curves;
  CalorTimelineEvents *events;
  CalorTimelineMessages messages;
  gboolean has_mpi;
  guint64 resolution_ns;
};

static inline CalorCurve *calor_track_curve(const CalorTimeline *timeline, guint track)
{
  return &g_array_index(timeline->curves, CalorCurve, MIN(track, timeline->curves->len - 1));
}

static inline CalorTimelineBins *calor_track_bins(const CalorTimeline *timeline, guint track)
{
  return timeline->bins->pdata[MIN(track, timeline->bins->len - 1)];
}
