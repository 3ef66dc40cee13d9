/* Short parallel regions of two threads. The arguments are their number and each one's steps. */
#include "../tests/workloads/truth.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
  if (argc != 3)
    return 1;

  long n_regions = atol(argv[1]), n_steps = atol(argv[2]);
  double start = 0, sum = 0;
  /* The first region starts the threads. */
  for (long region = -1; region < n_regions; region++) {
    if (region == 0)
      start = wall_now();
#pragma omp parallel for num_threads(2) reduction(+ : sum)
    for (long i = 0; i < n_steps; i++)
      sum = sum * 0.999 + 1;
  }
  truth("elapsed", wall_now() - start);
  return sum < 0;
}
