/* Stacks that unwinders lose. Each via_* function's total time is known. */
#include "truth.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static volatile int sink;

NOINLINE void leaf(void)
{
  BURN(0.3);
}

NOINLINE void recurse(int depth)
{
  volatile char pad[200];
  pad[0] = (char)depth;
  if (depth > 0)
    recurse(depth - 1);
  else
    leaf();
  sink = pad[0];
}

NOINLINE void via_recursion(void)
{
  recurse(1000);
  sink++;
}

NOINLINE void via_big_frame(void)
{
  volatile char pad[256 * 1024];
  pad[sink & 1] = 1;
  leaf();
  sink = pad[sink & 1];
}

NOINLINE void via_realigned_frame(int length)
{
  _Alignas(64) volatile char aligned[64];
  volatile char variable[length];
  aligned[0] = variable[0] = 1;
  leaf();
  sink = aligned[0] + variable[0];
}

static int slow_compare(const void *a, const void *b)
{
  leaf();
  return *(const int *)a - *(const int *)b;
}

NOINLINE void via_libc_callback(void)
{
  int pair[] = { 2, 1 };
  qsort(pair, 2, sizeof *pair, slow_compare);
  sink = pair[0];
}

static void on_signal(int number)
{
  leaf();
  sink = number;
}

NOINLINE void via_signal(void)
{
  signal(SIGUSR1, on_signal);
  raise(SIGUSR1);
  sink++;
}

NOINLINE void via_vdso(void)
{
  FOR_CPU_TIME (0.3)
    for (int i = 0; i < 10000; i++)
      sink = (int)wall_now();
}

NOINLINE void via_kernel(void)
{
  static char buffer[1 << 16];
  int fd = open("/dev/urandom", O_RDONLY);
  FOR_CPU_TIME (0.4)
    sink = (int)read(fd, buffer, sizeof buffer);
  close(fd);
}

int main(int argc, char **argv)
{
  (void)argv;
  MEASURED("via_recursion", via_recursion());
  MEASURED("via_big_frame", via_big_frame());
  MEASURED("via_realigned_frame", via_realigned_frame(argc + 100));
  MEASURED("via_libc_callback", via_libc_callback());
  MEASURED("via_signal", via_signal());
  MEASURED("via_vdso", via_vdso());
  MEASURED("via_kernel", via_kernel());
  truth("cpu", cpu_now());
  return 0;
}
