/* Writes a simulated job of N traced ranks, 32 to a host, for benchmarks; and prints its name. The
 * hosts' clocks are off by seconds, and drift. */
#include "simulation.h"

#include <stdio.h>

int main(int argc, char **argv)
{
  static Simulation simulation;
  guint64 n_ranks = 0;
  if (argc != 2 || !g_ascii_string_to_unsigned(argv[1], 10, 2, MADE_MAX_RANKS, &n_ranks, NULL)) {
    fprintf(stderr, "usage: simulate-job RANKS, from 2 to %d\n", MADE_MAX_RANKS);
    return 1;
  }
  g_autoptr(GRand) rand = simulation.rand = g_rand_new_with_seed(1);
  simulation.job.n_ranks = (int)n_ranks;
  simulation.job.n_hosts = (int)(n_ranks + 31) / 32;
  for (guint i = 0; i < n_ranks; i++) {
    simulation.job.samples[i] = "1400 main:8\n";
    simulation.job.clocks[i] = (MadeClock){ (gint64)g_rand_double_range(rand, -2e9, 2e9),
                                            g_rand_double_range(rand, -5e-5, 5e-5) };
  }
  simulate(&simulation, 0.2);
  g_autofree char *name = made_job_write(&simulation.job);
  puts(name);
  return 0;
}
