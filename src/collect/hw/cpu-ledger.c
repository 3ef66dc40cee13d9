#include "cpu-ledger.h"

#include "clocks.h"

enum {
  /* A debt takes at most this fraction of new time, so that no one sample pays for all of it. */
  REPAYMENT_DIVISOR = 3,
  MAX_SWING_INTERVALS = 32,
};

static void deposit(CalorCpuLedger *ledger, guint64 amount_ns)
{
  guint64 returned_ns = MIN(ledger->loan_ns, amount_ns);

  ledger->loan_ns -= returned_ns;
  ledger->balance_ns += amount_ns - returned_ns;
}

static void accrue(CalorCpuLedger *ledger, guint64 time_ns)
{
  guint64 run_ns = ledger->is_running ? calor_excess(time_ns, ledger->time_ns) : 0;
  guint64 repaid_ns = MIN(ledger->debt_ns, run_ns / REPAYMENT_DIVISOR);

  ledger->time_ns = MAX(ledger->time_ns, time_ns);
  ledger->clock_ns += run_ns;
  deposit(ledger, run_ns - repaid_ns);
  ledger->debt_ns -= repaid_ns;
}

static void credit(CalorCpuLedger *ledger, guint64 amount_ns)
{
  guint64 repaid_ns = MIN(ledger->debt_ns, amount_ns);

  ledger->clock_ns += amount_ns;
  ledger->debt_ns -= repaid_ns;
  deposit(ledger, amount_ns - repaid_ns);
}

static void debit(CalorCpuLedger *ledger, guint64 amount_ns)
{
  guint64 spare_ns = calor_excess(ledger->balance_ns, calor_cpu_ledger_reserve_ns(ledger));
  guint64 paid_ns = MIN(spare_ns, amount_ns);

  ledger->clock_ns -= amount_ns;
  ledger->balance_ns -= paid_ns;
  ledger->debt_ns += amount_ns - paid_ns;
}

static void apply_reading(CalorCpuLedger *ledger)
{
  guint64 least_ns = ledger->reading_ns;
  guint64 most_ns = least_ns + (ledger->is_running ? ledger->tick_ns : 0);

  if (!ledger->knows_clock)
    ledger->clock_ns = least_ns + (most_ns - least_ns) / 2;
  else if (ledger->clock_ns < least_ns)
    credit(ledger, least_ns - ledger->clock_ns);
  else if (ledger->clock_ns > most_ns)
    debit(ledger, ledger->clock_ns - most_ns);
  ledger->knows_clock = TRUE;
  ledger->checked_ns = ledger->clock_ns;
  ledger->reading_time_ns = 0;
}

void calor_cpu_ledger_advance(CalorCpuLedger *ledger, guint64 time_ns)
{
  if (ledger->reading_time_ns != 0 && ledger->reading_time_ns <= time_ns) {
    accrue(ledger, ledger->reading_time_ns);
    apply_reading(ledger);
  }
  accrue(ledger, time_ns);
}

static void run_on(CalorCpuLedger *ledger, guint64 time_ns, guint32 cpu)
{
  calor_cpu_ledger_advance(ledger, time_ns);
  ledger->is_running = TRUE;
  ledger->cpus |= (guint64)1 << (cpu % 64);
}

void calor_cpu_ledger_switch_in(CalorCpuLedger *ledger, guint64 time_ns, guint32 cpu)
{
  /* If it seems to be running, the record of its leaving was lost, and so was that moment. */
  ledger->is_running = FALSE;
  run_on(ledger, time_ns, cpu);
}

void calor_cpu_ledger_switch_out(CalorCpuLedger *ledger, guint64 time_ns)
{
  calor_cpu_ledger_advance(ledger, time_ns);
  ledger->is_running = FALSE;
}

/* The kernel hands a running timer from one thread to the next when it switches between them, so a
 * thread can be sampled before it has run for an interval, and passed over for several. */
guint64 calor_cpu_ledger_sample(CalorCpuLedger *ledger, guint64 time_ns, guint32 cpu,
                                gboolean may_borrow)
{
  run_on(ledger, time_ns, cpu);

  guint64 weight_ns = MIN(ledger->balance_ns, ledger->interval_ns);
  ledger->balance_ns -= weight_ns;
  if (ledger->debt_ns > 0)
    return weight_ns;

  guint64 lacking_ns = ledger->interval_ns - weight_ns;
  guint64 borrowed_ns = may_borrow ? MIN(lacking_ns, ledger->interval_ns - ledger->loan_ns) : 0;
  ledger->loan_ns += borrowed_ns;
  ledger->swing_ns =
      MIN(ledger->swing_ns + lacking_ns - borrowed_ns, MAX_SWING_INTERVALS * ledger->interval_ns);
  return weight_ns + borrowed_ns;
}

guint64 calor_cpu_ledger_unchecked_ns(const CalorCpuLedger *ledger, guint64 time_ns)
{
  guint64 open_ns = ledger->is_running ? calor_excess(time_ns, ledger->time_ns) : 0;

  return ledger->clock_ns + open_ns - ledger->checked_ns;
}

void calor_cpu_ledger_note_clock(CalorCpuLedger *ledger, guint64 time_ns, guint64 clock_ns)
{
  ledger->reading_time_ns = time_ns;
  ledger->reading_ns = clock_ns;
}

/* A thread has a timer on each CPU: the present one's may be nearly due, the others' half. */
guint64 calor_cpu_ledger_reserve_ns(const CalorCpuLedger *ledger)
{
  guint64 n_cpus = (guint64)MAX(__builtin_popcountll(ledger->cpus), 1);

  return ledger->interval_ns * (n_cpus + 1) / 2 + ledger->swing_ns;
}

guint64 calor_cpu_ledger_take_missed(CalorCpuLedger *ledger)
{
  guint64 missed_ns = calor_excess(ledger->balance_ns, calor_cpu_ledger_reserve_ns(ledger));
  guint64 repaid_ns = MIN(ledger->debt_ns, missed_ns);

  ledger->balance_ns -= missed_ns;
  ledger->debt_ns -= repaid_ns;
  return missed_ns - repaid_ns;
}

guint64 calor_cpu_ledger_take_all(CalorCpuLedger *ledger)
{
  guint64 all_ns = calor_excess(ledger->balance_ns, ledger->debt_ns);

  ledger->balance_ns = ledger->debt_ns = 0;
  return all_ns;
}
