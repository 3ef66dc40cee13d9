#include "history.h"

static CalorVisit source_line(guint32 line)
{
  return (CalorVisit){ .view = CALOR_VIEW_SOURCE, .function = 1, .line = line };
}

static void test_back_and_forward(void)
{
  CalorHistory history = { 0 };

  g_assert_false(calor_history_can_go(&history, -1));
  calor_history_visit(&history, (CalorVisit){ CALOR_VIEW_BOTTOM_UP });
  calor_history_visit(&history, source_line(7));
  g_assert_false(calor_history_can_go(&history, 1));

  calor_history_go(&history, -1);
  g_assert_cmpint(calor_history_current(&history)->view, ==, CALOR_VIEW_BOTTOM_UP);
  calor_history_go(&history, -1);
  calor_history_go(&history, -1);
  g_assert_cmpint(calor_history_current(&history)->view, ==, CALOR_VIEW_SUMMARY);
  calor_history_go(&history, 1);
  calor_history_go(&history, 1);
  g_assert_cmpuint(calor_history_current(&history)->line, ==, 7);
}

static void test_visit_forgets_what_lay_ahead(void)
{
  CalorHistory history = { 0 };

  calor_history_visit(&history, source_line(1));
  calor_history_visit(&history, source_line(2));
  calor_history_go(&history, -1);
  calor_history_visit(&history, source_line(1));
  g_assert_true(calor_history_can_go(&history, 1));

  calor_history_visit(&history, source_line(3));
  g_assert_false(calor_history_can_go(&history, 1));
  calor_history_go(&history, -1);
  g_assert_cmpuint(calor_history_current(&history)->line, ==, 1);
}

static void test_oldest_drop_out(void)
{
  CalorHistory history = { 0 };
  guint32 line = 3 * CALOR_MAX_VISITS;

  for (guint32 i = 1; i <= line; i++)
    calor_history_visit(&history, source_line(i));
  for (; calor_history_can_go(&history, -1); calor_history_go(&history, -1))
    g_assert_cmpuint(calor_history_current(&history)->line, ==, line--);
  g_assert_cmpuint(line, ==, 2 * CALOR_MAX_VISITS + 1);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/history/back-and-forward", test_back_and_forward);
  g_test_add_func("/history/visit-forgets-what-lay-ahead", test_visit_forgets_what_lay_ahead);
  g_test_add_func("/history/oldest-drop-out", test_oldest_drop_out);
  return g_test_run();
}
