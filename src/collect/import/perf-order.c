/* perf empties the ring of each CPU in turn, and marks the end of each such round. No record is
 * older than the latest of the round before the last, so two rounds are all that has to be held. */
#include "perf-data-private.h"

/* Two rounds of full rings on 256 CPUs, at perf's default size. */
#define MAX_PENDING_SIZE ((gsize)256 << 20)

static guint64 time_at(const CalorPerfOrder *order, guint index)
{
  return ((const CalorPerfRecord *)order->pending->pdata[index])->time_ns;
}

static int compare_times(gconstpointer a, gconstpointer b)
{
  guint64 first = (*(const CalorPerfRecord *const *)a)->time_ns;
  guint64 second = (*(const CalorPerfRecord *const *)b)->time_ns;

  return (first > second) - (first < second);
}

/* The sort is stable, so records of one moment keep the order of the file. */
static gboolean deliver(CalorPerfOrder *order, guint64 last_ns, gsize kept_size, GError **error)
{
  gboolean is_going = TRUE;
  guint n_done = 0;

  g_ptr_array_sort(order->pending, compare_times);
  for (; is_going && n_done < order->pending->len; n_done++) {
    const CalorPerfRecord *record = order->pending->pdata[n_done];
    if (record->time_ns > last_ns || order->size <= kept_size)
      break;
    order->size -= record->size;
    is_going = order->func(record, order->user_data, error);
  }
  g_ptr_array_remove_range(order->pending, 0, n_done);
  return is_going;
}

gboolean calor_perf_order_add(CalorPerfOrder *order, CalorPerfRecord *record, GError **error)
{
  order->data->n_late += record->time_ns != 0 && record->time_ns < order->forced_ns;
  order->latest_ns = MAX(order->latest_ns, record->time_ns);
  order->size += record->size;
  g_ptr_array_add(order->pending, record);
  if (order->size <= MAX_PENDING_SIZE)
    return TRUE;
  if (!deliver(order, G_MAXUINT64, MAX_PENDING_SIZE / 2, error))
    return FALSE;
  order->forced_ns = time_at(order, 0);
  return TRUE;
}

gboolean calor_perf_order_end_round(CalorPerfOrder *order, GError **error)
{
  guint64 settled_ns = order->settled_ns;

  order->settled_ns = order->latest_ns;
  return deliver(order, settled_ns, 0, error);
}

gboolean calor_perf_order_finish(CalorPerfOrder *order, GError **error)
{
  return deliver(order, G_MAXUINT64, 0, error);
}
