#include "task-faults.h"

static const struct {
  const char *what, *consequence;
} faults[CALOR_N_TASK_FAULTS] = {
  [CALOR_TASK_FAULT_UNBEGUN] = { "a task was ended on a thread that had not begun one in that "
                                 "domain",
                                 "such ends were ignored; end a task where it began, or make it "
                                 "an overlapped task" },
  [CALOR_TASK_FAULT_UNENDED] = { "a task was not ended",
                                 "it counts until its thread or the task around it ended; end it "
                                 "on every path" },
  [CALOR_TASK_FAULT_TOO_DEEP] = { "a task began within 262,144 others, or with no memory left",
                                  "such tasks are missing; look for one that is never ended" },
  [CALOR_TASK_FAULT_UNMATCHED_END] = { "a frame, event or overlapped task was ended that had not "
                                       "begun",
                                       "such ends were ignored; give them the domain and the id of "
                                       "their beginning" },
  [CALOR_TASK_FAULT_REPEATED_BEGIN] = { "a frame or overlapped task began again before its end",
                                        "it counts once, from its first beginning; end it, or give "
                                        "each an id of its own" },
  [CALOR_TASK_FAULT_TOO_MANY] = { "a frame or overlapped task began while more than 50,000 were "
                                  "open",
                                  "those are missing; look for ones that are never ended" },
  [CALOR_TASK_FAULT_NO_HANDLE] = { "a counter or event was given no handle, no value or an "
                                   "unknown type",
                                   "such calls were ignored" },
  [CALOR_TASK_FAULT_BAD_TIME] = { "a timestamp lay outside the life of its process, or a frame "
                                  "ended before it began",
                                  "a submitted frame is then missing, and other calls count when "
                                  "they were made; use __itt_get_timestamp or a clock domain" },
  [CALOR_TASK_FAULT_UNKNOWN_THREAD] = { "a task or frame came from a thread that the agent does "
                                        "not know",
                                        "those are missing; start threads with pthread_create" },
  [CALOR_TASK_FAULT_HASTY_PAUSE] = { "the target paused faster than the collector could follow",
                                     "such pauses were ignored; pause at most 500,000 times a "
                                     "second" },
};

void calor_task_faults_warn(CalorRecorder *recorder, const CalorWireTasks *shared)
{
  for (int i = 0; i < CALOR_N_TASK_FAULTS; i++) {
    guint64 count = shared->n_faults[i];
    if (count > 0)
      calor_recorder_log(recorder, CALOR_LOG_WARNING, "%s (%" G_GUINT64_FORMAT " %s): %s",
                         faults[i].what, count, count == 1 ? "time" : "times",
                         faults[i].consequence);
  }
}
