#include "read-ahead.h"

#define MAX_THREADS 8
#define N_AHEAD (2 * MAX_THREADS)

struct CalorReadAhead {
  const char *const *paths;
  CalorReadBudget *budget;
  guint n_paths, n_asked, n_taken;
  GThreadPool *pool;
  /* Stream i comes through queue i modulo N_AHEAD; the reader itself stands for none. */
  GAsyncQueue *queues[N_AHEAD];
};

static void read_one(gpointer data, gpointer user_data)
{
  CalorReadAhead *reader = user_data;
  const char *const *path = data;
  CalorStream *stream =
      *path != NULL ? calor_stream_read_within(*path, reader->budget, NULL) : NULL;
  g_async_queue_push(reader->queues[(path - reader->paths) % N_AHEAD],
                     stream != NULL ? (gpointer)stream : reader);
}

CalorReadAhead *calor_read_ahead_new(const char *const *paths, guint n_paths,
                                     CalorReadBudget *budget)
{
  CalorReadAhead *reader = g_new(CalorReadAhead, 1);
  *reader = (CalorReadAhead){ paths, budget, n_paths };
  reader->pool = g_thread_pool_new(read_one, reader, (int)MIN(g_get_num_processors(), MAX_THREADS),
                                   TRUE, NULL);
  for (guint i = 0; i < N_AHEAD; i++)
    reader->queues[i] = g_async_queue_new();
  return reader;
}

CalorStream *calor_read_ahead_next(CalorReadAhead *reader)
{
  while (reader->n_asked < MIN(reader->n_paths, reader->n_taken + N_AHEAD)) {
    gpointer path = (gpointer)&reader->paths[reader->n_asked++];
    /* A user at the limit of processes gets no thread, and would wait forever. */
    if (g_thread_pool_get_num_threads(reader->pool) > 0)
      g_thread_pool_push(reader->pool, path, NULL);
    else
      read_one(path, reader);
  }
  gpointer stream = g_async_queue_pop(reader->queues[reader->n_taken++ % N_AHEAD]);
  return stream != reader ? stream : NULL;
}

void calor_read_ahead_free(CalorReadAhead *reader)
{
  g_thread_pool_free(reader->pool, FALSE, TRUE);
  for (guint i = 0; i < N_AHEAD; i++)
    g_async_queue_unref(reader->queues[i]);
  g_free(reader);
}
