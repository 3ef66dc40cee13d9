#include "agent-clock.h"

#include "clocks.h"

enum {
  /* Up to here a late sample is no more of a guess than a punctual one. */
  PUNCTUAL_INTERVALS = 2,
  /* A thread that sleeps between bursts is missed by many ticks, and its samples make up for that.
   * Beyond this it is in step with the tick, and they would speak for the wrong code. */
  UNLUCKY_INTERVALS = 6,
};

/* No sample's worth of CPU time is as long, at any usual interval. */
#define LONG_GAIN_NS (50 * CALOR_NS_PER_MS)

/* A program may pause around its sleeps, or many times between two ticks, so the share of the wall
 * time says little. The moment of a tick is a fair draw from the thread's CPU time. */
static gboolean counts_as_its_end(const GArray *pauses, guint64 start_ns, guint64 end_ns,
                                  guint64 cpu_ns)
{
  guint first = calor_pauses_after(pauses, start_ns);
  const CalorPause *pause = first < pauses->len ? &g_array_index(pauses, CalorPause, first) : NULL;

  return pause && pause->is_programs && pause->start_ns < end_ns && cpu_ns < LONG_GAIN_NS;
}

CalorClockGain calor_agent_clock_advance(CalorClockReading *last, CalorClockReading now,
                                         const GArray *pauses)
{
  /* One thread can read another's clock and get its message in ahead of an earlier reading. */
  CalorClockReading latest = {
    MAX(last->time_ns, now.time_ns),
    MAX(last->cpu_ns, now.cpu_ns),
    MAX(last->ticked_ns, now.ticked_ns),
    MAX(last->user_ns, now.user_ns),
  };
  CalorClockGain gain = { last->time_ns, latest.time_ns };

  double share = calor_pauses_leave_out(pauses, &gain.start_ns, &gain.end_ns);
  if (counts_as_its_end(pauses, last->time_ns, latest.time_ns, latest.cpu_ns - last->cpu_ns))
    share = calor_pauses_at(pauses, latest.time_ns) ? 0 : 1;
  gain.unsampled_ns = (guint64)(share * (double)(latest.cpu_ns - last->cpu_ns));
  *last = latest;
  return gain;
}

static guint64 sample_weight_ns(CalorClockReading gained, CalorWireArrival arrival,
                                guint64 interval_ns)
{
  if (arrival == CALOR_WIRE_AFTER_DROP)
    return MIN(gained.cpu_ns, interval_ns);
  if (gained.cpu_ns <= PUNCTUAL_INTERVALS * interval_ns)
    return gained.cpu_ns;

  /* Ticks in user code that brought no sample show that the signal was blocked. The thread now
   * stands where it unblocked it, which says nothing of where the time went. */
  if (arrival == CALOR_WIRE_AFTER_BLOCK || gained.user_ns > interval_ns + interval_ns / 2)
    return 0;
  /* A thread that shares its processor misses ticks too, but not because of what it does. */
  if (arrival == CALOR_WIRE_ON_TIME)
    return gained.cpu_ns;
  /* Ticks in the kernel, however many, belong to the one call or fault that it is coming from. */
  if (gained.cpu_ns / 2 <= gained.ticked_ns + UNLUCKY_INTERVALS * interval_ns / 2)
    return gained.cpu_ns;
  return MAX(gained.ticked_ns, interval_ns);
}

CalorClockGain calor_agent_clock_sample(CalorClockReading *last, CalorClockReading now,
                                        const GArray *pauses, CalorWireArrival arrival,
                                        guint64 interval_ns)
{
  CalorClockReading gained = {
    .ticked_ns = calor_excess(now.ticked_ns, last->ticked_ns),
    .user_ns = calor_excess(now.user_ns, last->user_ns),
  };
  CalorClockGain gain = calor_agent_clock_advance(last, now, pauses);

  gained.cpu_ns = gain.unsampled_ns;
  if (gain.end_ns >= now.time_ns) {
    gain.sampled_ns = MIN(sample_weight_ns(gained, arrival, interval_ns), gained.cpu_ns);
    gain.unsampled_ns -= gain.sampled_ns;
  }
  return gain;
}
