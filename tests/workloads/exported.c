/* A little of everything that exports hold. Tests give two of the functions awkward names. */
#include "truth.h"

#include <calor.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static volatile int sink;

NOINLINE void renamed_to_be_tags(void)
{
  BURN(0.15);
}

NOINLINE void arithmetic(void)
{
  BURN(0.05);
}

static inline __attribute__((always_inline)) void folded_in(void)
{
  MEASURED("folded_in", BURN(0.1));
}

NOINLINE void two_lines(void)
{
  MEASURED("first_line", BURN(0.2));
  MEASURED("second_line", BURN(0.1));
  folded_in();
}

NOINLINE void recurse(int depth)
{
  if (depth)
    recurse(depth - 1);
  else
    renamed_to_be_tags();
  sink++;
}

static void *pass_gate(void *unused)
{
  pthread_mutex_lock(&gate);
  pthread_mutex_unlock(&gate);
  arithmetic();
  return unused;
}

int main(int argc, char **argv)
{
  enum {
    BLOCK_BYTES = 1 << 22
  };
  char *block = calloc(1, BLOCK_BYTES);
  int fd = open("written", O_WRONLY | O_CREAT, 0600);
  pthread_t thread;

  pthread_mutex_lock(&gate);
  pthread_create(&thread, NULL, pass_gate, NULL);
  calor_task_begin("outer \"task\"");
  calor_frame_begin("screen");
  calor_task_begin("inner");
  two_lines();
  calor_task_end();
  calor_frame_end("screen");
  recurse(argc > 1 ? (int)strtol(argv[1], NULL, 10) : 5);
  calor_task_end();
  pthread_mutex_unlock(&gate);
  pthread_join(thread, NULL);
  truth("written", (double)write(fd, block, BLOCK_BYTES));
  free(block);
  return close(fd);
}
