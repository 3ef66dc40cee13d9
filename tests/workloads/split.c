/* Known CPU time per function, line, inlined function and caller. argv[1] scales `tunable`. */
#include "truth.h"

#include <stdlib.h>

NOINLINE void two_lines(void)
{
  MEASURED("first_line", BURN(0.6));
  MEASURED("second_line", BURN(0.2));
}

static inline __attribute__((always_inline)) void inlined(void)
{
  BURN(0.3);
}

NOINLINE void host(void)
{
  MEASURED("inlined", inlined());
}
NOINLINE void shared_leaf(double seconds)
{
  BURN(seconds);
}
NOINLINE void heavy_caller(void)
{
  MEASURED("heavy_caller", shared_leaf(0.45));
}
NOINLINE void light_caller(void)
{
  MEASURED("light_caller", shared_leaf(0.15));
}
NOINLINE void tunable(double scale)
{
  MEASURED("tunable", BURN(0.5 * scale));
}

int main(int argc, char **argv)
{
  two_lines();
  host();
  heavy_caller();
  light_caller();
  tunable(argc > 1 ? atof(argv[1]) : 1);
  truth("cpu", cpu_now());
  return 0;
}
