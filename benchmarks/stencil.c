/* A numeric OpenMP code that runs until it is stopped: diffusion with a reaction, in three regions
 * a step. */
#include <math.h>
#include <stdio.h>

enum {
  SIZE = 768
};

static double grid[SIZE][SIZE], next[SIZE][SIZE];

__attribute__((noinline)) static void diffuse(void)
{
#pragma omp parallel for
  for (int y = 1; y < SIZE - 1; y++)
    for (int x = 1; x < SIZE - 1; x++)
      next[y][x] = (grid[y - 1][x] + grid[y + 1][x] + grid[y][x - 1] + grid[y][x + 1]) / 4;
}

__attribute__((noinline)) static void react(double time)
{
#pragma omp parallel for schedule(dynamic, 8)
  for (int y = 1; y < SIZE - 1; y++)
    for (int x = 1; x < SIZE - 1; x++)
      grid[y][x] = next[y][x] + 0.01 * exp(-next[y][x]) * sin(time + 0.01 * x);
}

__attribute__((noinline)) static double norm(void)
{
  double sum = 0;

#pragma omp parallel for reduction(+ : sum)
  for (int y = 0; y < SIZE; y++)
    for (int x = 0; x < SIZE; x++)
      sum += grid[y][x] * grid[y][x];
  return sqrt(sum);
}

int main(void)
{
  for (long step = 0; isfinite(norm()); step++) {
    diffuse();
    react(0.1 * (double)step);
  }
  puts("diverged");
  return 1;
}
