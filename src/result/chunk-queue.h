/* Compresses records and appends them to a file of chunks, in order, on a thread of its own. So
 * neither that work nor a slow disk holds up the one thread that owns the queue. */
#pragma once

#include <glib.h>

typedef struct CalorChunkQueue CalorChunkQueue;

/* The first chunk starts the file anew. The queue holds up to about twice `max_waiting_size`. */
CalorChunkQueue *calor_chunk_queue_new(const char *path, gsize max_waiting_size);
/* Waits for what was sent. */
void calor_chunk_queue_free(CalorChunkQueue *queue);

/* Takes the records out of the array, and waits only while the queue is full. Records that could
 * not be written are tried again with these, so the file never has a gap. */
void calor_chunk_queue_send(CalorChunkQueue *queue, GByteArray *records);
/* Likewise, and returns when all are in the file. It starts no thread. */
gboolean calor_chunk_queue_write(CalorChunkQueue *queue, GByteArray *records, GError **error);
/* Fails when the latest records are known not to have reached the file. It does not wait. */
gboolean calor_chunk_queue_check(CalorChunkQueue *queue, GError **error);

typedef struct {
  guint64 size;        /* of the file */
  guint64 cpu_time_ns; /* of the queue's thread */
} CalorChunkTotals;

CalorChunkTotals calor_chunk_queue_totals(CalorChunkQueue *queue);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorChunkQueue, calor_chunk_queue_free)
