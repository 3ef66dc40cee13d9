/* Accounts for one thread's CPU time under the kernel sampler. Time comes in through the intervals
 * in which the thread is on a CPU, and goes out with its samples; the balance is what they missed.
 *
 * The intervals are wall time: they hold what a hypervisor stole, and lack the cost of switching.
 * Readings of the thread's own clock correct for both. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 interval_ns, tick_ns;
  gboolean is_running, knows_clock;
  guint64 time_ns;    /* up to when the books are kept */
  guint64 clock_ns;   /* what the thread's clock should read by then */
  guint64 checked_ns; /* clock_ns at the last correction */
  guint64 balance_ns;
  guint64 debt_ns;  /* what samples have been given beyond the clock */
  guint64 loan_ns;  /* what samples have been given before the thread ran it */
  guint64 swing_ns; /* by how much samples have come early, and so may come late */
  guint64 cpus;     /* a bit for each CPU that it has been on, modulo 64 */
  guint64 reading_time_ns, reading_ns;
} CalorCpuLedger;

/* All times are moments of records; one that lies before an earlier call's counts as equal to it.
 */
void calor_cpu_ledger_advance(CalorCpuLedger *ledger, guint64 time_ns);
void calor_cpu_ledger_switch_in(CalorCpuLedger *ledger, guint64 time_ns, guint32 cpu);
void calor_cpu_ledger_switch_out(CalorCpuLedger *ledger, guint64 time_ns);
/* Returns the CPU time that the sample stands for: the interval, or what the thread has of it. A
 * loan of up to one interval keeps the start of a short thread from weighing less than its end. */
guint64 calor_cpu_ledger_sample(CalorCpuLedger *ledger, guint64 time_ns, guint32 cpu,
                                gboolean may_borrow);

/* How long the thread has run since its last correction, if nothing changes until `time_ns`. */
guint64 calor_cpu_ledger_unchecked_ns(const CalorCpuLedger *ledger, guint64 time_ns);
/* The clock is read ahead of the records, so the reading counts once they have reached its time. */
void calor_cpu_ledger_note_clock(CalorCpuLedger *ledger, guint64 time_ns, guint64 clock_ns);

/* The part of the balance that samples may still come for. */
guint64 calor_cpu_ledger_reserve_ns(const CalorCpuLedger *ledger);
/* Takes out and returns the balance above the reserve. */
guint64 calor_cpu_ledger_take_missed(CalorCpuLedger *ledger);
guint64 calor_cpu_ledger_take_all(CalorCpuLedger *ledger);
