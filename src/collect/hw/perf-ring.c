#include "perf-ring.h"

#include "clocks.h"
#include "prefetch.h"

/* A sample starts with its header, address and thread id; any other record ends with its time. */
enum {
  SAMPLE_TIME_OFFSET = 24,
  /* The last word of a record, and the sample after it up to the start of its stack. */
  EXPECTED_SIZE = 384,
};

/* Records are aligned to words, so no word wraps around. */
static const void *word_at(const CalorPerfRing *ring, guint64 position)
{
  return ring->data + (position & (ring->size - 1));
}

static void peek(CalorPerfRing *ring)
{
  const struct perf_event_header *header = word_at(ring, ring->tail);

  if (ring->tail == ring->head) {
    ring->next_time_ns = CALOR_NEVER;
    return;
  }
  gsize offset =
      header->type == PERF_RECORD_SAMPLE ? SAMPLE_TIME_OFFSET : header->size - sizeof(guint64);
  ring->next_time_ns = *(const guint64 *)word_at(ring, ring->tail + offset);
  calor_prefetch(word_at(ring, ring->tail + header->size - sizeof(guint64)), EXPECTED_SIZE);
}

void calor_perf_ring_release(CalorPerfRing *ring)
{
  g_clear_pointer(&ring->joined, g_free);
  __atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
}

static void deliver(CalorPerfRing *ring, CalorPerfRecordFunc func, gpointer user_data)
{
  const struct perf_event_header *header = word_at(ring, ring->tail);
  gsize size = header->size, before_end = ring->size - (ring->tail & (ring->size - 1));

  if (size <= before_end) {
    func(ring, header, ring->next_time_ns, user_data);
  } else {
    void *whole = g_malloc(size);
    memcpy(mempcpy(whole, header, before_end), ring->data, size - before_end);
    func(ring, whole, ring->next_time_ns, user_data);
    /* The kernel cannot reach the end again before a release. */
    ring->joined = whole;
  }
  ring->tail += size;
  if (!ring->is_held)
    calor_perf_ring_release(ring);
  peek(ring);
}

/* Restores the order of a heap of rings, earliest first, below one that has become later. */
static void sift_down(CalorPerfRing **heap, guint n_rings, guint index)
{
  for (guint child; (child = 2 * index + 1) < n_rings; index = child) {
    if (child + 1 < n_rings && heap[child + 1]->next_time_ns < heap[child]->next_time_ns)
      child++;
    if (heap[index]->next_time_ns <= heap[child]->next_time_ns)
      return;

    CalorPerfRing *later = heap[index];
    heap[index] = heap[child];
    heap[child] = later;
  }
}

void calor_perf_rings_merge(CalorPerfRing *rings, guint n_rings, guint64 until_ns,
                            CalorPerfRecordFunc func, gpointer user_data)
{
  g_autofree CalorPerfRing **heap = g_new(CalorPerfRing *, n_rings);
  guint n_filled = 0;

  for (guint i = 0; i < n_rings; i++) {
    rings[i].head = __atomic_load_n(&rings[i].control->data_head, __ATOMIC_ACQUIRE);
    peek(&rings[i]);
    if (rings[i].next_time_ns != CALOR_NEVER)
      heap[n_filled++] = &rings[i];
  }
  for (guint i = n_filled / 2; i-- > 0;)
    sift_down(heap, n_filled, i);

  while (n_filled > 0 && heap[0]->next_time_ns <= until_ns) {
    deliver(heap[0], func, user_data);
    sift_down(heap, n_filled, 0);
  }
}

gsize calor_perf_ring_room(const CalorPerfRing *ring)
{
  return ring->size - (__atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE) - ring->tail);
}
