/* The waits, calls, segments, tasks and frames of a timeline, one by one. */
#pragma once

#include "sieve.h"
#include "timeline.h"

typedef struct CalorTimelineEvents CalorTimelineEvents;

/* It sets the rows of tasks that each track has. */
CalorTimelineEvents *calor_timeline_events_new(const CalorSieve *sieve, const CalorRunData *run,
                                               const guint32 *track_of_thread, CalorTrack *tracks);
void calor_timeline_events_free(CalorTimelineEvents *events);

typedef enum {
  CALOR_LANE_WAITS,
  CALOR_LANE_MPI_CALLS,
  CALOR_LANE_SEGMENTS, /* the outermost ones of all tracks, as track 0 */
  CALOR_LANE_IO_CALLS,
  CALOR_LANE_FRAMES, /* by row, and not by track */
  CALOR_LANE_TASKS,  /* the outermost ones; each depth is one kind further */
} CalorLane;

GPtrArray *calor_timeline_events_list(const CalorTimelineEvents *events);

/* CalorFrameRow */
const GArray *calor_timeline_events_frame_rows(const CalorTimelineEvents *events);

const CalorInterval *calor_timeline_events_find(const CalorTimelineEvents *events, CalorLane kind,
                                                guint track, CalorTimeSpan span);
const CalorInterval *const *calor_timeline_events_transitions(const CalorTimelineEvents *events,
                                                              CalorTimeSpan span, guint *count);
