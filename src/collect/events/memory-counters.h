/* The counters that tell of memory, as far as a host's PMUs have them. Where they have none, one is
 * added that says why. */
#pragma once

#include "event-catalog.h"

/* Loads and stores with their address, latency and source. */
void calor_memory_counters_add_accesses(const CalorEventCatalog *catalog, GPtrArray *counters);
/* What each memory controller reads and writes. */
void calor_memory_counters_add_bandwidth(const CalorEventCatalog *catalog, GPtrArray *counters);
