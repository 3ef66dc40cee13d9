#include "clocks.h"
#include "sw/agent-clock.h"

enum {
  INTERVAL = 4
};

static GArray *pauses_of(const CalorPause *pauses, guint n_pauses)
{
  return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *pauses), pauses, n_pauses);
}

static void test_weights(void)
{
  static const struct {
    CalorWireArrival arrival;
    guint64 gain, ticked, user, sampled;
  } cases[] = {
    { CALOR_WIRE_ON_TIME, 5, 4, 4, 5 },
    { CALOR_WIRE_AFTER_SLEEP, 30, 4, 4, 30 },     /* bursts that several ticks missed */
    { CALOR_WIRE_ON_TIME, 90, 4, 4, 90 },         /* preempted ahead of each tick */
    { CALOR_WIRE_AFTER_SLEEP, 90, 4, 0, 4 },      /* in step with the tick */
    { CALOR_WIRE_AFTER_SLEEP, 900, 880, 0, 900 }, /* a long system call */
    { CALOR_WIRE_ON_TIME, 30, 28, 28, 0 },        /* blocked during a signal handler */
    { CALOR_WIRE_AFTER_BLOCK, 5, 4, 0, 5 },
    { CALOR_WIRE_AFTER_BLOCK, 900, 900, 0, 0 },
    { CALOR_WIRE_AFTER_DROP, 900, 900, 900, 4 },
    { CALOR_WIRE_AFTER_DROP, 3, 4, 4, 3 },
  };
  g_autoptr(GArray) pauses = pauses_of(NULL, 0);

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    CalorClockReading last = { 1000, 50, 48, 40 };
    CalorClockReading now = { 2000, 50 + cases[i].gain, 48 + cases[i].ticked, 40 + cases[i].user };
    CalorClockGain gain = calor_agent_clock_sample(&last, now, pauses, cases[i].arrival, INTERVAL);
    g_assert_cmpuint(gain.sampled_ns, ==, cases[i].sampled);
    g_assert_cmpuint(gain.unsampled_ns, ==, cases[i].gain - cases[i].sampled);
  }
}

static void test_pauses(void)
{
  static const CalorPause windows[] = { { 100, 200 }, { 400, CALOR_NEVER } };
  static const struct {
    guint64 from, to;
    CalorClockGain gain; /* of a thread that never rests */
  } cases[] = {
    { 0, 100, { 0, 100, 0, 100 } },     { 50, 150, { 50, 100, 0, 50 } },
    { 150, 250, { 200, 250, 0, 50 } },  { 0, 400, { 0, 400, 0, 300 } },
    { 100, 500, { 200, 400, 0, 200 } }, { 120, 180, { 120, 180, 0, 0 } },
    { 500, 900, { 500, 900, 0, 0 } },
  };
  g_autoptr(GArray) pauses = pauses_of(windows, G_N_ELEMENTS(windows));

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    CalorClockReading last = { cases[i].from, cases[i].from }, now = { cases[i].to, cases[i].to };
    CalorClockGain gain = calor_agent_clock_advance(&last, now, pauses);
    g_assert_cmpmem(&gain, sizeof gain, &cases[i].gain, sizeof gain);
  }
}

static void test_no_sample_in_a_pause(void)
{
  g_autoptr(GArray) pauses = pauses_of(&(CalorPause){ 102, CALOR_NEVER }, 1);
  CalorClockReading last = { 100, 100 }, now = { 104, 104 };
  CalorClockGain gain = calor_agent_clock_sample(&last, now, pauses, CALOR_WIRE_ON_TIME, INTERVAL);

  g_assert_cmpuint(gain.sampled_ns, ==, 0);
  g_assert_cmpuint(gain.unsampled_ns, ==, 2);
}

static void test_time_is_counted_once(void)
{
  g_autoptr(GArray) pauses = pauses_of(NULL, 0);
  CalorClockReading last = { 0 };
  guint64 counted = 0, highest = 0;

  for (guint64 step = 0; step < 10000; step++) {
    /* The jitter makes some readings arrive out of order. */
    guint64 cpu = step * 20 + g_test_rand_int_range(0, 150);
    CalorClockReading now = { 2 * cpu, cpu, step * 4, step * g_test_rand_int_range(0, 5) };
    CalorClockGain gain =
        g_test_rand_bit()
            ? calor_agent_clock_advance(&last, now, pauses)
            : calor_agent_clock_sample(&last, now, pauses, g_test_rand_int_range(0, 4), INTERVAL);
    g_assert_cmpuint(gain.start_ns, <=, gain.end_ns);
    counted += gain.sampled_ns + gain.unsampled_ns;
    highest = MAX(highest, cpu);
    g_assert_cmpuint(counted, ==, highest);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/clock/weights", test_weights);
  g_test_add_func("/clock/pauses", test_pauses);
  g_test_add_func("/clock/no-sample-in-a-pause", test_no_sample_in_a_pause);
  g_test_add_func("/clock/time-is-counted-once", test_time_is_counted_once);
  return g_test_run();
}
