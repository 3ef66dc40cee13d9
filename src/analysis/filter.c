#include "filter.h"

CalorFilter *calor_filter_new(void)
{
  CalorFilter *filter = g_new(CalorFilter, 1);
  *filter = (CalorFilter){
    g_array_new(FALSE, FALSE, sizeof(CalorCondition)),
    g_array_new(FALSE, FALSE, sizeof(CalorTimeCondition)),
    g_array_new(FALSE, FALSE, sizeof(CalorGroup)),
    CALOR_STACKS_USER_PLUS_ONE,
    TRUE,
  };
  return filter;
}

CalorFilter *calor_filter_copy(const CalorFilter *filter)
{
  CalorFilter *copy = g_memdup2(filter, sizeof *filter);
  copy->conditions = g_array_copy(filter->conditions);
  copy->times = g_array_copy(filter->times);
  copy->charged = g_array_copy(filter->charged);
  return copy;
}

void calor_filter_free(CalorFilter *filter)
{
  g_array_unref(filter->conditions);
  g_array_unref(filter->times);
  g_array_unref(filter->charged);
  g_free(filter);
}

gboolean calor_filter_is_narrowing(const CalorFilter *filter)
{
  return filter->conditions->len > 0 || filter->times->len > 0
         || calor_frame_condition_is_set(filter->frames);
}

static gboolean have_same_items(GArray *one, GArray *other)
{
  return one->len == other->len
         && (one->len == 0
             || memcmp(one->data, other->data, (gsize)one->len * g_array_get_element_size(one))
                    == 0);
}

gboolean calor_filters_differ_only_in_times(const CalorFilter *one, const CalorFilter *other)
{
  return have_same_items(one->conditions, other->conditions)
         && have_same_items(one->charged, other->charged)
         && one->call_stack_mode == other->call_stack_mode
         && one->show_inlines == other->show_inlines && one->metric == other->metric
         && one->frames.shortest_ns == other->frames.shortest_ns
         && one->frames.longest_ns == other->frames.longest_ns
         && one->frames.only_slow == other->frames.only_slow;
}
