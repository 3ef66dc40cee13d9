/* The waits and segments of a timeline, one by one. */
#pragma once

#include "sieve.h"
#include "timeline.h"

typedef struct CalorTimelineEvents CalorTimelineEvents;

CalorTimelineEvents *calor_timeline_events_new(const CalorSieve *sieve, const CalorRunData *run,
                                               const guint32 *track_of_thread, guint n_tracks);
void calor_timeline_events_free(CalorTimelineEvents *events);

/* With CALOR_ALL_TRACKS, of the outermost segments. */
const CalorInterval *calor_timeline_events_find(const CalorTimelineEvents *events, guint track,
                                                CalorTimeSpan span);
const CalorInterval *const *calor_timeline_events_transitions(const CalorTimelineEvents *events,
                                                              CalorTimeSpan span, guint *count);
