/* Runs generated code, and names it in /tmp/perf-PID.map as a runtime would. */
#include "truth.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* push rbp; mov rbp, rsp; again: dec rdi; jnz again; pop rbp; ret */
static const unsigned char count_down[] = { 0x55, 0x48, 0x89, 0xe5, 0x48, 0xff,
                                            0xcf, 0x75, 0xfb, 0x5d, 0xc3 };

NOINLINE void call_generated(void (*code)(long))
{
  FOR_CPU_TIME (0.3)
    code(1000000);
}

int main(void)
{
  void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char path[64];

  memcpy(code, count_down, sizeof count_down);
  mprotect(code, 4096, PROT_READ | PROT_EXEC);
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());

  FILE *map = fopen(path, "w");
  fprintf(map, "%lx %zx generated code\n", (unsigned long)code, sizeof count_down);
  fclose(map);
  truth("pid", getpid());
  MEASURED("generated", call_generated((void (*)(long))code));
  return 0;
}
