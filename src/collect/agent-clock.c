#include "agent-clock.h"

#include "clocks.h"

enum {
  /* Up to here a late sample is no more of a guess than a punctual one. */
  PUNCTUAL_INTERVALS = 2,
  /* A thread that sleeps between bursts is missed by many ticks, and its samples make up for that.
   * Beyond this it is in step with the tick, and they would speak for the wrong code. */
  UNLUCKY_INTERVALS = 6,
};

void calor_pauses_set(GArray *pauses, gboolean paused, guint64 time_ns)
{
  CalorPause *last = pauses->len > 0 ? &g_array_index(pauses, CalorPause, pauses->len - 1) : NULL;
  gboolean is_paused = last && last->end_ns == CALOR_NEVER;
  CalorPause next = { time_ns, CALOR_NEVER };

  if (paused && !is_paused)
    g_array_append_val(pauses, next);
  else if (!paused && is_paused)
    last->end_ns = time_ns;
}

/* Returns the share of the stretch that was not paused. */
static double leave_out_pauses(CalorClockGain *gain, const GArray *pauses)
{
  const guint64 start_ns = gain->start_ns, end_ns = gain->end_ns;
  guint64 paused_ns = 0;

  for (guint i = pauses->len; i-- > 0;) {
    const CalorPause *pause = &g_array_index(pauses, CalorPause, i);
    if (pause->end_ns <= start_ns)
      break;
    if (pause->start_ns <= start_ns && pause->end_ns >= end_ns)
      return 0;
    if (pause->start_ns >= end_ns)
      continue;
    paused_ns += MIN(pause->end_ns, end_ns) - MAX(pause->start_ns, start_ns);
    if (pause->start_ns <= start_ns)
      gain->start_ns = pause->end_ns;
    if (pause->end_ns >= end_ns)
      gain->end_ns = pause->start_ns;
  }
  return paused_ns == 0 ? 1 : 1 - (double)paused_ns / (double)(end_ns - start_ns);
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

  double share = leave_out_pauses(&gain, pauses);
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
