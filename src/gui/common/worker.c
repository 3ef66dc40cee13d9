#include "worker.h"

/* The request that a thread has. It outlives its worker when that is freed first. */
typedef struct {
  CalorWorker *worker; /* NULL once the worker is gone */
  const CalorWorkerClass *class;
  gpointer input;
  GCancellable *cancellable;
} Request;

struct CalorWorker {
  const CalorWorkerClass *class;
  gpointer owner;
  Request *running, *waiting;
};

/* Of the UI thread, as all workers are. */
static guint n_first_at_work;
static GQueue last_in_turn; /* the workers whose request waits for those */
static guint release_id;

static void launch(CalorWorker *worker);

static gboolean release_last(gpointer unused)
{
  release_id = 0;
  while (n_first_at_work == 0 && !g_queue_is_empty(&last_in_turn))
    launch(g_queue_pop_head(&last_in_turn));
  return G_SOURCE_REMOVE;
}

/* Not at once, as the change that is being announced may yet start one that is first. */
static void release_last_soon(void)
{
  if (!release_id && !g_queue_is_empty(&last_in_turn))
    release_id = g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, release_last, NULL, NULL);
}

static void launch_in_turn(CalorWorker *worker)
{
  if (worker->class->turn != CALOR_TURN_LAST) {
    launch(worker);
    return;
  }
  g_queue_push_tail(&last_in_turn, worker);
  release_last_soon();
}

static void request_free(Request *request)
{
  if (request->input && request->class->free_input)
    request->class->free_input(request->input);
  g_object_unref(request->cancellable);
  g_free(request);
}

static void work(GTask *task, gpointer source, gpointer data, GCancellable *unused)
{
  Request *request = data;
  GError *error = NULL;
  gpointer output = request->class->work(request->input, request->cancellable, &error);

  if (error)
    g_task_return_error(task, error);
  else
    g_task_return_pointer(task, output, request->class->free_output);
}

static void on_work_ended(GObject *source, GAsyncResult *result, gpointer data)
{
  Request *request = data;
  CalorWorker *worker = request->worker;
  const CalorWorkerClass *class = request->class;
  gboolean is_wanted = !g_cancellable_is_cancelled(request->cancellable);
  g_autoptr(GError) error = NULL;
  gpointer output = g_task_propagate_pointer(G_TASK(result), &error);

  request_free(request);
  n_first_at_work -= class->turn == CALOR_TURN_FIRST;
  release_last_soon();
  if (worker) {
    worker->running = NULL;
    if (worker->waiting)
      launch_in_turn(worker);
  }
  /* Last, because the owner may start or free the worker in there. */
  if (worker && is_wanted)
    class->done(worker->owner, output, error);
  else if (output && class->free_output)
    class->free_output(output);
}

static void launch(CalorWorker *worker)
{
  worker->running = g_steal_pointer(&worker->waiting);
  n_first_at_work += worker->class->turn == CALOR_TURN_FIRST;

  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_work_ended, worker->running);
  g_task_set_task_data(task, worker->running, NULL);
  g_task_run_in_thread(task, work);
}

CalorWorker *calor_worker_new(const CalorWorkerClass *class, gpointer owner)
{
  CalorWorker *worker = g_new0(CalorWorker, 1);

  worker->class = class;
  worker->owner = owner;
  return worker;
}

void calor_worker_free(CalorWorker *worker)
{
  if (!worker)
    return;
  calor_worker_cancel(worker);
  if (worker->running)
    worker->running->worker = NULL;
  g_free(worker);
}

void calor_worker_start(CalorWorker *worker, gpointer input)
{
  calor_worker_cancel(worker);
  worker->waiting = g_new(Request, 1);
  *worker->waiting = (Request){ worker, worker->class, input, g_cancellable_new() };
  if (!worker->running)
    launch_in_turn(worker);
}

void calor_worker_cancel(CalorWorker *worker)
{
  g_queue_remove(&last_in_turn, worker);
  g_clear_pointer(&worker->waiting, request_free);
  if (worker->running)
    g_cancellable_cancel(worker->running->cancellable);
}

gboolean calor_worker_is_busy(const CalorWorker *worker)
{
  return worker->waiting
         || (worker->running && !g_cancellable_is_cancelled(worker->running->cancellable));
}
