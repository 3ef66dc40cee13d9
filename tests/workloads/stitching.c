/* OpenMP regions within one another, and then two that alternate far faster than samples come. */
#include "scenes.h"

#include <omp.h>

enum {
  N_ROUNDS = 15000
};

#define STAY() __asm__ volatile("")

static NOINLINE void innermost(void)
{
  MEASURED("innermost", SPIN(0.04));
}

static NOINLINE void nest(int levels)
{
#pragma omp parallel num_threads(2)
  {
    if (levels > 1)
      nest(levels - 1);
    else
      innermost();
    STAY();
  }
  STAY();
}

#define DEFINE_STEP(name, n_turns)                                                                 \
  static NOINLINE void name(void)                                                                  \
  {                                                                                                \
    for (volatile int turn = 0; turn < (n_turns); turn++)                                          \
      continue;                                                                                    \
  }

DEFINE_STEP(tick_work, 3000)
DEFINE_STEP(tock_work, 3001)
DEFINE_STEP(serial_work, 3002)

static NOINLINE void tick(void)
{
#pragma omp parallel num_threads(2)
  tick_work();
  STAY();
}

static NOINLINE void tock(void)
{
#pragma omp parallel num_threads(2)
  tock_work();
  STAY();
}

int main(void)
{
  omp_set_max_active_levels(3);
  nest(3);
  for (int i = 0; i < N_ROUNDS; i++) {
    tick();
    tock();
    serial_work();
  }

  double start = wall_now();
  BURN(0.3);
  truth("idle", wall_now() - start);
  return 0;
}
