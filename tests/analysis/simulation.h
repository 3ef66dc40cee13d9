/* A job that exchanges messages and meets in collectives, and knows how long its ranks waited. */
#pragma once

#include "made-job.h"

#define LATENCY_NS (2 * US)

typedef struct {
  MadeJob job;
  GRand *rand;
  guint64 now_ns[MADE_MAX_RANKS];
  guint64 waited_ns, n_waits;
} Simulation;

void simulate_collective(Simulation *simulation, int step);
/* 400 steps of 3 to 4 ms of work, each ended by a collective or by a message from every rank. */
void simulate(Simulation *simulation, double share_of_collectives);
