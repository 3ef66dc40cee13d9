/* Works a little at a time, for two minutes. With -DWITH_MPI its ranks keep in step. */
#include "truth.h"

#include <stdio.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

NOINLINE static void spin(void)
{
  BURN(0.01);
}

int main(int argc, char **argv)
{
#ifdef WITH_MPI
  MPI_Init(&argc, &argv);
#endif
  printf("pids %d %d\n", getpid(), getppid());
  (void)fflush(stdout);
  for (int i = 0; i < 3000; i++) {
    spin();
    usleep(30000);
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
#endif
  }
#ifdef WITH_MPI
  MPI_Finalize();
#endif
  return 0;
}
