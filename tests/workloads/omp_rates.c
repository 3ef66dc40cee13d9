/* More regions and iterations than can be logged or timed. With an argument, it is
 * killed within a region instead. */
#include "truth.h"

#include <signal.h>
#include <unistd.h>

static volatile int sink;
static double within;

NOINLINE void brief(void)
{
#pragma omp parallel num_threads(1)
  {
    double start = wall_now();
    for (int i = 0; i < 1000; i++)
      sink = i;
    within += wall_now() - start;
  }
}

NOINLINE void tiny_chunks(void)
{
#pragma omp parallel for schedule(monotonic : dynamic) num_threads(2)
  for (int i = 0; i < 300000; i++)
    __asm__ volatile("");
}

NOINLINE void fatal(void)
{
#pragma omp parallel num_threads(2)
  {
    usleep(400000);
    kill(getpid(), SIGKILL);
  }
}

int main(int argc, char **argv)
{
  if (argc > 1)
    fatal();

  double start = wall_now();
  for (int i = 0; i < 100000; i++)
    brief();
  truth("brief.most", wall_now() - start);
  truth("brief.least", within);
  tiny_chunks();
  return 0;
}
