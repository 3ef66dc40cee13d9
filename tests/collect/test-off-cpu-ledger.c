/* A made-up thread, whose clocks lag as the kernel's do, and what the ledger makes of it. */
#include "clocks.h"
#include "tracer/off-cpu-ledger.h"

#define MS ((gint64)CALOR_NS_PER_MS)

enum {
  TICK_MS = 4,
  READING_MS = 41,
};

typedef struct {
  CalorOffCpuLedger ledger;
  guint64 totals_ms[CALOR_N_OFF_CPU_CAUSES];
  guint64 first_untraced_ms, last_untraced_ms;
} Outcome;

static void take_spells(Outcome *outcome)
{
  for (int cause = 0; cause < CALOR_N_OFF_CPU_CAUSES; cause++) {
    CalorOffCpuSpell *spell = &outcome->ledger.spells[cause];
    if (spell->time_ns == 0)
      continue;
    g_assert_cmpuint(spell->time_ns, <=, spell->end_ns - spell->start_ns);
    if (cause == CALOR_OFF_CPU_UNTRACED) {
      outcome->first_untraced_ms = MIN(outcome->first_untraced_ms, spell->start_ns / MS);
      outcome->last_untraced_ms = spell->end_ns / MS;
    }
    outcome->totals_ms[cause] += (spell->time_ns + MS / 2) / MS;
    spell->time_ns = 0;
  }
}

/* Each letter is a state, and lasts the milliseconds that follow it: running, preempted, stolen,
 * untraced sleep; waiting asleep, spinning (x) or ready to run (d); idle asleep or spinning (y). */
static Outcome live(const char *cycle, int n_cycles)
{
  Outcome outcome = { { .tick_ns = TICK_MS * MS }, .first_untraced_ms = G_MAXUINT64 };
  CalorOffCpuReading exact = { 0 }, shown = { 0 };
  guint64 n_sleeps = 0;

  for (int i = 0; i < n_cycles; i++) {
    for (char *rest = (char *)cycle; *rest;) {
      char state = *rest++;
      gboolean runs = strchr("rxy", state) != NULL, is_ready = strchr("pd", state) != NULL;
      gboolean sleeps = strchr("uwi", state) != NULL;
      n_sleeps += sleeps;
      for (guint64 left = g_ascii_strtoull(rest, &rest, 10); left > 0; left--) {
        exact.time_ns += MS;
        exact.cpu_ns += runs * MS;
        exact.delay_ns += is_ready * MS;
        exact.waited_ns += (strchr("wxd", state) != NULL) * MS;
        exact.idle_ns += (strchr("iy", state) != NULL) * MS;
        gboolean is_tick = exact.time_ns / MS % TICK_MS == 0;
        exact.busy_wait_ns += (gint64)(is_tick && state == 'x') * TICK_MS * MS;
        exact.busy_idle_ns += (gint64)(is_tick && state == 'y') * TICK_MS * MS;
        CalorOffCpuReading now = exact;
        now.cpu_ns = runs && !is_tick ? shown.cpu_ns : exact.cpu_ns;
        now.delay_ns = is_ready ? shown.delay_ns : exact.delay_ns;
        shown = now;
        if (exact.time_ns / MS % READING_MS == 0
            && calor_off_cpu_ledger_advance(&outcome.ledger, now))
          calor_off_cpu_ledger_judge(&outcome.ledger, sleeps, n_sleeps);
        take_spells(&outcome);
      }
    }
  }
  calor_off_cpu_ledger_close(&outcome.ledger, exact, strchr(cycle, 'u') != NULL);
  take_spells(&outcome);
  return outcome;
}

static void test_totals(void)
{
  static const struct {
    const char *cycle;
    guint64 expected_ms[CALOR_N_OFF_CPU_CAUSES]; /* in each cycle */
  } cases[] = {
    { "r37" },
    { "r9w14" },
    { "r9x14" },
    { "r9y14" },
    { "r9w10d4" },
    { "r45s4" },
    { "r90s1w10" },
    { "r12p11", { 0, 11, 0 } },
    { "r3p130", { 0, 130, 0 } },
    { "r9p7x15", { 0, 7, 0 } },
    { "r3u10", { 0, 0, 10 } },
    { "r50u301", { 0, 0, 301 } },
    { "r150u101", { 0, 0, 101 } },
    { "r7p5u9w10", { 0, 5, 9 } },
    { "r9y3i21", { 21, 0, 0 } },
  };
  enum {
    N_CYCLES = 200
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    Outcome outcome = live(cases[i].cycle, N_CYCLES);
    double life_ms = (double)outcome.ledger.last.time_ns / MS;
    g_test_message("%s", cases[i].cycle);
    for (int cause = 0; cause < CALOR_N_OFF_CPU_CAUSES; cause++) {
      double expected_ms = (double)(cases[i].expected_ms[cause] * N_CYCLES);
      g_assert_cmpfloat_with_epsilon((double)outcome.totals_ms[cause], expected_ms,
                                     life_ms * (expected_ms > 0 ? 0.03 : 0.005));
    }
  }
}

static void test_place(void)
{
  Outcome outcome = live("r1000u300r1000", 1);

  g_assert_cmpuint(outcome.first_untraced_ms, >=, 1000 - READING_MS);
  g_assert_cmpuint(outcome.last_untraced_ms, <=, 1300 + READING_MS);
  g_assert_cmpfloat_with_epsilon((double)outcome.totals_ms[CALOR_OFF_CPU_UNTRACED], 300, 6);
}

static void test_shorter_than_a_reading(void)
{
  g_assert_cmpuint(live("r1u3r1", 1).totals_ms[CALOR_OFF_CPU_UNTRACED], ==, 3);
  g_assert_cmpuint(live("r1p3r1", 1).totals_ms[CALOR_OFF_CPU_PREEMPTED], ==, 3);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/off-cpu-ledger/totals", test_totals);
  g_test_add_func("/off-cpu-ledger/place", test_place);
  g_test_add_func("/off-cpu-ledger/shorter-than-a-reading", test_shorter_than_a_reading);
  return g_test_run();
}
