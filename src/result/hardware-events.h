/* The events that sampling and counting the kernel's events stores: cycles, cache misses, page
 * faults. Their names are part of the format. A sample of cpu-clock or task-clock that stands for
 * CPU time is an ordinary `sample`. */
#pragma once

#include "stream-types.h"

/* The type of the object of both kinds. It has no stack and no parent, and is named for the event
 * as the user or the imported file named it. Objects of one name are one event. */
#define CALOR_OBJECT_TYPE_EVENT "event"

/* The object's counter overflowed, or was read, at this moment, in this thread and stack. */
extern const CalorEventKind calor_event_event_sample;
enum {
  CALOR_EVENT_SAMPLE_COUNT, /* the events that the sample stands for, not scaled for multiplexing */
  CALOR_N_EVENT_SAMPLE_VALUES,
};

/* What the object's counter counted within the duration, sampled or not. Totals of one object add
 * up; the thread is 0 and the CPU unknown where one covers several. A counter that shared the
 * hardware ran for less time than it was enabled, and its counts are to be scaled by that ratio.
 * Both times are 0 when they are not known. An object need not have a total. */
extern const CalorEventKind calor_event_event_total;
enum {
  CALOR_EVENT_TOTAL_COUNT, /* not scaled */
  CALOR_EVENT_TOTAL_TIME_ENABLED,
  CALOR_EVENT_TOTAL_TIME_RUNNING,
  CALOR_N_EVENT_TOTAL_VALUES,
};
