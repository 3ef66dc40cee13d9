/* Causes page faults and context switches in known numbers, places and memory objects.
 * Usage: events faults|objects|threads|switches|churn|waiting|pausing */
#define _GNU_SOURCE
#include "truth.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef PAUSES
#include <calor.h>
#endif

#define PAGE ((size_t)4096)

static _Alignas(4096) char global_table[3000 * PAGE];
volatile long watched;

static struct rusage usage(void)
{
  struct rusage own;
  getrusage(RUSAGE_THREAD, &own);
  return own;
}

static inline __attribute__((always_inline)) void touch(const char *key, volatile char *memory,
                                                        size_t n_pages)
{
  long before = usage().ru_minflt;
  for (size_t i = 0; i < n_pages; i++)
    memory[i * PAGE] = 1; /* the store that faults */
  truth(key, (double)(usage().ru_minflt - before));
}

static inline __attribute__((always_inline)) char *map(size_t n_pages, int flags, int fd)
{
  char *memory = mmap(NULL, n_pages * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | flags, fd, 0);
  if (memory == MAP_FAILED)
    abort();
  return memory;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_TOUCH(name, n_pages)                                                                \
  NOINLINE void *name(void *unused)                                                                \
  {                                                                                                \
    char *memory = map(n_pages, MAP_ANONYMOUS, -1);                                                \
    touch(#name, memory, n_pages);                                                                 \
    munmap(memory, (n_pages)*PAGE);                                                                \
    return unused;                                                                                 \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_TOUCH(touch_many, 6000)
DEFINE_TOUCH(touch_few, 2000)

/* The second block gets the address of the first. */
#define DEFINE_BLOCK(name, n_pages)                                                                \
  NOINLINE void name(void)                                                                         \
  {                                                                                                \
    char *block = malloc(12000 * PAGE);                                                            \
    touch(#name, block, n_pages);                                                                  \
    free(block);                                                                                   \
  }

DEFINE_BLOCK(first_block, 4000)
DEFINE_BLOCK(second_block, 1500)

NOINLINE void deep_frame(void)
{
  char frame[1000 * PAGE];
  touch("stack", frame, 1000);
}

static void objects(void)
{
  touch("global_table", global_table, 3000);
  first_block();
  second_block();
  touch_few(NULL);
  deep_frame();

  int fd = open("mapped.dat", O_RDWR | O_CREAT, 0644);
  if (fd < 0 || ftruncate(fd, 1200 * PAGE) != 0)
    abort();
  touch("file", map(1200, 0, fd), 1200);
}

static void faults(void)
{
  touch_many(NULL);
  touch_few(NULL);
  for (int i = 0; i < 500; i++)
    watched++;
}

static void threads(void)
{
  pthread_t thread;

  pthread_create(&thread, NULL, touch_many, NULL);
  pthread_join(thread, NULL);
  if (fork() == 0) {
    touch_few(NULL);
    exit(0);
  }
  wait(NULL);
}

NOINLINE void switches(void)
{
  for (int i = 0; i < 400; i++)
    usleep(100);
  struct rusage own = usage();
  truth("switches", (double)(own.ru_nvcsw + own.ru_nivcsw));
}

static void churn(void)
{
  for (int i = 0; i < 300000; i++) {
    void *volatile block = malloc(20000);
    free(block);
  }
  first_block();
}

/* Takes one step for each line of its input. */
static void waiting(void)
{
  char line[16];

  for (truth("ready", 1); fgets(line, sizeof line, stdin);)
    (line[0] == 'm' ? touch_many : touch_few)(NULL);
}

static void pausing(void)
{
#ifdef PAUSES
  calor_pause();
  touch_many(NULL);
  calor_resume();
#endif
  touch_few(NULL);
}

int main(int argc, char **argv)
{
  static const struct {
    const char *name;
    void (*run)(void);
  } scenes[] = {
    { "faults", faults }, { "objects", objects }, { "threads", threads }, { "switches", switches },
    { "churn", churn },   { "waiting", waiting }, { "pausing", pausing },
  };

  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
  for (size_t i = 0; argc == 2 && i < sizeof scenes / sizeof *scenes; i++) {
    if (strcmp(argv[1], scenes[i].name) == 0) {
      scenes[i].run();
      return 0;
    }
  }
  return 2;
}
