/* What has to be opened before a target starts: the kernel's reports of its major faults and of the
 * mappings that they fall into, and its counters. */
#pragma once

#include "event-source.h"
#include "hw/perf-ring-set.h"

typedef struct CalorFaultRings {
  CalorPerfRingSet *set; /* NULL when the kernel has refused */
  int refusal;           /* its errno */
  /* The target's /proc/PID/io, or -1. Once it has died, which may be at once, only root could still
   * open that. */
  int counters_fd;
} CalorFaultRings;

/* For a target that is yet to call exec. */
CalorFaultRings *calor_fault_rings_open(pid_t pid, const CalorSamplerSettings *settings);
void calor_fault_rings_free(CalorFaultRings *faults);
