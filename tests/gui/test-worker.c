#include "worker.h"

/* Inputs and outputs are numbers. A worker takes one token from `gate` before it answers. */
static GAsyncQueue *gate, *started;
static int n_inputs_freed, n_outputs_freed, n_cancelled;

enum {
  FAILING_INPUT = 99
};

typedef struct {
  CalorWorker *worker;
  GString *answers;
  gboolean frees_job;
} Owner;

static gpointer work(gpointer input, GCancellable *cancellable, GError **error)
{
  g_async_queue_push(started, input);
  g_async_queue_pop(gate);
  if (g_cancellable_is_cancelled(cancellable))
    g_atomic_int_inc(&n_cancelled);
  if (GPOINTER_TO_INT(input) != FAILING_INPUT)
    return input;
  g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, "failed");
  return NULL;
}

static void done(gpointer data, gpointer output, const GError *error)
{
  Owner *owner = data;

  g_string_append_printf(owner->answers, "%d%s;", GPOINTER_TO_INT(output),
                         error ? error->message : "");
  if (owner->frees_job)
    g_clear_pointer(&owner->worker, calor_worker_free);
}

static void free_input(gpointer input)
{
  n_inputs_freed++;
}

static void free_output(gpointer output)
{
  n_outputs_freed++;
}

static const CalorWorkerClass job_class = { work, done, free_input, free_output };

static void set_up(Owner *owner, gconstpointer unused)
{
  gate = g_async_queue_new();
  started = g_async_queue_new();
  n_inputs_freed = n_outputs_freed = n_cancelled = 0;
  *owner = (Owner){ calor_worker_new(&job_class, owner), g_string_new(NULL) };
}

static void tear_down(Owner *owner, gconstpointer unused)
{
  calor_worker_free(owner->worker);
  g_string_free(owner->answers, TRUE);
  g_async_queue_unref(gate);
  g_async_queue_unref(started);
}

static void finish(int n_workers, int n_inputs)
{
  for (int i = 0; i < n_workers; i++)
    g_async_queue_push(gate, &gate);
  while (n_inputs_freed < n_inputs)
    g_main_context_iteration(NULL, TRUE);
}

static void test_newest_wins(Owner *owner, gconstpointer unused)
{
  for (int i = 1; i <= 5; i++)
    calor_worker_start(owner->worker, GINT_TO_POINTER(i));
  g_assert_true(calor_worker_is_busy(owner->worker));
  finish(2, 5);

  g_assert_cmpstr(owner->answers->str, ==, "5;");
  g_assert_cmpint(g_async_queue_length(started), ==, 2);
  g_assert_cmpint(n_cancelled, ==, 1);
  g_assert_cmpint(n_outputs_freed, ==, 1);
  g_assert_false(calor_worker_is_busy(owner->worker));
}

static void test_error(Owner *owner, gconstpointer unused)
{
  calor_worker_start(owner->worker, GINT_TO_POINTER(FAILING_INPUT));
  finish(1, 1);
  g_assert_cmpstr(owner->answers->str, ==, "0failed;");
}

static void test_cancel(Owner *owner, gconstpointer unused)
{
  calor_worker_start(owner->worker, GINT_TO_POINTER(1));
  calor_worker_cancel(owner->worker);
  g_assert_false(calor_worker_is_busy(owner->worker));
  finish(1, 1);
  g_assert_cmpstr(owner->answers->str, ==, "");

  calor_worker_start(owner->worker, GINT_TO_POINTER(2));
  finish(1, 2);
  g_assert_cmpstr(owner->answers->str, ==, "2;");
}

static void test_free_while_working(Owner *owner, gconstpointer unused)
{
  calor_worker_start(owner->worker, GINT_TO_POINTER(1));
  calor_worker_start(owner->worker, GINT_TO_POINTER(2));
  g_clear_pointer(&owner->worker, calor_worker_free);
  finish(1, 2);
  g_assert_cmpstr(owner->answers->str, ==, "");
  g_assert_cmpint(n_outputs_freed, ==, 1);
}

static void test_free_when_done(Owner *owner, gconstpointer unused)
{
  owner->frees_job = TRUE;
  calor_worker_start(owner->worker, GINT_TO_POINTER(1));
  finish(1, 1);
  g_assert_cmpstr(owner->answers->str, ==, "1;");
  g_assert_null(owner->worker);
}

static void test_turns(Owner *owner, gconstpointer unused)
{
  static const CalorWorkerClass first_class = { work, done, free_input, free_output,
                                                CALOR_TURN_FIRST };
  static const CalorWorkerClass last_class = { work, done, free_input, free_output,
                                               CALOR_TURN_LAST };
  CalorWorker *first = calor_worker_new(&first_class, owner);
  CalorWorker *last = calor_worker_new(&last_class, owner);
  CalorWorker *freed = calor_worker_new(&last_class, owner);

  calor_worker_start(last, GINT_TO_POINTER(1));
  calor_worker_start(freed, GINT_TO_POINTER(2));
  calor_worker_start(first, GINT_TO_POINTER(3));
  while (g_main_context_iteration(NULL, FALSE))
    continue;
  calor_worker_free(freed);
  g_assert_true(calor_worker_is_busy(last));
  finish(2, 3);
  g_assert_cmpstr(owner->answers->str, ==, "3;1;");
  g_assert_cmpint(g_async_queue_length(started), ==, 2);
  calor_worker_free(first);
  calor_worker_free(last);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add("/worker/newest-wins", Owner, NULL, set_up, test_newest_wins, tear_down);
  g_test_add("/worker/error", Owner, NULL, set_up, test_error, tear_down);
  g_test_add("/worker/cancel", Owner, NULL, set_up, test_cancel, tear_down);
  g_test_add("/worker/free-while-working", Owner, NULL, set_up, test_free_while_working, tear_down);
  g_test_add("/worker/free-when-done", Owner, NULL, set_up, test_free_when_done, tear_down);
  g_test_add("/worker/turns", Owner, NULL, set_up, test_turns, tear_down);
  return g_test_run();
}
