/* Four phases of fixed work. It does not watch the clock, so its times vary with the machine as
 * those of a real program do. Its arguments are the millions of steps of each phase. */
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
  double (*const phases[])(long) = { stencil, series, scatter, collatz };
  double sum = 0;
  for (int i = 0; i < 4 && i + 1 < argc; i++)
    sum += phases[i]((long)(1e6 * strtod(argv[i + 1], NULL)));
  printf("%g\n", sum);
  return 0;
}
