/* Heat spreading through a metal plate, solved by Jacobi iteration on a few threads.
 *
 * It has a fault for the profiler to find: relax_band() walks down the columns of an array that is
 * stored by rows, so nearly every access misses the cache. Swap its loops and profile again.
 *
 * It runs for two seconds. To compare two builds, give both the same work: a number of steps. */
#define _GNU_SOURCE 1
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define NOINLINE __attribute__((noinline))

enum {
  SIZE = 1024,
  N_WORKERS = 4,
  BAND_HEIGHT = SIZE / N_WORKERS,
  N_HEATERS = 24,
  STEPS_PER_CHECK = 2,
};

typedef double Plate[SIZE][SIZE];

typedef struct {
  int first_row, end_row;
  double residual;
  pthread_t thread;
} Band;

static Plate heating, temperature, scratch;
static Band bands[N_WORKERS];
static pthread_barrier_t step_done;
static double deadline;
static long n_steps, wanted_steps;
static int is_finished;

static double now(void)
{
  struct timespec time;

  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

NOINLINE static void place_heater(double x, double y)
{
  for (int row = 0; row < SIZE; row++)
    for (int column = 0; column < SIZE; column++) {
      double dx = (double)column / SIZE - x, dy = (double)row / SIZE - y;
      heating[row][column] += exp(-40 * (dx * dx + dy * dy)) / N_HEATERS;
    }
}

NOINLINE static void set_up_plate(void)
{
  for (int i = 0; i < N_HEATERS; i++) {
    double angle = 2 * M_PI * i / N_HEATERS;
    place_heater(0.5 + 0.3 * cos(angle), 0.5 + 0.3 * sin(angle));
  }
}

NOINLINE static void relax_band(const Band *band, Plate from, Plate to)
{
  for (int x = 1; x < SIZE - 1; x++)
    for (int y = band->first_row; y < band->end_row; y++)
      to[y][x] = (from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]) / 4;
}

NOINLINE static void apply_heating(const Band *band, Plate plate)
{
  for (int y = band->first_row; y < band->end_row; y++)
    for (int x = 1; x < SIZE - 1; x++)
      plate[y][x] += heating[y][x];
}

NOINLINE static double measure_residual(const Band *band)
{
  double sum = 0;

  for (int y = band->first_row; y < band->end_row; y++)
    for (int x = 1; x < SIZE - 1; x++)
      sum += sqrt(fabs(temperature[y][x] - scratch[y][x]));
  return sum;
}

NOINLINE static void advance(const Band *band, Plate from, Plate to)
{
  relax_band(band, from, to);
  apply_heating(band, to);
  pthread_barrier_wait(&step_done);
}

/* All threads must agree to stop, so one decides while the others wait. */
NOINLINE static int check_progress(Band *band)
{
  band->residual = measure_residual(band);
  if (band == &bands[0]) {
    n_steps += STEPS_PER_CHECK;
    is_finished = wanted_steps > 0 ? n_steps >= wanted_steps : now() >= deadline;
  }
  pthread_barrier_wait(&step_done);
  return is_finished;
}

static void *solve_band(void *band)
{
  pthread_setname_np(pthread_self(), "solver");
  do {
    advance(band, temperature, scratch);
    advance(band, scratch, temperature);
  } while (!check_progress(band));
  return NULL;
}

NOINLINE static double solve(void)
{
  double residual = 0;

  pthread_barrier_init(&step_done, NULL, N_WORKERS);
  for (int i = 0; i < N_WORKERS; i++) {
    bands[i].first_row = i == 0 ? 1 : i * BAND_HEIGHT;
    bands[i].end_row = i == N_WORKERS - 1 ? SIZE - 1 : (i + 1) * BAND_HEIGHT;
    if (pthread_create(&bands[i].thread, NULL, solve_band, &bands[i]) != 0) {
      fputs("calor-demo: cannot start a thread\n", stderr);
      exit(EXIT_FAILURE);
    }
  }
  for (int i = 0; i < N_WORKERS; i++) {
    pthread_join(bands[i].thread, NULL);
    residual += bands[i].residual;
  }
  return residual / (SIZE * SIZE);
}

static int read_steps(const char *text)
{
  char *end;

  wanted_steps = strtol(text, &end, 10);
  return wanted_steps > 0 && *end == '\0';
}

int main(int argc, char **argv)
{
  if (argc > 2 || (argc == 2 && !read_steps(argv[1]))) {
    fprintf(stderr, "Usage: %s [STEPS], where STEPS is a whole number above 0\n", argv[0]);
    return EXIT_FAILURE;
  }
  deadline = now() + 2;
  printf("Heating a plate of %d x %d cells on %d threads\n", SIZE, SIZE, N_WORKERS);
  fflush(stdout);
  set_up_plate();
  double residual = solve();
  printf("After %ld steps the centre is at %.2f degrees (residual %.4f)\n", n_steps,
         temperature[SIZE / 2][SIZE / 2], residual);
  return EXIT_SUCCESS;
}
