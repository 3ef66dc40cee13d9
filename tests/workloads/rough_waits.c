/* Waits that fail, are cut short or never end. A scene exits with 1 if it notices a profiler. */
#define _GNU_SOURCE
#include "blocking.h"

#include <dlfcn.h>
#include <errno.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER, guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t robust_lock;
static pthread_cond_t cond = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rw_lock = PTHREAD_RWLOCK_INITIALIZER;
static sem_t empty_sem;

static NOINLINE void refused(void)
{
  pthread_mutex_t checking = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  const struct timespec bad = { 0, -1 }, past = { 0, 0 };
  sem_t sem;

  EXPECT(!dlopen("/no/such/library", RTLD_NOW));
  errno = EDOM;
  EXPECT(pthread_mutex_unlock(&checking) == EPERM);
  EXPECT(pthread_cond_wait(&cond, &checking) == EPERM);
  EXPECT(pthread_mutex_clocklock(&checking, CLOCK_BOOTTIME, &past) == EINVAL);
  EXPECT(pthread_mutex_timedlock(&checking, &bad) == 0);
  EXPECT(pthread_mutex_lock(&checking) == EDEADLK);
  EXPECT(pthread_cond_timedwait(&cond, &checking, &bad) == EINVAL);
  EXPECT(pthread_mutex_unlock(&checking) == 0);
  EXPECT(pthread_rwlock_timedrdlock(&rw_lock, &bad) == EINVAL);
  EXPECT(pthread_rwlock_wrlock(&rw_lock) == 0 && pthread_rwlock_rdlock(&rw_lock) == EDEADLK);
  EXPECT(pthread_rwlock_unlock(&rw_lock) == 0);
  EXPECT(pthread_join(pthread_self(), NULL) == EDEADLK);
  EXPECT(clock_nanosleep(CLOCK_MONOTONIC, 0, &bad, NULL) == EINVAL);
  EXPECT(errno == EDOM);
  EXPECT(sem_init(&sem, 0, 1) == 0 && sem_timedwait(&sem, &bad) == -1 && errno == EINVAL);
  EXPECT(nanosleep(&bad, NULL) == -1 && errno == EINVAL);
  EXPECT(dlerror());
}

static NOINLINE void *time_out(void *unused)
{
  struct timespec soon = in_ms(CLOCK_REALTIME, HOLD_MS);
  TIMED("timed_out_lock", EXPECT(pthread_mutex_timedlock(&lock, &soon) == ETIMEDOUT));
  soon = in_ms(CLOCK_REALTIME, HOLD_MS);
  pthread_mutex_lock(&guard);
  TIMED("time_out", EXPECT(pthread_cond_timedwait(&cond, &guard, &soon) == ETIMEDOUT));
  pthread_mutex_unlock(&guard);
  soon = in_ms(CLOCK_REALTIME, HOLD_MS);
  TIMED("time_out", EXPECT(sem_timedwait(&empty_sem, &soon) == -1 && errno == ETIMEDOUT));
  return unused;
}

static NOINLINE void outlast(void)
{
  pthread_mutex_lock(&lock);
  pthread_join(start_thread(time_out), NULL);
  EXPECT(pthread_mutex_unlock(&lock) == 0);
}

static double cancelled_since;

/* The pause shows whether the wait ended with its call, or only with its thread. */
static void clean_up(void *mutex)
{
  truth("cancelled", wall_now() - cancelled_since);
  EXPECT(!mutex || pthread_mutex_unlock(mutex) == 0);
  pause_ms(HOLD_MS);
}

static NOINLINE void *cancelled(void *way)
{
  pthread_mutex_t checking = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

  pthread_mutex_lock(&checking);
  pthread_cleanup_push(clean_up, &checking);
  cancelled_since = wall_now();
  announce_wait();
  if (way == &cond)
    pthread_cond_wait(&cond, &checking);
  else if (way == &empty_sem)
    sem_wait(&empty_sem);
  else if (way)
    pthread_join(*(pthread_t *)way, NULL);
  else
    sleep(600);
  pthread_cleanup_pop(0);
  return NULL;
}

static void *cancel_with_no_wait(void *sem)
{
  pthread_cancel(pthread_self());
  sem_wait(sem);
  return NULL;
}

static void cancel_each(void)
{
  pthread_t self = pthread_self(), thread;
  void *ways[] = { &cond, &empty_sem, &self, NULL }, *result = NULL;
  sem_t full;

  for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
    pthread_create(&thread, NULL, cancelled, ways[i]);
    let_it_wait();
    pthread_cancel(thread);
    EXPECT(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
  }
  sem_init(&full, 0, 1);
  pthread_create(&thread, NULL, cancel_with_no_wait, &full);
  EXPECT(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
}

static sigjmp_buf escape;

static void on_signal(int number)
{
  usleep(1);
  if (number == SIGUSR2)
    siglongjmp(escape, 1);
}

static NOINLINE void *interrupted(void *unused)
{
  WAITS("interrupted", EXPECT(sem_wait(&empty_sem) == -1 && errno == EINTR));
  WAITS("interrupted", if (!sigsetjmp(escape, 1)) pthread_mutex_lock(&lock));
  pause_ms(HOLD_MS);
  return unused;
}

static void interrupt(void)
{
  pthread_mutex_lock(&lock);
  pthread_t thread = start_thread(interrupted);
  for (int number = SIGUSR1; number <= SIGUSR2; number += SIGUSR2 - SIGUSR1) {
    sigaction(number, &(struct sigaction){ .sa_handler = on_signal }, NULL);
    let_it_wait();
    pthread_kill(thread, number);
  }
  pthread_join(thread, NULL);
  pthread_mutex_unlock(&lock);
}

static void *die_holding(void *unused)
{
  pthread_mutex_lock(&robust_lock);
  sem_post(&empty_sem);
  let_it_wait();
  return unused;
}

static NOINLINE void inherit(void)
{
  WAITS("inherit", EXPECT(pthread_mutex_lock(&robust_lock) == EOWNERDEAD));
  pthread_mutex_unlock(&robust_lock);
  for (int i = 0; i < 3; i++)
    EXPECT(pthread_mutex_lock(&robust_lock) == ENOTRECOVERABLE);
}

static void init_mutex(pthread_mutex_t *mutex, int (*set)(pthread_mutexattr_t *, int), int value)
{
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  EXPECT(set(&attributes, value) == 0 && pthread_mutex_init(mutex, &attributes) == 0);
}

static void outlive_owner(void)
{
  init_mutex(&robust_lock, pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
  pthread_t thread = start_thread(die_holding);
  sem_wait(&empty_sem);
  inherit();
  pthread_join(thread, NULL);
}

static NOINLINE void *wait_over_fork(void *unused)
{
  WAITS("wait_over_fork", pthread_mutex_lock(&lock));
  pthread_mutex_unlock(&lock);
  return unused;
}

static NOINLINE void wait_in_child(pthread_mutex_t *shared)
{
  TIMED("wait_in_child", pthread_mutex_lock(shared));
  pthread_mutex_unlock(shared);
}

/* The child inherits a held lock, and none of its waiters. */
static NOINLINE void fork_holding(void)
{
  pthread_mutex_t *shared =
      mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  int status = 1;

  init_mutex(shared, pthread_mutexattr_setpshared, PTHREAD_PROCESS_SHARED);
  pthread_mutex_lock(shared);
  pthread_mutex_lock(&lock);
  pthread_t thread = start_thread(wait_over_fork);
  let_it_wait();

  pid_t child = fork();
  if (child == 0) {
    EXPECT(pthread_mutex_unlock(&lock) == 0);
    wait_in_child(shared);
    _exit(0);
  }
  while (!is_asleep(child))
    pause_ms(1);
  pause_ms(HOLD_MS);
  pthread_mutex_unlock(shared);
  pthread_mutex_unlock(&lock);
  EXPECT(waitpid(child, &status, 0) == child && status == 0 && pthread_join(thread, NULL) == 0);
}

/* It runs before every constructor. */
static void start_early(void)
{
  EXPECT(pthread_mutex_lock(&guard) == 0 && pthread_cond_signal(&cond) == 0 && usleep(1) == 0);
  EXPECT(sem_init(&empty_sem, 0, 0) == 0 && pthread_mutex_unlock(&guard) == 0);
}

__attribute__((section(".preinit_array"), used)) static void (*const early)(void) = start_early;

static void survive(void)
{
  refused();
  outlast();
  cancel_each();
  interrupt();
  outlive_owner();
  fork_holding();
}

/* The mutex changes hands while the reader waits for it, and a reader's lock tells of no owner. */
static void *read_then_lock(void *unused)
{
  pthread_rwlock_rdlock(&rw_lock);
  WAITS("never", pthread_mutex_lock(&lock));
  return unused;
}

static void *lock_then_write(void *unused)
{
  WAITS("first", pthread_mutex_lock(&lock));
  pthread_rwlock_wrlock(&rw_lock);
  return unused;
}

static void deadlock(void)
{
  pthread_mutex_lock(&lock);
  pthread_t writer = start_thread(lock_then_write);
  let_it_wait();
  start_thread(read_then_lock);
  let_it_wait();
  pthread_mutex_unlock(&lock);
  pthread_join(writer, NULL);
}

int main(int argc, char **argv)
{
  static const Scene scenes[] = { { "survive", survive }, { "deadlock", deadlock }, { 0 } };
  return run_scene(scenes, argv);
}
