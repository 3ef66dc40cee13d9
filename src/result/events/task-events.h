/* The events that a program reports of itself, through the ITT API or calor.h. Their names are part
 * of the format. Logged events, sums and pieces are as in thread-events.h. */
#pragma once

#include "thread-events.h"

/* A value that any kind may have, after those that it always has: the innermost CALOR_OBJECT_TASK
 * that its thread was in, or 0. */
#define CALOR_COLUMN_TASK "task"

/* The same kind with that value added, for writing. It lives for ever. For one thread at a time. */
const CalorEventKind *calor_event_kind_with_task(const CalorEventKind *kind);

/* The thread was in the object, a CALOR_OBJECT_TASK; the events of ITT are stored so too. The leaf
 * of the stack is the call that began it. A marker has no duration.
 *
 * There is an object for each path of tasks. Its parents are the distinct tasks around it, and then
 * the outermost one's domain, so it is recursive if one of them has its name. An object with no
 * name is called after the leaf of its stack. */
extern const CalorEventKind calor_event_task;
enum {
  CALOR_TASK_TIME, /* with the tasks within it */
  CALOR_TASK_COUNT,
  CALOR_TASK_STATE, /* CalorWaitState */
  CALOR_TASK_DEPTH, /* the number of tasks around it on its thread, up to 63 */
  CALOR_N_TASK_VALUES,
};

/* A frame of the object, a CALOR_OBJECT_DOMAIN. It holds for all threads of the process. The thread
 * and the stack are those that began it. The frames of a sum are about equally long. */
extern const CalorEventKind calor_event_frame;
enum {
  CALOR_FRAME_VALUE_TIME,
  CALOR_FRAME_VALUE_COUNT,
  CALOR_FRAME_VALUE_STATE, /* CalorWaitState */
  CALOR_N_FRAME_VALUES,
};

/* The object, a CALOR_OBJECT_COUNTER, has its one value, a double, from this moment on. */
extern const CalorEventKind calor_event_counter;
