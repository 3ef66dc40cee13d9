/* Spends each half of every millisecond in a function of its own. */
#include "truth.h"

static inline long half_now(void)
{
  return (long)(wall_now() * 2000) % 2;
}

NOINLINE void first_half(void)
{
  while (half_now() == 0)
    continue;
}

NOINLINE void second_half(void)
{
  while (half_now() == 1)
    continue;
}

int main(void)
{
  while (cpu_now() < 0.67) {
    first_half();
    second_half();
  }
  truth("cpu", cpu_now());
  return 0;
}
