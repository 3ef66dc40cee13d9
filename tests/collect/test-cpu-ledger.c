#include "clocks.h"
#include "hw/cpu-ledger.h"

#define MS CALOR_NS_PER_MS

static CalorCpuLedger running_ledger(void)
{
  CalorCpuLedger ledger = { .interval_ns = MS, .tick_ns = 4 * MS, .knows_clock = TRUE };

  calor_cpu_ledger_switch_in(&ledger, 1000 * MS, 0);
  return ledger;
}

static void test_sleep_does_not_count(void)
{
  CalorCpuLedger ledger = running_ledger();

  calor_cpu_ledger_switch_out(&ledger, 1010 * MS);
  calor_cpu_ledger_switch_in(&ledger, 2000 * MS, 0);
  calor_cpu_ledger_advance(&ledger, 2005 * MS);
  g_assert_cmpuint(calor_cpu_ledger_take_missed(&ledger), ==, 14 * MS);
  g_assert_cmpuint(calor_cpu_ledger_take_all(&ledger), ==, MS);
}

static void test_sample_gets_no_more_than_was_run(void)
{
  CalorCpuLedger ledger = running_ledger();

  g_assert_cmpuint(calor_cpu_ledger_sample(&ledger, 1000 * MS + 300, 0, FALSE), ==, 300);
  g_assert_cmpuint(calor_cpu_ledger_sample(&ledger, 1005 * MS, 0, TRUE), ==, MS);
}

static void test_lost_switch_is_made_up_by_the_clock(void)
{
  CalorCpuLedger ledger = running_ledger();

  calor_cpu_ledger_switch_in(&ledger, 5000 * MS, 1);
  g_assert_cmpuint(ledger.balance_ns, ==, 0);
  calor_cpu_ledger_note_clock(&ledger, 5001 * MS, 31 * MS);
  calor_cpu_ledger_advance(&ledger, 5002 * MS);
  g_assert_cmpuint(calor_cpu_ledger_take_all(&ledger), ==, 32 * MS);
}

static void test_first_reading_of_an_adopted_thread_adds_nothing(void)
{
  CalorCpuLedger ledger = running_ledger();

  ledger.knows_clock = FALSE;
  calor_cpu_ledger_note_clock(&ledger, 1010 * MS, 7000 * MS);
  calor_cpu_ledger_advance(&ledger, 1010 * MS);
  g_assert_cmpuint(calor_cpu_ledger_take_all(&ledger), ==, 10 * MS);
}

/* The thread shares a timer with another one, and gets every second sample by chance. */
static void test_shared_timer_misses_little(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(4);
  CalorCpuLedger ledger = running_ledger();
  guint64 start_ns = ledger.time_ns, missed_ns = 0;

  for (guint64 i = 1; i <= 4000; i++) {
    calor_cpu_ledger_advance(&ledger, start_ns + i * MS / 2);
    if (g_rand_boolean(random))
      calor_cpu_ledger_sample(&ledger, ledger.time_ns, 0, TRUE);
    if (i % 40 == 0)
      missed_ns += calor_cpu_ledger_take_missed(&ledger);
  }
  g_assert_cmpuint(missed_ns, <, 2000 * MS * 4 / 100);
}

/* A fifth of the time is stolen, in slices both shorter and longer than the interval. */
static void test_stolen_time_is_left_out(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  CalorCpuLedger ledger = running_ledger();
  guint64 now_ns = ledger.time_ns, true_ns = 0, sampled_ns = 0, missed_ns = 0;

  for (guint i = 1; i <= 5000; i++) {
    guint64 step_ns = g_rand_int_range(random, 0, 50) == 0 ? 6 * MS : MS;
    now_ns += step_ns;
    true_ns += MS - g_rand_int_range(random, 0, MS / 4);
    sampled_ns += calor_cpu_ledger_sample(&ledger, now_ns, 0, TRUE);
    if (i % 40 == 0) {
      calor_cpu_ledger_note_clock(&ledger, now_ns, true_ns - g_rand_int_range(random, 0, 4 * MS));
      calor_cpu_ledger_advance(&ledger, now_ns);
      missed_ns += calor_cpu_ledger_take_missed(&ledger);
    }
  }
  g_assert_cmpfloat_with_epsilon((double)(sampled_ns + missed_ns) / true_ns, 1, 0.005);
  g_assert_cmpuint(missed_ns, <, true_ns / 50);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/cpu-ledger/sleep", test_sleep_does_not_count);
  g_test_add_func("/cpu-ledger/weight", test_sample_gets_no_more_than_was_run);
  g_test_add_func("/cpu-ledger/lost-switch", test_lost_switch_is_made_up_by_the_clock);
  g_test_add_func("/cpu-ledger/adopted", test_first_reading_of_an_adopted_thread_adds_nothing);
  g_test_add_func("/cpu-ledger/shared-timer", test_shared_timer_misses_little);
  g_test_add_func("/cpu-ledger/stolen", test_stolen_time_is_left_out);
  return g_test_run();
}
