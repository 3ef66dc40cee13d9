/* The functions that the agent's wrappers stand in front of. */
#pragma once

#include <aio.h>
#include <dlfcn.h>
#include <mqueue.h>
#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>
#include <unistd.h>

#define CALOR_EXPORT __attribute__((visibility("default")))

/* An agent that was built on an older glibc may run on one that has these. */
#if !__GLIBC_PREREQ(2, 34)
pid_t _Fork(void);
int execveat(int, const char *, char *const[], char *const[], int);
#endif

/* clang-format off */
#define CALOR_NEXT_FUNCTIONS(X) \
  X(execve) X(execvpe) X(fexecve) X(posix_spawn) X(posix_spawnp) \
  X(_exit) X(quick_exit) \
  X(fork) \
  X(dlclose) \
  X(aio_fsync) X(aio_fsync64) X(aio_read) X(aio_read64) X(aio_write) X(aio_write64) \
  X(getaddrinfo_a) X(lio_listio) X(lio_listio64) X(mq_notify) X(timer_create) \
  X(popen) X(system) \
  X(sigaction) X(sigaltstack) X(syscall) \
  X(pthread_create) X(thrd_create)
/* clang-format on */

typedef struct {
#define CALOR_NEXT_FIELD(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
  CALOR_NEXT_FUNCTIONS(CALOR_NEXT_FIELD)
  CALOR_NEXT_FIELD(_Fork)
  CALOR_NEXT_FIELD(execveat)
#undef CALOR_NEXT_FIELD
} CalorNextFunctions;

extern CalorNextFunctions calor_next;

/* Looks them all up at once. Later would not do: dlsym takes a lock and clears dlerror(), and
 * wrappers are called in signal handlers and after vfork. */
void calor_next_resolve(void);

/* The version that a program which is linked today would call, or NULL. */
void *calor_next_find(const char *name);
/* For a function that came with glibc 2.`minor`. On an older one, where only a program that looks
 * for it at run time can call it, a stand-in sets ENOSYS and returns `failure`: -1 or ENOSYS. */
void *calor_next_find_newer(const char *name, int minor, int failure);

/* The lookup here serves calls before the agent's start, and libraries that were loaded since. */
#define CALOR_NEXT(name)                                                                           \
  (calor_next.name ? calor_next.name : (__typeof__(calor_next.name))calor_next_find(#name))
