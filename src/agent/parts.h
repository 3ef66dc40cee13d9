/* The parts of the agent that have a folder of their own, and how they follow the life of the
 * process. Each library links only the parts that its analyses need. */
#pragma once

typedef enum {
  CALOR_PART_START,      /* once, when tracing has started and the first thread is known */
  CALOR_PART_FORKED,     /* in a child that is profiled, likewise */
  CALOR_PART_THREAD_END, /* on that thread, while it still has its board */
  CALOR_PART_LEAVING,    /* before an exit, or an exec that may fail; perhaps in a signal handler */
} CalorPartMoment;

void calor_python_notify(CalorPartMoment moment);
void calor_tasks_notify(CalorPartMoment moment);
void calor_io_notify(CalorPartMoment moment);
void calor_memory_notify(CalorPartMoment moment);

void calor_parts_notify(CalorPartMoment moment);
