/* Two ranks that wait for each other. They compare their times of arrival afterwards, by the one
 * clock that no namespace changes, and each prints how long it waited in each scene. With -fopenmp
 * the barriers are in a region. */
#include "scenes.h"

#include <mpi.h>

enum {
  N_SLOW_TURNS = 3,
  MIN_TURNS = 10,
  MAX_TURNS = 100000
};

static int rank;
static double starts[MAX_TURNS], others[MAX_TURNS];

static double now(void)
{
  return clock_seconds(CLOCK_REALTIME);
}

static void stay_until(double time)
{
  while (now() < time)
    continue;
}

/* A sender waits for nobody. */
static void tell_waits(const char *name, int n_turns, int can_wait)
{
  char key[32];
  double sum = 0;
  MPI_Reduce(starts, others, n_turns, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
  MPI_Bcast(others, n_turns, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  for (int i = 0; can_wait && i < n_turns; i++)
    sum += others[i] - starts[i];
  snprintf(key, sizeof key, "%s_%d", name, rank);
  truth(key, sum);
}

static NOINLINE void late_sender(void)
{
  int word = 0;
  for (int i = 0; i < N_SLOW_TURNS; i++) {
    if (rank == 0)
      work(0.05);
    starts[i] = now();
    if (rank == 0)
      MPI_Send(&word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    else
      MPI_Recv(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  tell_waits("late", N_SLOW_TURNS, rank == 1);
}

static NOINLINE void late_arrival(void)
{
#pragma omp parallel num_threads(1)
  for (int i = 0; i < N_SLOW_TURNS; i++) {
    if (rank == 0)
      work(0.03);
    starts[i] = now();
    MPI_Barrier(MPI_COMM_WORLD);
  }
  tell_waits("barrier", N_SLOW_TURNS, 1);
}

/* Too many to log each. Rank 1 is the slower here. */
static NOINLINE void short_waits(void)
{
  int n_turns = 0;
  double end = now() + 0.3;
  for (int goes_on = 1; goes_on; n_turns++) {
    stay_until(now() + (rank == 1 ? 30e-6 : 0));
    starts[n_turns] = now();
    goes_on = (starts[n_turns] < end || n_turns < MIN_TURNS) && n_turns + 1 < MAX_TURNS;
    MPI_Allreduce(MPI_IN_PLACE, &goes_on, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  }
  truth("turns", n_turns);
  tell_waits("short", n_turns, 1);
}

int main(int argc, char **argv)
{
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  late_sender();
  late_arrival();
  if (argc > 1)
    short_waits();
  MPI_Finalize();
  return 0;
}
