/* Sorting and searching arrays whose elements each begin with a time, as a guint64. */
#pragma once

#include "bisect.h"

#include <glib.h>

static inline int calor_compare_times(gconstpointer a, gconstpointer b)
{
  guint64 first = *(const guint64 *)a;
  guint64 second = *(const guint64 *)b;
  return (first > second) - (first < second);
}

/* Stable, and in linear time: a job's timeline has tens of millions of edges. */
void calor_sort_by_time(GArray *array);

static inline guint calor_count_before(const GArray *sorted, guint64 time_ns)
{
  gsize size = g_array_get_element_size((GArray *)sorted);
  return CALOR_BISECT(i, sorted->len, *(const guint64 *)(sorted->data + i * size) < time_ns);
}
