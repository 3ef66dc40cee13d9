#include "work-queue.h"

#include "clocks.h"
#include "quiet-thread.h"

#include <sched.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  MAX_THREADS = 4,
  /* An ordinary user cannot raise a thread's priority again, and the step that a thread is in when
   * the target exits has to end soon even on a busy machine. This leaves it a quarter of a CPU. */
  BACKGROUND_NICENESS = 5,
};

struct CalorWorkQueue {
  CalorTaskFunc run;
  gpointer data;
  GMutex lock;
  GCond has_work, is_idle;
  GSequence *tasks; /* by the time that they are due */
  GArray *threads;  /* pthread_t */
  guint n_threads;  /* of the present priority */
  guint n_running;
  atomic_bool is_hurried, is_closing;
  guint64 cpu_time_ns;
};

static _Thread_local gboolean is_background_thread;

CalorWorkQueue *calor_work_queue_new(CalorTaskFunc run, gpointer data)
{
  CalorWorkQueue *queue = g_new0(CalorWorkQueue, 1);

  queue->run = run;
  queue->data = data;
  queue->tasks = g_sequence_new(NULL);
  queue->threads = g_array_new(FALSE, FALSE, sizeof(pthread_t));
  g_mutex_init(&queue->lock);
  g_cond_init(&queue->has_work);
  g_cond_init(&queue->is_idle);
  return queue;
}

void calor_work_queue_stop(CalorWorkQueue *queue)
{
  g_mutex_lock(&queue->lock);
  queue->is_closing = TRUE;
  g_cond_broadcast(&queue->has_work);
  g_mutex_unlock(&queue->lock);

  for (guint i = 0; i < queue->threads->len; i++)
    pthread_join(g_array_index(queue->threads, pthread_t, i), NULL);
  g_array_set_size(queue->threads, 0);
}

void calor_work_queue_free(CalorWorkQueue *queue)
{
  calor_work_queue_stop(queue);
  g_array_unref(queue->threads);
  g_sequence_free(queue->tasks);
  g_cond_clear(&queue->is_idle);
  g_cond_clear(&queue->has_work);
  g_mutex_clear(&queue->lock);
  g_free(queue);
}

gboolean calor_work_queue_is_hurried(CalorWorkQueue *queue)
{
  return queue->is_hurried;
}

gboolean calor_work_queue_should_yield(CalorWorkQueue *queue)
{
  return queue->is_closing || (queue->is_hurried && is_background_thread);
}

static int compare_due_times(gconstpointer first, gconstpointer second, gpointer unused)
{
  const CalorTask *a = first, *b = second;

  return (a->due_us > b->due_us) - (a->due_us < b->due_us);
}

static void enqueue(CalorWorkQueue *queue, CalorTask *task, gint64 due_us)
{
  if (task->place && task->due_us <= due_us)
    return;
  if (task->place)
    g_sequence_remove(task->place);
  task->due_us = due_us;
  task->place = g_sequence_insert_sorted(queue->tasks, task, compare_due_times, NULL);
  g_cond_broadcast(&queue->has_work);
}

static void take_turn(CalorWorkQueue *queue, CalorTask *task)
{
  g_sequence_remove(g_steal_pointer(&task->place));
  task->is_running = TRUE;
  queue->n_running++;
  g_mutex_unlock(&queue->lock);

  guint64 start_ns = calor_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  gint64 due_us = queue->run(task, queue->data);
  guint64 spent_ns = calor_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;

  g_mutex_lock(&queue->lock);
  queue->cpu_time_ns += spent_ns;
  queue->n_running--;
  if (task->is_wanted_again)
    due_us = MIN(due_us, g_get_monotonic_time());
  task->is_running = task->is_wanted_again = FALSE;
  if (due_us != CALOR_NEVER_US)
    enqueue(queue, task, due_us);
  g_cond_broadcast(&queue->is_idle);
}

static gpointer work(gpointer data)
{
  CalorWorkQueue *queue = data;

  pthread_setname_np(pthread_self(), "symbols");
  g_mutex_lock(&queue->lock);
  while (!calor_work_queue_should_yield(queue)) {
    CalorTask *task = g_sequence_is_empty(queue->tasks)
                          ? NULL
                          : g_sequence_get(g_sequence_get_begin_iter(queue->tasks));

    if (task && (queue->is_hurried || task->due_us <= g_get_monotonic_time()))
      take_turn(queue, task);
    else if (task)
      g_cond_wait_until(&queue->has_work, &queue->lock, task->due_us);
    else
      g_cond_wait(&queue->has_work, &queue->lock);
  }
  g_mutex_unlock(&queue->lock);
  return NULL;
}

/* A batch thread does not take the CPU from the target when it wakes. */
static gpointer work_in_background(gpointer queue)
{
  id_t thread = (id_t)syscall(SYS_gettid);

  is_background_thread = TRUE;
  if (sched_getscheduler(0) != SCHED_IDLE)
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){ 0 });
  setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + BACKGROUND_NICENESS);
  return work(queue);
}

static void add_threads(CalorWorkQueue *queue)
{
  guint n_tasks = queue->n_running + (guint)g_sequence_get_length(queue->tasks);

  while (queue->n_threads < MIN(n_tasks, MAX_THREADS) && !queue->is_closing) {
    pthread_t thread;
    if (!calor_quiet_thread_start(&thread, queue->is_hurried ? work : work_in_background, queue))
      return;
    g_array_append_val(queue->threads, thread);
    queue->n_threads++;
  }
}

void calor_work_queue_wake(CalorWorkQueue *queue, CalorTask *task)
{
  g_mutex_lock(&queue->lock);
  if (task->is_running)
    task->is_wanted_again = TRUE;
  else
    enqueue(queue, task, g_get_monotonic_time());
  add_threads(queue);
  g_mutex_unlock(&queue->lock);
}

void calor_work_queue_hurry(CalorWorkQueue *queue)
{
  g_mutex_lock(&queue->lock);
  if (!queue->is_hurried)
    queue->n_threads = 0;
  queue->is_hurried = TRUE;
  g_cond_broadcast(&queue->has_work);
  add_threads(queue);
  g_mutex_unlock(&queue->lock);
}

static gboolean has_work(const CalorWorkQueue *queue)
{
  return queue->n_running > 0 || !g_sequence_is_empty(queue->tasks);
}

gboolean calor_work_queue_drain(CalorWorkQueue *queue, gint64 deadline_us)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);

  while (has_work(queue)) {
    /* No thread could be started, as under a limit on processes. */
    if (queue->n_threads == 0 && !g_sequence_is_empty(queue->tasks))
      take_turn(queue, g_sequence_get(g_sequence_get_begin_iter(queue->tasks)));
    else if (deadline_us == CALOR_NEVER_US)
      g_cond_wait(&queue->is_idle, &queue->lock);
    else if (!g_cond_wait_until(&queue->is_idle, &queue->lock, deadline_us))
      break;
  }
  return !has_work(queue);
}

guint64 calor_work_queue_cpu_time_ns(CalorWorkQueue *queue)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&queue->lock);

  return queue->cpu_time_ns;
}
