#include "counter.h"

static void free_counter(gpointer data)
{
  CalorCounter *counter = data;

  g_clear_pointer(&counter->cpus, g_array_unref);
  g_free(counter->name);
  g_free(counter->missing);
  g_free(counter);
}

GPtrArray *calor_counter_list_new(void)
{
  return g_ptr_array_new_with_free_func(free_counter);
}

CalorCounter *calor_counter_add(GPtrArray *counters, guint32 type, guint64 config)
{
  CalorCounter *counter = g_new0(CalorCounter, 1);

  counter->attr =
      (struct perf_event_attr){ .type = type, .size = sizeof counter->attr, .config = config };
  g_ptr_array_add(counters, counter);
  return counter;
}
