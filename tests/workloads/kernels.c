/* Loops of known kinds of arithmetic. Each runs for a fixed CPU time. */
#include "truth.h"

#include <math.h>
#include <stdlib.h>

enum {
  SMALL = 1024,
  LARGE = 4 << 20
};

static double x[LARGE], y[LARGE];
static unsigned words[SMALL];
static volatile double sink;

NOINLINE void axpy(int n)
{
  for (int i = 0; i < n; i++) /* axpy */
    y[i] += 1e-9 * x[i];
}

NOINLINE void triad(int n)
{
  for (int i = 0; i < n; i++) /* triad */
    y[i] = 0.5 * y[i] + x[i];
}

static inline double recur(double value, int n)
{
  for (int i = 0; i < n; i++) /* recur */
    value = value * 0.5 + x[i];
  return value;
}

NOINLINE void twice(int n)
{
  sink = recur(sink, n);
  sink = recur(sink + 1, n / 2);
}

NOINLINE void nest(int n)
{
#pragma omp parallel for num_threads(1)
  for (int row = 0; row < n; row++) { /* nest: outer */
    if (x[row] < 0)
      abort();
    double value = 1;
    for (int i = 0; i < 16 + n % 2; i++) { /* nest: inner */
      if (x[i] < 0)
        break;
      value = value / 3 + x[i];
    }
    sink = value;
  }
}

/* The division ends its basic block, so its samples land in the next. */
NOINLINE void divide(int n)
{
  double value = 1e300;
  for (int i = 0; i < n; i++)
    __asm__ volatile("test %2, %2; js 1f; divsd %1, %0; 1:" : "+x"(value) : "x"(1.0001), "r"(i));
}

NOINLINE void integers(int n)
{
  for (int i = 0; i < n; i++) /* integers */
    words[i] = words[i] * 5 + (words[i] >> 3);
}

NOINLINE void library(int n)
{
  for (int i = 0; i < n; i++) /* library */
    sink = exp(x[i]);
}

NOINLINE void interpret(int n)
{
  unsigned value = words[0];
  for (int i = 0; i < n; i++) { /* interpret */
    switch ((value >> 8) % 6) {
    case 0:
      value = value * 77 + 1001;
      break;
    case 1:
      value += 12345;
      break;
    case 2:
      value ^= value << 7 | 256;
      break;
    case 3:
      value -= 777;
      break;
    case 4:
      value = value / 3 + 511;
      break;
    default:
      value = ~value * 9;
    }
  }
  words[0] = value;
}

static void run(const char *key, void (*kernel)(int), int n, int n_rounds)
{
  double start = cpu_now();
  FOR_CPU_TIME (0.12)
    for (int round = 0; round < n_rounds; round++)
      kernel(n);
  truth(key, cpu_now() - start);
}

int main(int argc, char **argv)
{
  int more = argc - 1;
  for (int i = 0; i < LARGE; i++)
    x[i] = y[i] = 1;
  run("axpy", axpy, SMALL + more, 10000);
  run("triad", triad, LARGE - more, 1);
  run("twice", twice, SMALL + more, 500);
  run("nest", nest, 8 * SMALL + more, 10);
  run("divide", divide, SMALL + more, 500);
  run("integers", integers, SMALL - more, 10000);
  /* Few of its samples meet arithmetic. */
  for (int i = 0; i < 3; i++)
    run("library", library, SMALL + more, 500);
  run("interpret", interpret, SMALL + more, 500);
  return 0;
}
