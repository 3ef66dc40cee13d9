/* Uses argv[1] seconds of CPU time. With a second argument it first deletes its own file. */
#include "truth.h"

#include <stdlib.h>
#include <unistd.h>

NOINLINE void burn(double seconds)
{
  BURN(seconds);
}

int main(int argc, char **argv)
{
  if (argc > 2)
    unlink(argv[0]);
  MEASURED("burn", burn(argc > 1 ? strtod(argv[1], NULL) : 0));
  truth("cpu", cpu_now());
  return 0;
}
