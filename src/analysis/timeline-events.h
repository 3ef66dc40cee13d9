/* The waits, MPI calls and segments of a timeline, one by one. */
#pragma once

#include "sieve.h"
#include "timeline.h"

typedef struct CalorTimelineEvents CalorTimelineEvents;

CalorTimelineEvents *calor_timeline_events_new(const CalorSieve *sieve, const CalorRunData *run,
                                               const guint32 *track_of_thread, guint n_tracks);
void calor_timeline_events_free(CalorTimelineEvents *events);

typedef enum {
  CALOR_LANE_WAITS,
  CALOR_LANE_MPI_CALLS,
  CALOR_LANE_SEGMENTS, /* the outermost ones of all tracks, as track 0 */
} CalorLane;

const CalorInterval *calor_timeline_events_find(const CalorTimelineEvents *events, CalorLane kind,
                                                guint track, CalorTimeSpan span);
const CalorInterval *const *calor_timeline_events_transitions(const CalorTimelineEvents *events,
                                                              CalorTimeSpan span, guint *count);
