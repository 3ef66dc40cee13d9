/* Workloads measure themselves and print "truth KEY VALUE" for a profile to be held against. */
#pragma once

#include <stdio.h>
#include <time.h>

#define NOINLINE __attribute__((noinline))

static inline double clock_seconds(clockid_t clock)
{
  struct timespec t;
  clock_gettime(clock, &t);
  return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

static inline double cpu_now(void)
{
  return clock_seconds(CLOCK_THREAD_CPUTIME_ID);
}
static inline double wall_now(void)
{
  return clock_seconds(CLOCK_MONOTONIC);
}

/* Values printed under the same key add up. */
static inline void truth(const char *key, double value)
{
  printf("truth %s %.6f\n", key, value);
  fflush(stdout);
}

/* Repeats a statement until the thread has used this much more CPU time. It seldom reads the
 * thread's clock: that invites the scheduler to switch between ticks, and on a busy machine tens of
 * milliseconds then pass with no sample. */
#define FOR_CPU_TIME(seconds)                                                                      \
  for (double until_ = cpu_now() + (seconds), left_; (left_ = until_ - cpu_now()) > 0;)            \
    for (double end_ = clock_seconds(CLOCK_MONOTONIC) + left_;                                     \
         clock_seconds(CLOCK_MONOTONIC) < end_;)

/* A macro, so that the time belongs to the line and the function that use it. */
#define BURN(seconds)                                                                              \
  do {                                                                                             \
    double x_ = 1;                                                                                 \
    FOR_CPU_TIME (seconds)                                                                         \
      for (int i_ = 0; i_ < 100000; i_++)                                                          \
        x_ = x_ * 1.0000001 + 1e-9;                                                                \
    volatile double keep_ = x_;                                                                    \
    (void)keep_;                                                                                   \
  } while (0)

/* Runs a statement and prints the CPU time that it took on this thread. */
#define MEASURED(key, statement)                                                                   \
  do {                                                                                             \
    double start_ = cpu_now();                                                                     \
    statement;                                                                                     \
    truth(key, cpu_now() - start_);                                                                \
  } while (0)
