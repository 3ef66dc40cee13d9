/* The shares of Intel's pipeline slots that perf calls topdown-retiring and so on. */
#pragma once

#include "event-catalog.h"

/* The kernel counts them only in a group that `slots` leads, in which nothing samples. This makes
 * that group for each kind of core, whatever groups they were in. */
void calor_slot_counters_group(const CalorEventCatalog *catalog, GPtrArray *counters);
