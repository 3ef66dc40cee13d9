#include "bucket-fit.h"

/* The share of a span in which the thread lived and was measured. */
static float measured_share(const CalorThreadWatch *watch, CalorTimeSpan span)
{
  const GArray *pauses = watch->pauses;
  CalorTimeSpan alive = calor_span_clip(span, watch->life);
  double length_ns = (double)alive.end_ns - (double)alive.start_ns;

  for (guint i = 0; i < pauses->len; i++) {
    CalorTimeSpan pause = calor_span_clip(alive, g_array_index(pauses, CalorTimeSpan, i));

    length_ns -= MAX((double)pause.end_ns - (double)pause.start_ns, 0);
  }
  return MAX(length_ns, 0) / MAX(span.end_ns - span.start_ns, 1);
}

void calor_buckets_fit_waits(CalorBucket *buckets, guint n_buckets, CalorTimeSpan span,
                             const CalorThreadWatch *watch)
{
  double bucket_ns = (double)(span.end_ns - span.start_ns) / n_buckets;

  for (guint i = 0; i < n_buckets; i++) {
    CalorBucket *bucket = &buckets[i];
    CalorTimeSpan own = { span.start_ns + i * bucket_ns, span.start_ns + (i + 1) * bucket_ns };

    if (!watch->has_all_waits && bucket->waiting == 0)
      continue;

    float awake =
        MAX(measured_share(watch, own) - bucket->waiting, 0) + MIN(bucket->wasted, bucket->waiting);
    float running = watch->has_all_waits ? awake : MIN(bucket->running, awake);
    bucket->all += running - bucket->running;
    bucket->running = running;
    bucket->wasted = MIN(bucket->wasted, running);
    bucket->highlighted = MIN(bucket->highlighted, running);
  }
}

void calor_buckets_fit_mpi(CalorBucket *buckets, guint n_buckets, guint n_threads)
{
  float full = (float)n_threads;

  for (CalorBucket *bucket = buckets; bucket < buckets + n_buckets; bucket++) {
    float inside = MIN(bucket->mpi, full);
    float outside =
        MAX(bucket->running - bucket->wasted_in_mpi, bucket->running * (1 - inside / full));

    outside = inside > 0 ? MIN(outside, full - inside) : outside;
    bucket->all += outside - bucket->running;
    bucket->running = outside;
    bucket->wasted = CLAMP(bucket->wasted - bucket->wasted_in_mpi, 0, outside);
    bucket->highlighted = MIN(bucket->highlighted, outside + inside);
    bucket->waiting = MIN(bucket->waiting, full - inside);
    bucket->mpi = inside;
    bucket->mpi_imbalance = MIN(bucket->mpi_imbalance, inside);
  }
}

void calor_buckets_fit_io(CalorBucket *buckets, guint n_buckets, guint n_threads)
{
  for (CalorBucket *bucket = buckets; bucket < buckets + n_buckets; bucket++) {
    float room = (float)n_threads - bucket->mpi;

    if (bucket->io == 0)
      continue;
    bucket->io = MIN(bucket->io, room);
    room -= bucket->io;
    bucket->all = MIN(bucket->all, room);
    bucket->running = MIN(bucket->running, room);
    bucket->wasted = MIN(bucket->wasted, room);
    bucket->waiting = MIN(bucket->waiting, room);
  }
}
