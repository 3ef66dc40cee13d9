/* The functions that the wrappers of waits stand in front of. */
#pragma once

#include "next.h"

#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>

/* An agent that was built on an older glibc may run on one that has these. */
#if !__GLIBC_PREREQ(2, 30)
int pthread_mutex_clocklock(pthread_mutex_t *, clockid_t, const struct timespec *);
int pthread_cond_clockwait(pthread_cond_t *, pthread_mutex_t *, clockid_t, const struct timespec *);
int pthread_rwlock_clockrdlock(pthread_rwlock_t *, clockid_t, const struct timespec *);
int pthread_rwlock_clockwrlock(pthread_rwlock_t *, clockid_t, const struct timespec *);
int sem_clockwait(sem_t *, clockid_t, const struct timespec *);
#endif
#if !__GLIBC_PREREQ(2, 31)
int pthread_clockjoin_np(pthread_t, void **, clockid_t, const struct timespec *);
#endif

/* clang-format off */
/* With the minor version of glibc that has it first, and what it returns on an older one. */
#define CALOR_CLOCK_WAIT_FUNCTIONS(X) \
  X(pthread_mutex_clocklock, 30, ENOSYS) X(pthread_cond_clockwait, 30, ENOSYS) \
  X(pthread_rwlock_clockrdlock, 30, ENOSYS) X(pthread_rwlock_clockwrlock, 30, ENOSYS) \
  X(sem_clockwait, 30, -1) X(pthread_clockjoin_np, 31, ENOSYS)

#define CALOR_WAIT_FUNCTIONS(X) \
  X(pthread_mutex_init) X(pthread_mutex_destroy) X(pthread_mutex_lock) X(pthread_mutex_trylock) \
  X(pthread_mutex_timedlock) X(pthread_mutex_unlock) \
  X(mtx_init) X(mtx_destroy) X(mtx_lock) X(mtx_trylock) X(mtx_timedlock) X(mtx_unlock) \
  X(cnd_init) X(cnd_destroy) X(cnd_wait) X(cnd_timedwait) X(cnd_signal) X(cnd_broadcast) \
  X(pthread_rwlock_init) X(pthread_rwlock_destroy) X(pthread_rwlock_unlock) \
  X(pthread_rwlock_rdlock) X(pthread_rwlock_tryrdlock) X(pthread_rwlock_timedrdlock) \
  X(pthread_rwlock_wrlock) X(pthread_rwlock_trywrlock) X(pthread_rwlock_timedwrlock) \
  X(pthread_spin_init) X(pthread_spin_destroy) X(pthread_spin_lock) X(pthread_spin_trylock) \
  X(pthread_spin_unlock) \
  X(pthread_barrier_init) X(pthread_barrier_destroy) X(pthread_barrier_wait) \
  X(sem_init) X(sem_destroy) X(sem_close) X(sem_wait) X(sem_trywait) X(sem_timedwait) X(sem_post) \
  X(pthread_once) X(call_once) \
  X(pthread_join) X(pthread_timedjoin_np) X(thrd_join) \
  X(sleep) X(usleep) X(nanosleep) X(clock_nanosleep) X(thrd_sleep)

/* Each of these has two versions, which lay a condition out differently. */
#define CALOR_CONDITION_FUNCTIONS(X) \
  X(pthread_cond_init) X(pthread_cond_destroy) X(pthread_cond_wait) X(pthread_cond_timedwait) \
  X(pthread_cond_signal) X(pthread_cond_broadcast)
/* clang-format on */

#define CALOR_OLD_CONDITION_VERSION "GLIBC_2.2.5"
#define CALOR_NEW_CONDITION_VERSION "GLIBC_2.3.2"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
typedef struct {
#define CALOR_WAIT_FIELD(name, ...) __typeof__(name) *name;
#define CALOR_OLD_WAIT_FIELD(name) __typeof__(name) *old_##name;
  CALOR_WAIT_FUNCTIONS(CALOR_WAIT_FIELD)
  CALOR_CLOCK_WAIT_FUNCTIONS(CALOR_WAIT_FIELD)
  CALOR_CONDITION_FUNCTIONS(CALOR_WAIT_FIELD)
  CALOR_CONDITION_FUNCTIONS(CALOR_OLD_WAIT_FIELD)
#undef CALOR_OLD_WAIT_FIELD
#undef CALOR_WAIT_FIELD
  /* They have been looked up, and no library such as ThreadSanitizer stands before glibc. */
  bool is_glibc;
} CalorWaitFunctions;
/* NOLINTEND(bugprone-macro-parentheses) */

extern CalorWaitFunctions calor_wait_next __attribute__((visibility("hidden")));

/* Looks them all up: at the first call, which may come before any constructor, or else in one. */
void calor_wait_next_resolve(void);

#define CALOR_WAIT_NEXT(name)                                                                      \
  (__builtin_expect(calor_wait_next.name != NULL, true)                                            \
       ? calor_wait_next.name                                                                      \
       : (calor_wait_next_resolve(), calor_wait_next.name))

/* The path of the library with this code or variable, "" for the program, or NULL. */
const char *calor_library_at(uintptr_t runtime_address);
/* Whether the code is in a library whose file name starts with one of these. */
bool calor_code_is_in(uintptr_t runtime_address, const char *const *prefixes);
