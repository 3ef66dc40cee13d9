/* One wait in each of glibc's calls. For each NAME, wait_NAME() waits for the variable NAME while
 * hold_NAME() keeps it from going on. */
#define _GNU_SOURCE
#include "blocking.h"

#include <errno.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <threads.h>

int old_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex);
int old_cond_signal(pthread_cond_t *cond);
__asm__(".symver old_cond_wait, pthread_cond_wait@GLIBC_2.2.5");
__asm__(".symver old_cond_signal, pthread_cond_signal@GLIBC_2.2.5");

static struct timespec late, late_monotonic;
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static mtx_t c11_guard;

#define PAIR(type, name, take, give, waiting, after)                                               \
  static type name;                                                                                \
  static NOINLINE void *wait_##name(void *unused)                                                  \
  {                                                                                                \
    __auto_type it = &(name);                                                                      \
    WAITS(#name, EXPECT((waiting) == 0));                                                          \
    after;                                                                                         \
    return it ? unused : NULL;                                                                     \
  }                                                                                                \
  static NOINLINE void hold_##name(void)                                                           \
  {                                                                                                \
    __auto_type it = &(name);                                                                      \
    take;                                                                                          \
    pthread_t thread = start_thread(wait_##name);                                                  \
    let_it_wait();                                                                                 \
    give;                                                                                          \
    while (pthread_tryjoin_np(thread, NULL) != 0)                                                  \
      pause_ms(1);                                                                                 \
  }

#define MUTEX(name, waiting)                                                                       \
  PAIR(pthread_mutex_t, name, pthread_mutex_lock(it), pthread_mutex_unlock(it), waiting,           \
       pthread_mutex_unlock(it))
#define RW_LOCK(name, take, waiting)                                                               \
  PAIR(pthread_rwlock_t, name, take(it), pthread_rwlock_unlock(it), waiting,                       \
       pthread_rwlock_unlock(it))
#define CONDITION(name, wake, waiting)                                                             \
  PAIR(pthread_cond_t, name, , wake(it), pthread_mutex_lock(&guard) || (waiting),                  \
       pthread_mutex_unlock(&guard))
#define C11_CONDITION(name, wake, waiting)                                                         \
  PAIR(cnd_t, name, cnd_init(it), wake(it), mtx_lock(&c11_guard) || (waiting),                     \
       mtx_unlock(&c11_guard))
#define SEMAPHORE(name, waiting) PAIR(sem_t, name, sem_init(it, 0, 0), sem_post(it), waiting, )

MUTEX(plain_lock, pthread_mutex_lock(it))
MUTEX(timed_lock, pthread_mutex_timedlock(it, &late))
MUTEX(clock_lock, pthread_mutex_clocklock(it, CLOCK_MONOTONIC, &late_monotonic))
MUTEX(checking_lock, pthread_mutex_lock(it))
MUTEX(robust_lock, pthread_mutex_lock(it))
MUTEX(inheriting_lock, pthread_mutex_lock(it))
MUTEX(shared_lock, pthread_mutex_lock(it))

static NOINLINE void lock_again(pthread_mutex_t *mutex)
{
  pthread_mutex_lock(mutex);
  pause_ms(HOLD_MS);
  EXPECT(pthread_mutex_unlock(mutex) == 0);
}

PAIR(pthread_mutex_t, recursive_lock, pthread_mutex_lock(it),
     (lock_again(it), pthread_mutex_unlock(it)), pthread_mutex_lock(it), pthread_mutex_unlock(it))
PAIR(pthread_mutex_t, tried_lock, EXPECT(pthread_mutex_trylock(it) == 0), pthread_mutex_unlock(it),
     pthread_mutex_lock(it), pthread_mutex_unlock(it))
PAIR(mtx_t, c11_lock, (mtx_init(it, mtx_plain), mtx_lock(it)), mtx_unlock(it), mtx_lock(it),
     mtx_unlock(it))
PAIR(mtx_t, c11_timed_lock, (mtx_init(it, mtx_timed), mtx_trylock(it)), mtx_unlock(it),
     mtx_timedlock(it, &late), mtx_unlock(it))
PAIR(pthread_spinlock_t, spin_lock, (pthread_spin_init(it, 0), pthread_spin_lock(it)),
     pthread_spin_unlock(it), pthread_spin_lock(it), pthread_spin_unlock(it))

RW_LOCK(read_lock, pthread_rwlock_wrlock, pthread_rwlock_rdlock(it))
RW_LOCK(write_lock, pthread_rwlock_rdlock, pthread_rwlock_wrlock(it))
RW_LOCK(timed_read_lock, pthread_rwlock_trywrlock, pthread_rwlock_timedrdlock(it, &late))
RW_LOCK(timed_write_lock, pthread_rwlock_tryrdlock, pthread_rwlock_timedwrlock(it, &late))
RW_LOCK(clock_read_lock, pthread_rwlock_wrlock,
        pthread_rwlock_clockrdlock(it, CLOCK_MONOTONIC, &late_monotonic))
RW_LOCK(clock_write_lock, pthread_rwlock_wrlock,
        pthread_rwlock_clockwrlock(it, CLOCK_MONOTONIC, &late_monotonic))

CONDITION(plain_cond, pthread_cond_signal, pthread_cond_wait(it, &guard))
CONDITION(old_cond, old_cond_signal, old_cond_wait(it, &guard))
CONDITION(timed_cond, pthread_cond_broadcast, pthread_cond_timedwait(it, &guard, &late))
CONDITION(clock_cond, pthread_cond_signal,
          pthread_cond_clockwait(it, &guard, CLOCK_MONOTONIC, &late_monotonic))
C11_CONDITION(c11_cond, cnd_signal, cnd_wait(it, &c11_guard))
C11_CONDITION(c11_timed_cond, cnd_broadcast, cnd_timedwait(it, &c11_guard, &late))

SEMAPHORE(plain_sem, sem_wait(it))
SEMAPHORE(timed_sem, sem_timedwait(it, &late))
SEMAPHORE(clock_sem, sem_clockwait(it, CLOCK_MONOTONIC, &late_monotonic))

PAIR(pthread_barrier_t, barrier, pthread_barrier_init(it, NULL, 2), pthread_barrier_wait(it),
     pthread_barrier_wait(it), )
PAIR(int, futex, , syscall(SYS_futex, it, FUTEX_WAKE_PRIVATE, 1),
     syscall(SYS_futex, it, FUTEX_WAIT_PRIVATE, 0, NULL), )

static pthread_once_t once;

static NOINLINE void *wait_once(void *unused)
{
  WAITS("once", pthread_once(&once, abort));
  return unused;
}

static pthread_t once_waiter;

static void hold_once(void)
{
  once_waiter = start_thread(wait_once);
  let_it_wait();
}

static void *outlive(void *unused)
{
  let_it_wait();
  return unused;
}

/* These have no variable. */
#define ALONE(name, statement)                                                                     \
  static NOINLINE void wait_##name(void)                                                           \
  {                                                                                                \
    statement;                                                                                     \
  }
#define JOIN(name, call)                                                                           \
  ALONE(name, pthread_t it = start_thread(outlive); WAITS(#name, EXPECT((call) == 0)))
#define SLEEP(name, call) ALONE(name, TIMED(#name, EXPECT((call) == 0)))

static const struct timespec nap = { 0, HOLD_MS * 1000000 };

JOIN(plain_join, pthread_join(it, NULL))
JOIN(timed_join, pthread_timedjoin_np(it, NULL, &late))
JOIN(clock_join, pthread_clockjoin_np(it, NULL, CLOCK_MONOTONIC, &late_monotonic))
JOIN(c11_join, thrd_join(it, NULL))
SLEEP(second_sleep, sleep(0))
SLEEP(micro_sleep, usleep(HOLD_MS * 1000))
SLEEP(nano_sleep, nanosleep(&nap, NULL))
SLEEP(clock_sleep, clock_nanosleep(CLOCK_MONOTONIC, 0, &nap, NULL))
SLEEP(c11_sleep, thrd_sleep(&nap, NULL))

static void set_up(pthread_mutex_t *mutex, int (*set)(pthread_mutexattr_t *, int), int value)
{
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  EXPECT(set(&attributes, value) == 0 && pthread_mutex_init(mutex, &attributes) == 0);
}

static NOINLINE void never_wait(void)
{
  static pthread_rwlock_t free_lock;
  static sem_t full_sem;
  sem_init(&full_sem, 0, 10000);
  for (int i = 0; i < 10000; i++) {
    pthread_mutex_lock(&guard);
    pthread_mutex_unlock(&guard);
    pthread_mutex_lock(&robust_lock);
    pthread_mutex_unlock(&robust_lock);
    pthread_rwlock_rdlock(&free_lock);
    pthread_rwlock_unlock(&free_lock);
    sem_wait(&full_sem);
    EXPECT(syscall(SYS_futex, &futex, FUTEX_WAIT_PRIVATE, 1, NULL) == -1 && errno == EAGAIN);
  }
}

int main(void)
{
  /* clang-format off */
  static void (*const steps[])(void) = {
    never_wait,
    hold_plain_lock, hold_timed_lock, hold_clock_lock, hold_checking_lock, hold_robust_lock,
    hold_inheriting_lock, hold_shared_lock, hold_recursive_lock, hold_tried_lock, hold_c11_lock,
    hold_c11_timed_lock, hold_spin_lock,
    hold_read_lock, hold_write_lock, hold_timed_read_lock, hold_timed_write_lock,
    hold_clock_read_lock, hold_clock_write_lock,
    hold_plain_cond, hold_old_cond, hold_timed_cond, hold_clock_cond, hold_c11_cond,
    hold_c11_timed_cond,
    hold_plain_sem, hold_timed_sem, hold_clock_sem, hold_barrier, hold_futex,
    wait_plain_join, wait_timed_join, wait_clock_join, wait_c11_join,
    wait_second_sleep, wait_micro_sleep, wait_nano_sleep, wait_clock_sleep, wait_c11_sleep,
  };
  /* clang-format on */

  late = in_ms(CLOCK_REALTIME, 600000);
  late_monotonic = in_ms(CLOCK_MONOTONIC, 600000);
  mtx_init(&c11_guard, mtx_plain);
  set_up(&recursive_lock, pthread_mutexattr_settype, PTHREAD_MUTEX_RECURSIVE);
  set_up(&checking_lock, pthread_mutexattr_settype, PTHREAD_MUTEX_ERRORCHECK);
  set_up(&robust_lock, pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
  set_up(&inheriting_lock, pthread_mutexattr_setprotocol, PTHREAD_PRIO_INHERIT);
  set_up(&shared_lock, pthread_mutexattr_setpshared, PTHREAD_PROCESS_SHARED);
  for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
    steps[i]();
  pthread_once(&once, hold_once);
  return pthread_join(once_waiter, NULL);
}
