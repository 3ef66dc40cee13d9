/* For workloads that hold several small programs, of which the first argument picks one. */
#pragma once

#include "truth.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                          \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      fprintf(stderr, "%s:%d: disturbed: %s\n", __FILE__, __LINE__, #condition);                   \
      exit(1);                                                                                     \
    }                                                                                              \
  } while (0)

/* Like BURN, but by the ticks that meet the thread, so that its number of samples is certain. */
#define THREAD_TICK_CLOCK ((clockid_t)-4)
#define SPIN(seconds)                                                                              \
  for (double end_ = clock_seconds(THREAD_TICK_CLOCK) + (seconds);                                 \
       clock_seconds(THREAD_TICK_CLOCK) < end_;)                                                   \
    for (volatile int turn_ = 0; turn_ < 100000; turn_++)                                          \
  continue

typedef struct {
  const char *name;
  void (*run)(void);
} Scene;

/* The arguments after the scene's name. */
static char **scene_arguments;

static inline int run_scene(const Scene *scenes, char **argv)
{
  while (scenes->name && argv[1] && strcmp(scenes->name, argv[1]) != 0)
    scenes++;
  EXPECT(scenes->name && argv[1]);
  scene_arguments = argv + 2;
  scenes->run();
  return 0;
}

static inline pthread_t start_thread(void *(*routine)(void *))
{
  pthread_t thread;
  EXPECT(pthread_create(&thread, NULL, routine, NULL) == 0);
  return thread;
}

/* The time that a test expects to find sampled, whatever else the scene does. */
__attribute__((unused)) static NOINLINE void work(double seconds)
{
  MEASURED("work", SPIN(seconds));
}
