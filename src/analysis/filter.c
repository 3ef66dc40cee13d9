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
