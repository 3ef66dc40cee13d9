/* Finds the time that a thread spent off the CPU in no traced call, from readings of its totals.
 * While a thread runs, its CPU clock lags by up to a tick and its run delay by one turn, and a
 * hypervisor takes time that nobody reports. So balances are carried, and small ones fade. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 time_ns;
  guint64 cpu_ns, delay_ns;           /* running, and ready to run */
  guint64 waited_ns, idle_ns;         /* in traced waits, and as an idle worker */
  guint64 busy_wait_ns, busy_idle_ns; /* the CPU time within those two, as samples tell it */
} CalorOffCpuReading;

typedef enum {
  CALOR_OFF_CPU_IDLE,
  CALOR_OFF_CPU_PREEMPTED,
  CALOR_OFF_CPU_UNTRACED,
  CALOR_N_OFF_CPU_CAUSES,
} CalorOffCpuCause;

/* So much time, somewhere between two moments. */
typedef struct {
  guint64 start_ns, end_ns, time_ns;
} CalorOffCpuSpell;

/* Start it with a tick and a first reading. */
typedef struct {
  gint64 tick_ns;
  CalorOffCpuReading last;
  guint64 previous_ns, earlier_ns; /* the moments of the two readings before that */
  gint64 idle_ns, preempted_ns;    /* found, and too little to report yet */
  /* Off the CPU for no known cause: at the least, and as far as samples can tell. */
  gint64 least_ns, likely_ns;
  gint64 aged_ns;   /* the part of it that no run delay can still explain */
  guint64 n_sleeps; /* that are over and accounted for */
  /* Taken by the caller, which sets their time to 0. */
  CalorOffCpuSpell spells[CALOR_N_OFF_CPU_CAUSES];
} CalorOffCpuLedger;

/* Returns whether there is time of no known cause, for calor_off_cpu_ledger_judge(). */
gboolean calor_off_cpu_ledger_advance(CalorOffCpuLedger *ledger, CalorOffCpuReading now);
/* `n_sleeps` is how often the thread has ever given up its CPU by itself. */
void calor_off_cpu_ledger_judge(CalorOffCpuLedger *ledger, gboolean is_asleep, guint64 n_sleeps);

/* The thread has been in one traced wait from the last reading until now. */
void calor_off_cpu_ledger_skip(CalorOffCpuLedger *ledger, guint64 time_ns);
/* Leaves no balance. The reading's CPU time is exact, and its delay is not known. */
void calor_off_cpu_ledger_close(CalorOffCpuLedger *ledger, CalorOffCpuReading now,
                                gboolean may_have_slept);
