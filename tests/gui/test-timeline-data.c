#include "timeline-data.h"

#include "../analysis/made-result.h"
#include "scratch-dir.h"

static CalorTimelineData *load(CalorProfile *profile, const CalorFilter *filter,
                               CalorCondition highlight, const CalorTimelineData *earlier)
{
  CalorTimelineData *request = calor_timeline_data_new(profile, filter, highlight, 0);
  calor_timeline_data_reuse(request, earlier);
  CalorTimelineData *data = calor_timeline_data_load(request, NULL, NULL);
  calor_timeline_data_free(request);
  g_assert_cmpuint(data->timelines->len, ==, 1);
  g_assert_cmpuint(data->elapsed_ns, >, 0);
  return data;
}

static gboolean is_shared(const CalorTimelineData *first, const CalorFilter *filter,
                          CalorCondition highlight)
{
  CalorTimelineData *next = load(first->profile, filter, highlight, first);
  gboolean is_same = next->timelines->pdata[0] == first->timelines->pdata[0];
  g_assert_cmpuint(next->filter->times->len, ==, filter->times->len);
  calor_timeline_data_free(next);
  return is_same;
}

static void test_only_a_change_of_times_keeps_the_timelines(void)
{
  const CalorCondition none = { 0 }, function = { { CALOR_BY_FUNCTION, 1 } };
  g_autoptr(CalorProfile) profile = MADE_PROFILE({ "5 main;solve\n3 main;write" });
  g_autoptr(CalorFilter) filter = calor_filter_new();
  CalorTimelineData *first = load(profile, filter, none, NULL);

  g_array_append_vals(filter->times, (&(CalorTimeCondition){ { 1, 2 } }), 1);
  g_assert_true(is_shared(first, filter, none));
  g_assert_false(is_shared(first, filter, function));
  filter->show_inlines = !filter->show_inlines;
  g_assert_false(is_shared(first, filter, none));
  filter->show_inlines = !filter->show_inlines;
  g_array_append_val(filter->conditions, function);
  g_assert_false(is_shared(first, filter, none));
  calor_timeline_data_free(first);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/timeline-data/only-a-change-of-times-keeps-the-timelines",
                  test_only_a_change_of_times_keeps_the_timelines);
  return run_tests_in_scratch_dir();
}
