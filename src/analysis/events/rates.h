/* What the memory controllers moved, and how often events occurred, over time. */
#pragma once

#include "sieve.h"
#include "step-curve.h"

/* Bytes in a second, of CALOR_BANDWIDTH_READ or _WRITTEN, or of both for CALOR_N_BANDWIDTH_VALUES.
 * NULL where it was not measured. It is the host's, so no condition of a filter applies. */
CalorSteps *calor_bandwidth_steps(const CalorSieve *sieve, const CalorRunData *run, guint column);

/* Occurrences in a second of one of the profile's events, by its index. */
CalorSteps *calor_event_rate_steps(const CalorSieve *sieve, const CalorRunData *run, guint index);
