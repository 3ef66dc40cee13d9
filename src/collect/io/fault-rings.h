/* The kernel's reports of a target's major faults, and of the mappings that they fall into. */
#pragma once

#include "event-source.h"
#include "perf-ring.h"

typedef struct CalorFaultRings {
  guint n_rings; /* 0 when the kernel has refused */
  int refusal;   /* its errno */
  CalorPerfRing *rings;
  GArray *fds;
} CalorFaultRings;

/* For a target that is yet to call exec. */
CalorFaultRings *calor_fault_rings_open(pid_t pid, const CalorSamplerSettings *settings);
void calor_fault_rings_free(CalorFaultRings *faults);
