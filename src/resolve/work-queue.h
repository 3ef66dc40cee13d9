/* Gives tasks their turns on a few background threads, never two turns of one task at once. */
#pragma once

#include <glib.h>

#define CALOR_NEVER_US G_MAXINT64

typedef struct CalorWorkQueue CalorWorkQueue;

/* Embedded in the caller's own record, and zeroed at first. Its fields belong to the queue. */
typedef struct {
  GSequenceIter *place;
  gint64 due_us;
  gboolean is_running, is_wanted_again;
} CalorTask;

/* Returns when the task wants its next turn, in monotonic time, or CALOR_NEVER_US. */
typedef gint64 (*CalorTaskFunc)(CalorTask *task, gpointer data);

CalorWorkQueue *calor_work_queue_new(CalorTaskFunc run, gpointer data);
/* Waits for the turns that have begun, and gives no more. */
void calor_work_queue_stop(CalorWorkQueue *queue);
void calor_work_queue_free(CalorWorkQueue *queue);

/* The task gets a turn that begins after this call. */
void calor_work_queue_wake(CalorWorkQueue *queue, CalorTask *task);

/* From now on every task is due at once, and runs at the caller's priority. */
void calor_work_queue_hurry(CalorWorkQueue *queue);
gboolean calor_work_queue_is_hurried(CalorWorkQueue *queue);
/* Whether the calling task should end its turn, to let a faster thread take over. */
gboolean calor_work_queue_should_yield(CalorWorkQueue *queue);
/* After calor_work_queue_hurry(), waits until no task wants a turn. FALSE if the deadline passed.
 */
gboolean calor_work_queue_drain(CalorWorkQueue *queue, gint64 deadline_us);

guint64 calor_work_queue_cpu_time_ns(CalorWorkQueue *queue);
