#include "parallel.h"

typedef struct {
  void (*function)(guint index, gpointer data);
  gpointer data;
  int count, next;
} Work;

static void take_turns(gpointer unused, gpointer data)
{
  Work *work = data;
  for (int index; (index = g_atomic_int_add(&work->next, 1)) < work->count;)
    work->function(index, work->data);
}

void calor_run_in_parallel(guint count, void (*function)(guint index, gpointer data), gpointer data)
{
  Work work = { function, data, (int)count };
  guint n_threads = count > 1 ? MIN(count, g_get_num_processors()) : 1;
  GThreadPool *pool =
      n_threads > 1 ? g_thread_pool_new(take_turns, &work, (int)n_threads - 1, FALSE, NULL) : NULL;
  for (guint i = 1; i < n_threads; i++)
    g_thread_pool_push(pool, &work, NULL);
  take_turns(NULL, &work);
  if (pool != NULL)
    g_thread_pool_free(pool, TRUE, TRUE);
}
