/* The reading end of one CPU's perf_event ring. Its records must carry a thread id and a time. */
#pragma once

#include <glib.h>
#include <linux/perf_event.h>

typedef struct {
  guint32 cpu;
  struct perf_event_mmap_page *control;
  const guint8 *data;
  gsize size; /* a power of two */
  guint64 head, tail;
  guint64 next_time_ns; /* of the record at the tail, or CALOR_NEVER */
  gboolean is_held;     /* its records stay valid, and keep their room, until it is released */
  void *joined;         /* the copy of a held record that wraps around */
} CalorPerfRing;

/* The record is valid for the call, unless its ring is held. */
typedef void (*CalorPerfRecordFunc)(CalorPerfRing *ring, const struct perf_event_header *record,
                                    guint64 time_ns, gpointer user_data);

/* Delivers the records up to `until_ns` from all rings in order of time, and frees their room.
 * When that moment is past, whatever caused one of these records is among them too. */
void calor_perf_rings_merge(CalorPerfRing *rings, guint n_rings, guint64 until_ns,
                            CalorPerfRecordFunc func, gpointer user_data);

/* Frees the room of the records that have been delivered. */
void calor_perf_ring_release(CalorPerfRing *ring);

/* How many bytes the kernel can still write. */
gsize calor_perf_ring_room(const CalorPerfRing *ring);
