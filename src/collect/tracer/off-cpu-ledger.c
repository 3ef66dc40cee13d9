#include "off-cpu-ledger.h"

#include "clocks.h"

enum {
  LEAST_SPELL_NS = 500000,
  /* Up to one part in so many of a thread's time is taken for stolen. */
  FADING_DIVISOR = 50,
  /* How far the samples' estimate may stray. */
  SAMPLE_ERROR_TICKS = 3,
};

static gint64 unexplained_ns(const CalorOffCpuLedger *ledger)
{
  return MIN(ledger->least_ns, ledger->likely_ns);
}

static gint64 noise_ns(const CalorOffCpuLedger *ledger)
{
  return ledger->tick_ns + LEAST_SPELL_NS;
}

static void explain(CalorOffCpuLedger *ledger, gint64 time_ns)
{
  ledger->least_ns -= time_ns;
  ledger->likely_ns -= time_ns;
}

static void add_spell(CalorOffCpuLedger *ledger, CalorOffCpuCause cause, guint64 start_ns,
                      guint64 end_ns, gint64 time_ns)
{
  CalorOffCpuSpell *spell = &ledger->spells[cause];

  spell->time_ns += time_ns;
  spell->start_ns = MIN(start_ns, calor_excess(end_ns, spell->time_ns));
  spell->end_ns = end_ns;
}

static void report(CalorOffCpuLedger *ledger, CalorOffCpuCause cause, gint64 *balance_ns,
                   gint64 least_ns)
{
  if (*balance_ns < least_ns)
    return;
  add_spell(ledger, cause, ledger->previous_ns, ledger->last.time_ns, *balance_ns);
  *balance_ns = 0;
}

#define GAIN(field) ((gint64)(now.field - ledger->last.field))

gboolean calor_off_cpu_ledger_advance(CalorOffCpuLedger *ledger, CalorOffCpuReading now)
{
  if (now.time_ns <= ledger->last.time_ns)
    return FALSE;

  gint64 wall_ns = GAIN(time_ns), cpu_ns = GAIN(cpu_ns), delay_ns = GAIN(delay_ns);
  gint64 idle_ns = GAIN(idle_ns), outside_ns = wall_ns - GAIN(waited_ns) - idle_ns;
  gint64 before_ns = unexplained_ns(ledger), busy_idle_ns = 0;

  if (idle_ns != 0) {
    busy_idle_ns = MAX(MIN(GAIN(busy_idle_ns), cpu_ns), cpu_ns - (wall_ns - idle_ns));
    ledger->idle_ns =
        MAX(ledger->idle_ns + MIN(idle_ns - busy_idle_ns, wall_ns - cpu_ns), -ledger->tick_ns);
  }
  if (outside_ns != 0) {
    ledger->least_ns += outside_ns - cpu_ns;
    ledger->likely_ns += outside_ns - (cpu_ns - GAIN(busy_wait_ns) - busy_idle_ns);
  }

  /* The rest of the run delay lay within waits, as it does after each wake-up. */
  gint64 preempted_ns = MAX(MIN(delay_ns, ledger->likely_ns), 0);
  ledger->preempted_ns += preempted_ns;
  explain(ledger, preempted_ns);
  ledger->least_ns = MAX(ledger->least_ns, -ledger->tick_ns);
  ledger->likely_ns = MAX(MIN(ledger->likely_ns, MAX(ledger->least_ns, 0) + wall_ns),
                          -SAMPLE_ERROR_TICKS * ledger->tick_ns);
  ledger->aged_ns = cpu_ns > 0 ? MIN(unexplained_ns(ledger), before_ns - delay_ns) : 0;

  ledger->earlier_ns = before_ns > noise_ns(ledger) ? ledger->previous_ns : ledger->last.time_ns;
  ledger->previous_ns = ledger->last.time_ns;
  ledger->last = now;
  report(ledger, CALOR_OFF_CPU_IDLE, &ledger->idle_ns, noise_ns(ledger));
  report(ledger, CALOR_OFF_CPU_PREEMPTED, &ledger->preempted_ns, LEAST_SPELL_NS);
  if (unexplained_ns(ledger) > noise_ns(ledger))
    return TRUE;
  explain(ledger, CLAMP(ledger->aged_ns, 0, wall_ns / FADING_DIVISOR));
  return FALSE;
}

void calor_off_cpu_ledger_judge(CalorOffCpuLedger *ledger, gboolean is_asleep, guint64 n_sleeps)
{
  gint64 time_ns = is_asleep ? unexplained_ns(ledger) : ledger->aged_ns;

  if (time_ns <= noise_ns(ledger))
    return;
  explain(ledger, time_ns);
  if (is_asleep || n_sleeps > ledger->n_sleeps)
    add_spell(ledger, CALOR_OFF_CPU_UNTRACED, ledger->earlier_ns,
              is_asleep ? ledger->last.time_ns : ledger->previous_ns, time_ns);
  if (unexplained_ns(ledger) <= noise_ns(ledger))
    ledger->n_sleeps = calor_excess(n_sleeps, is_asleep ? 1 : 0);
}

void calor_off_cpu_ledger_skip(CalorOffCpuLedger *ledger, guint64 time_ns)
{
  guint64 wall_ns = calor_excess(time_ns, ledger->last.time_ns);

  ledger->last.time_ns += wall_ns;
  ledger->last.waited_ns += wall_ns;
}

void calor_off_cpu_ledger_close(CalorOffCpuLedger *ledger, CalorOffCpuReading now,
                                gboolean may_have_slept)
{
  /* The thread is taken to have been preempted as much as before. */
  double delay_per_cpu = (double)ledger->last.delay_ns / (double)MAX(ledger->last.cpu_ns, 1);
  guint64 wall_ns = calor_excess(now.time_ns, ledger->last.time_ns);

  now.delay_ns = ledger->last.delay_ns
                 + (guint64)MIN(delay_per_cpu * (double)MAX(GAIN(cpu_ns), 0), (double)wall_ns);
  calor_off_cpu_ledger_advance(ledger, now);

  gint64 rest_ns = unexplained_ns(ledger);
  if (wall_ns > 0 && rest_ns > LEAST_SPELL_NS + (gint64)wall_ns / FADING_DIVISOR)
    add_spell(ledger, may_have_slept ? CALOR_OFF_CPU_UNTRACED : CALOR_OFF_CPU_PREEMPTED,
              ledger->earlier_ns, now.time_ns, rest_ns);
  report(ledger, CALOR_OFF_CPU_IDLE, &ledger->idle_ns, LEAST_SPELL_NS);
  ledger->least_ns = ledger->likely_ns = 0;
}
