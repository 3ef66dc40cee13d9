/* Gives a run its series of tasks, frames, I/O and memory, and its result their families. */
#pragma once

#include "event.h"
#include "resource-events.h"
#include "task-events.h"

/* Of the heap's peaks, the series has the last of each process. */
void calor_add_resource_series(CalorProfile *profile, CalorRunData *run);

/* Once objects are matched. The series of frames has each in one piece, and one more value. */
void calor_join_frames(CalorProfile *profile, CalorRunData *run);
enum {
  CALOR_FRAME_VALUE_IS_SLOW = CALOR_N_FRAME_VALUES
};

/* Of a sum, their mean. */
static inline double calor_frame_length_ns(const CalorRunEvent *frame)
{
  return frame->amount_ns / MAX(calor_event_amount(frame, CALOR_FRAME_VALUE_COUNT), 1);
}

static inline guint32 calor_event_process(const CalorRunData *run, guint32 thread)
{
  return g_array_index(run->stream->threads, CalorThreadInfo, thread).process;
}

static inline gint64 *calor_table_values(const CalorEventTable *table, guint column)
{
  return (gint64 *)((GArray *)table->values->pdata[column])->data;
}
