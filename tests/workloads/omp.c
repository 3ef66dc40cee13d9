/* Known serial time and imbalance on two threads. Any argument makes the set-up parallel. */
#include "truth.h"

#include <omp.h>

NOINLINE void fill_rows(double seconds)
{
  BURN(seconds);
}

static double timed_work(double seconds)
{
  double start = wall_now();
  BURN(seconds);
  return wall_now() - start;
}

NOINLINE void even(void)
{
#pragma omp parallel for schedule(dynamic) num_threads(2)
  for (int i = 0; i < 100; i++)
    timed_work(0.002);
}

NOINLINE void lopsided(void)
{
  double busy[2], start = wall_now();
#pragma omp parallel for schedule(static) num_threads(2)
  for (int i = 0; i < 2; i++)
    busy[i] = timed_work(i == 0 ? 0.02 : 0.1);
  double elapsed = wall_now() - start;
  truth("lopsided_elapsed", elapsed);
  truth("lopsided_imbalance", elapsed - (busy[0] + busy[1]) / 2);
}

int main(int argc, char **argv)
{
  (void)argv;
  double start = wall_now();
  if (argc > 1) {
#pragma omp parallel num_threads(2)
    fill_rows(0.25);
  } else {
    MEASURED("serial_cpu", fill_rows(0.5));
    truth("serial", wall_now() - start);
  }
  for (int i = 0; i < 8; i++) {
    even();
    lopsided();
  }
  truth("elapsed", wall_now() - start);
  return 0;
}
