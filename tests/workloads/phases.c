/* Four phases of fixed work, each about a quarter of the run. Unlike the other workloads it does
 * not watch the clock, so its times vary with the machine as those of a real program do.
 *
 *     phases MILLIONS_OF_STEPS [FACTOR_FOR_THE_STENCIL]
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define SIZE (1 << 20)

static double grid[SIZE];
static uint32_t table[SIZE];

__attribute__((noinline)) static double stencil(long n_steps)
{
  for (long step = 0; step < n_steps; step++) {
    long i = step % (SIZE - 2) + 1;
    grid[i] = (grid[i - 1] + grid[i] + grid[i + 1] + 1) * 0.25;
  }
  return grid[SIZE / 2];
}

__attribute__((noinline)) static double series(long n_steps)
{
  double sum = 0;
  for (long step = 1; step <= n_steps; step++)
    sum = sum * 0.5 + 1 / (double)step;
  return sum;
}

__attribute__((noinline)) static double scatter(long n_steps)
{
  uint32_t state = 1;
  for (long step = 0; step < n_steps; step++) {
    state = state * 1664525 + 1013904223;
    table[state >> 12] += state;
  }
  return table[state % SIZE];
}

__attribute__((noinline)) static double collatz(long n_steps)
{
  uint64_t value = 27;
  for (long step = 0; step < n_steps; step++)
    value = value == 1 ? (uint64_t)step + 2 : value % 2 ? 3 * value + 1 : value / 2;
  return (double)value;
}

int main(int argc, char **argv)
{
  double n_steps = 1e6 * (argc > 1 ? strtod(argv[1], NULL) : 100);
  double factor = argc > 2 ? strtod(argv[2], NULL) : 1;
  double sum = stencil((long)(n_steps * factor));
  sum += series((long)(n_steps * 2));
  sum += scatter((long)(n_steps * 2));
  sum += collatz((long)n_steps);
  printf("%g\n", sum);
  return 0;
}
