/* The MPI program of mpi.py. It plays the scenes that its arguments name, and prints the
 * nanoseconds that a round of each took. */
#include "../tests/workloads/truth.h"

#include <mpi.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum {
  SIDE = 512,
  DEPTH = 30,
  N_STEPS = 1000,
};

static int rank, next, previous;
/* Of the latest steps of the halo exchange: the seconds of the exchange and of the reduction. */
static double talks[N_STEPS][2];

static void talk_to_self(void)
{
  MPI_Request requests[2];
  double out = 0, in;

  MPI_Irecv(&in, 1, MPI_DOUBLE, rank, 0, WORLD, &requests[0]);
  MPI_Isend(&out, 1, MPI_DOUBLE, rank, 0, WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
NOINLINE static void descend(int depth)
{
  if (depth > 0)
    descend(depth - 1);
  for (int i = 0; depth == 0 && i < 100; i++)
    talk_to_self();
  __asm__ volatile("");
}

static void talk_from_deep(void)
{
  descend(DEPTH);
}

static void pass_on(void)
{
  double out = 0, in;
  MPI_Sendrecv(&out, 1, MPI_DOUBLE, next, 0, &in, 1, MPI_DOUBLE, previous, 0, WORLD,
               MPI_STATUS_IGNORE);
}

static void reduce(void)
{
  double sum = 0;
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
}

static void poll_once(void)
{
  int flag;
  MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &flag, MPI_STATUS_IGNORE);
}

/* One step of Jacobi's method on a ring of strips, each with a row of its neighbors' at each end.
 */
static void relax(void)
{
  static double grids[2][SIDE + 2][SIDE];
  static int turn, step;
  double(*old)[SIDE] = grids[turn], (*new)[SIDE] = grids[!turn], change = 0;
  double *talk = talks[step++ % N_STEPS], start = wall_now();
  MPI_Request requests[4];

  MPI_Irecv(old[0], SIDE, MPI_DOUBLE, previous, 0, WORLD, &requests[0]);
  MPI_Irecv(old[SIDE + 1], SIDE, MPI_DOUBLE, next, 1, WORLD, &requests[1]);
  MPI_Isend(old[SIDE], SIDE, MPI_DOUBLE, next, 0, WORLD, &requests[2]);
  MPI_Isend(old[1], SIDE, MPI_DOUBLE, previous, 1, WORLD, &requests[3]);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  talk[0] = wall_now() - start;
  for (int i = 1; i <= SIDE; i++) {
    for (int j = 1; j < SIDE - 1; j++) {
      new[i][j] = (old[i - 1][j] + old[i + 1][j] + old[i][j - 1] + old[i][j + 1] + 1) / 4;
      change += (new[i][j] - old[i][j]) * (new[i][j] - old[i][j]);
    }
  }
  start = wall_now();
  MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_SUM, WORLD);
  talk[1] = wall_now() - start;
  turn = !turn;
}

/* The rank that comes last does not wait, so its time is what the calls add to a step. */
static void tell_talks(void)
{
  double sum = 0;

  MPI_Allreduce(MPI_IN_PLACE, talks, 2 * N_STEPS, MPI_DOUBLE, MPI_MIN, WORLD);
  for (int i = 0; i < N_STEPS; i++)
    sum += talks[i][0] + talks[i][1];
  if (rank == 0)
    truth("calls", 1e9 * sum / N_STEPS);
}

NOINLINE static void work_and_pass_on(void)
{
  MEASURED("cpu", BURN(0.1));
  pass_on();
}

/* A collector reads symbols when it starts, on a CPU that it shares with a rank. */
static void warm_up(void)
{
  for (int i = 0; i < 10; i++) {
    relax();
    BURN(0.005);
    usleep(60000);
  }
}

static const struct {
  const char *name;
  void (*play)(void);
  int n_rounds;
} scenes[] = {
  { "warm", warm_up, 1 },       { "self", talk_to_self, 20000 }, { "deep", talk_from_deep, 200 },
  { "poll", poll_once, 60000 }, { "ring", pass_on, 50000 },      { "reduce", reduce, 50000 },
  { "halo", relax, N_STEPS },   { "talks", tell_talks, 1 },      { "work", work_and_pass_on, 1 },
};

static void play(const char *name)
{
  for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
    if (strcmp(scenes[i].name, name) != 0)
      continue;

    double start = wall_now();
    for (int round = 0; round < scenes[i].n_rounds; round++)
      scenes[i].play();
    if (rank == 0)
      truth(name, 1e9 * (wall_now() - start) / scenes[i].n_rounds);
  }
}

int main(int argc, char **argv)
{
  static char line[BUFSIZ];
  int size;

  MPI_Init(&argc, &argv);
  /* MPI_Init may have taken the buffer away, and the ranks' lines must not mix. */
  setvbuf(stdout, line, _IOLBF, BUFSIZ);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  next = (rank + 1) % size;
  previous = (rank + size - 1) % size;

  for (int i = 1; i < argc; i++) {
    MPI_Barrier(WORLD);
    play(argv[i]);
  }
  MPI_Finalize();
  return 0;
}
