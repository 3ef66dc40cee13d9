#include "chunk-queue.h"

#include "chunk-file.h"
#include "clocks.h"
#include "quiet-thread.h"

#include <sys/resource.h>

/* The locks are POSIX's, since ThreadSanitizer cannot see GLib's. */
struct CalorChunkQueue {
  char *path;
  gsize max_waiting_size;
  pthread_t thread;
  gboolean has_thread;
  int niceness;      /* of the owner's thread */
  GByteArray *taken; /* belongs to whoever is writing; a failure leaves its records here */

  pthread_mutex_t lock; /* for what follows */
  pthread_cond_t has_changed;
  GByteArray *waiting;
  gboolean is_writing, is_closing;
  GError *error;
  CalorChunkTotals totals;
};

CalorChunkQueue *calor_chunk_queue_new(const char *path, gsize max_waiting_size)
{
  CalorChunkQueue *queue = g_new(CalorChunkQueue, 1);

  *queue = (CalorChunkQueue){ g_strdup(path),
                              max_waiting_size,
                              .taken = g_byte_array_new(),
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .has_changed = PTHREAD_COND_INITIALIZER,
                              .waiting = g_byte_array_new() };
  return queue;
}

void calor_chunk_queue_free(CalorChunkQueue *queue)
{
  pthread_mutex_lock(&queue->lock);
  queue->is_closing = TRUE;
  pthread_cond_broadcast(&queue->has_changed);
  pthread_mutex_unlock(&queue->lock);
  if (queue->has_thread)
    pthread_join(queue->thread, NULL);
  g_byte_array_unref(queue->taken);
  g_byte_array_unref(queue->waiting);
  g_clear_error(&queue->error);
  g_free(queue->path);
  g_free(queue);
}

static void move_records(GByteArray *to, GByteArray *from)
{
  g_byte_array_append(to, from->data, from->len);
  g_byte_array_set_size(from, 0);
}

/* The caller holds the lock, which is open while the chunk is made and written. */
static void write_waiting(CalorChunkQueue *queue)
{
  guint64 size = queue->totals.size;
  GError *error = NULL;

  move_records(queue->taken, queue->waiting);
  queue->is_writing = TRUE;
  pthread_cond_broadcast(&queue->has_changed);
  pthread_mutex_unlock(&queue->lock);

  calor_chunk_file_append(queue->path, queue->taken, &size, &error);

  pthread_mutex_lock(&queue->lock);
  g_clear_error(&queue->error);
  queue->error = error;
  queue->totals.size = size;
  queue->is_writing = FALSE;
  pthread_cond_broadcast(&queue->has_changed);
}

static void *write_chunks(void *data)
{
  CalorChunkQueue *queue = data;

  pthread_setname_np(pthread_self(), "write");
  /* A collector's raised priority is not inherited, and without it this thread would wait for
   * seconds among a thousand busy ones. */
  setpriority(PRIO_PROCESS, 0, queue->niceness);
  pthread_mutex_lock(&queue->lock);
  while (queue->waiting->len > 0 || !queue->is_closing) {
    if (queue->waiting->len == 0) {
      pthread_cond_wait(&queue->has_changed, &queue->lock);
      continue;
    }
    write_waiting(queue);
    queue->totals.cpu_time_ns = calor_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  }
  pthread_mutex_unlock(&queue->lock);
  return NULL;
}

void calor_chunk_queue_send(CalorChunkQueue *queue, GByteArray *records)
{
  if (!queue->has_thread) {
    queue->niceness = getpriority(PRIO_PROCESS, 0);
    queue->has_thread = calor_quiet_thread_start(&queue->thread, write_chunks, queue);
  }
  if (!queue->has_thread) {
    calor_chunk_queue_write(queue, records, NULL);
    return;
  }

  pthread_mutex_lock(&queue->lock);
  while (queue->waiting->len >= queue->max_waiting_size)
    pthread_cond_wait(&queue->has_changed, &queue->lock);
  move_records(queue->waiting, records);
  g_clear_error(&queue->error);
  pthread_mutex_unlock(&queue->lock);
  pthread_cond_broadcast(&queue->has_changed);
}

gboolean calor_chunk_queue_write(CalorChunkQueue *queue, GByteArray *records, GError **error)
{
  pthread_mutex_lock(&queue->lock);
  while (queue->is_writing)
    pthread_cond_wait(&queue->has_changed, &queue->lock);
  move_records(queue->waiting, records);
  write_waiting(queue);
  pthread_mutex_unlock(&queue->lock);
  return calor_chunk_queue_check(queue, error);
}

gboolean calor_chunk_queue_check(CalorChunkQueue *queue, GError **error)
{
  pthread_mutex_lock(&queue->lock);
  gboolean has_failed = queue->error != NULL;
  if (has_failed)
    g_propagate_error(error, g_error_copy(queue->error));
  pthread_mutex_unlock(&queue->lock);
  return !has_failed;
}

CalorChunkTotals calor_chunk_queue_totals(CalorChunkQueue *queue)
{
  pthread_mutex_lock(&queue->lock);
  CalorChunkTotals totals = queue->totals;
  pthread_mutex_unlock(&queue->lock);
  return totals;
}
