/* The messages of a timeline. */
#pragma once

#include "sieve.h"
#include "timeline.h"

typedef struct {
  GArray *messages; /* CalorMessage, by start */
  GArray *ends_ns;  /* guint64: theirs, rising */
} CalorTimelineMessages;

CalorTimelineMessages calor_timeline_messages_new(const CalorSieve *sieve, const CalorRunData *run,
                                                  const guint32 *track_of_thread);
void calor_timeline_messages_clear(CalorTimelineMessages *all);

guint calor_timeline_messages_count(const CalorTimelineMessages *all, CalorTimeSpan span);
GArray *calor_timeline_messages_find(const CalorTimelineMessages *all, CalorTimeSpan span,
                                     guint most);
