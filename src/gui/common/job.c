#include "job.h"

/* The request that a worker has. It outlives its job when that is freed first. */
typedef struct {
  CalorJob *job; /* NULL once the job is gone */
  const CalorJobClass *class;
  gpointer input;
  GCancellable *cancellable;
} Request;

struct CalorJob {
  const CalorJobClass *class;
  gpointer owner;
  Request *running, *waiting;
};

static void launch(CalorJob *job);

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
  CalorJob *job = request->job;
  const CalorJobClass *class = request->class;
  gboolean is_wanted = !g_cancellable_is_cancelled(request->cancellable);
  g_autoptr(GError) error = NULL;
  gpointer output = g_task_propagate_pointer(G_TASK(result), &error);

  request_free(request);
  if (job) {
    job->running = NULL;
    if (job->waiting)
      launch(job);
  }
  /* Last, because the owner may start or free the job in there. */
  if (job && is_wanted)
    class->done(job->owner, output, error);
  else if (output && class->free_output)
    class->free_output(output);
}

static void launch(CalorJob *job)
{
  job->running = g_steal_pointer(&job->waiting);

  g_autoptr(GTask) task = g_task_new(NULL, NULL, on_work_ended, job->running);
  g_task_set_task_data(task, job->running, NULL);
  g_task_run_in_thread(task, work);
}

CalorJob *calor_job_new(const CalorJobClass *class, gpointer owner)
{
  CalorJob *job = g_new0(CalorJob, 1);

  job->class = class;
  job->owner = owner;
  return job;
}

void calor_job_free(CalorJob *job)
{
  if (!job)
    return;
  calor_job_cancel(job);
  if (job->running)
    job->running->job = NULL;
  g_free(job);
}

void calor_job_start(CalorJob *job, gpointer input)
{
  calor_job_cancel(job);
  job->waiting = g_new(Request, 1);
  *job->waiting = (Request){ job, job->class, input, g_cancellable_new() };
  if (!job->running)
    launch(job);
}

void calor_job_cancel(CalorJob *job)
{
  g_clear_pointer(&job->waiting, request_free);
  if (job->running)
    g_cancellable_cancel(job->running->cancellable);
}

gboolean calor_job_is_busy(const CalorJob *job)
{
  return job->waiting || (job->running && !g_cancellable_is_cancelled(job->running->cancellable));
}
