/* Divides what a thread's CPU clock has gained since its last reading among a sample, unsampled
 * time and pauses. */
#pragma once

#include "pauses.h"

typedef struct {
  guint64 time_ns;
  guint64 cpu_ns, ticked_ns, user_ns; /* as in CalorWireClock */
} CalorClockReading;

typedef struct {
  guint64 start_ns, end_ns; /* the stretch, less any pause at either end */
  guint64 sampled_ns, unsampled_ns;
} CalorClockGain;

/* Moves `last` on to `now`, and counts the gain as unsampled. `pauses` holds CalorPause in order;
 * a stretch that they cover in part counts in proportion, or a short one that a
 * program has paused in counts as its end does. */
CalorClockGain calor_agent_clock_advance(CalorClockReading *last, CalorClockReading now,
                                         const GArray *pauses);

/* The same for a sample, which gets as much of the gain as it can speak for. */
CalorClockGain calor_agent_clock_sample(CalorClockReading *last, CalorClockReading now,
                                        const GArray *pauses, CalorWireArrival arrival,
                                        guint64 interval_ns);
