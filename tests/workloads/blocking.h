/* Makes one thread wait for another for certain, however busy the machine is. Nothing in here is a
 * call that Calor traces. */
#pragma once

#include "scenes.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  HOLD_MS = 30
};

static long blocking_tid;

static inline void pause_ms(int milliseconds)
{
  poll(NULL, 0, milliseconds);
}

static inline int is_asleep(long tid)
{
  char path[64], text[256] = "";
  snprintf(path, sizeof path, "/proc/%ld/stat", tid);
  int fd = open(path, O_RDONLY);
  EXPECT(fd >= 0 && read(fd, text, sizeof text - 1) > 0);
  close(fd);
  return strrchr(text, ')')[2] == 'S';
}

static inline void announce_wait(void)
{
  __atomic_store_n(&blocking_tid, syscall(SYS_gettid), __ATOMIC_RELAXED);
}

/* Returns once the thread that announced a wait has slept or spun for a while. */
static inline void let_it_wait(void)
{
  long tid;
  while (!(tid = __atomic_exchange_n(&blocking_tid, 0, __ATOMIC_RELAXED)))
    pause_ms(1);

  clockid_t clock = (clockid_t)(~(unsigned long)tid << 3 | 6);
  double until = clock_seconds(clock) + 0.02;
  while (!is_asleep(tid) && clock_seconds(clock) < until)
    pause_ms(1);
  pause_ms(HOLD_MS);
}

/* Prints how long a statement took. */
#define TIMED(key, statement)                                                                      \
  do {                                                                                             \
    double start_ = wall_now();                                                                    \
    statement;                                                                                     \
    truth(key, wall_now() - start_);                                                               \
  } while (0)

/* Likewise, for one that waits until another thread has returned from let_it_wait(). */
#define WAITS(key, statement) TIMED(key, announce_wait(); statement)

static inline struct timespec in_ms(clockid_t clock, long milliseconds)
{
  struct timespec time;
  clock_gettime(clock, &time);
  long nanoseconds = time.tv_nsec + milliseconds % 1000 * 1000000;
  time.tv_sec += milliseconds / 1000 + nanoseconds / 1000000000;
  time.tv_nsec = nanoseconds % 1000000000;
  return time;
}
