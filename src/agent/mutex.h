/* What the agent reads of glibc's mutexes, whose layout static initializers have fixed for good. */
#pragma once

#include "waits/wait.h"

enum {
  CALOR_MUTEX_ROBUST = 16,
  CALOR_MUTEX_HAS_CEILING = 64,
  CALOR_MUTEX_SHARED = 128, /* set in every robust mutex too */
};

#define CALOR_MUTEX_FIELD(mutex, field) __atomic_load_n(&(mutex)->__data.field, __ATOMIC_RELAXED)

static inline bool calor_mutex_is_mine(pthread_mutex_t *mutex)
{
  return CALOR_MUTEX_FIELD(mutex, __owner) == (int)calor_trace_tid();
}

/* Comes before a call that unlocks the mutex, unless it is recursive and locked more than once. */
#define CALOR_RELEASE_MUTEX(mutex, name)                                                           \
  CALOR_RELEASE(mutex, CALOR_MUTEX_FIELD(mutex, __count) > 1 ? NULL : CALOR_WAIT_NEXT(name))
