/* Each file here is two programs: a correct one, and with -DRACY=1 one that has a race at the lines
 * marked "race"; its first line says what is wrong there. Those named atomic_* order by atomics,
 * which only a sanitizer can judge. */
#pragma once

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef RACY
#define RACY 0
#endif

enum {
  N = 64
};

static inline void run_pair(void *(*first)(void *), void *(*second)(void *))
{
  pthread_t threads[2];

  pthread_create(&threads[0], NULL, first, (void *)0);
  pthread_create(&threads[1], NULL, second, (void *)1);
  pthread_join(threads[0], NULL);
  pthread_join(threads[1], NULL);
}

/* Keeps a read from being optimized away, by the compiler or by Valgrind. */
static inline void use(long value)
{
  volatile long copy = value;

  __asm__ volatile("" : : "r"(copy) : "memory");
}
