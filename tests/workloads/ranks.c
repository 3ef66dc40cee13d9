/* Each rank works by its number, in a function that all have and in one of its own. With -fopenmp
 * it has a region too. The rank that an argument names then crashes, or aborts after "abort",
 * once the file "stored" is there. */
#include "scenes.h"

#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

NOINLINE static void shared_work(int rank)
{
  SPIN(0.1 * (rank + 1));
}

NOINLINE static void first_only(void)
{
  SPIN(0.05);
}

NOINLINE static void others_only(void)
{
  SPIN(0.06);
}

NOINLINE static void team_work(void)
{
  double start = wall_now(), longest = 0;
#pragma omp parallel num_threads(2) reduction(max : longest)
  {
    double own_start = wall_now();
    SPIN(0.05);
    longest = wall_now() - own_start;
  }
  truth("region.most", wall_now() - start);
  truth("region.least", longest);
}

int main(int argc, char **argv)
{
  int rank = 0;
  char key[32];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  snprintf(key, sizeof key, "work_%d", rank);
  /* MPI_Init naps so often that ticks miss it, and the next sample stands for that time. */
  SPIN(0.01);
  MEASURED(key, shared_work(rank));
  if (rank == 0)
    first_only();
  else
    others_only();
  team_work();
  if (argc > 1) {
    while (access("stored", F_OK) != 0)
      usleep(10000);
    if (rank == atoi(argv[1]) && argc > 2)
      MPI_Abort(MPI_COMM_WORLD, 3);
    if (rank == atoi(argv[1]))
      raise(SIGSEGV);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return 0;
}
