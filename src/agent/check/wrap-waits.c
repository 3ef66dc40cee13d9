/* Threads, and the waits of the C library that are not for a lock. */
#include "holds.h"

#include <errno.h>
#include <semaphore.h>

/* Where glibc keeps, as ints, whether other processes may share an object. */
enum {
  SEMAPHORE_SHARING = 2,
  BARRIER_SHARING = 3,
};

int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *end);

typedef struct {
  void *(*_Atomic function)(void *);
  void *argument;
  uint32_t number;
} Start;

/* Not on the heap: a sanitizer that was linked into the program does not know the thread yet. */
static Start starts[CALOR_CHECK_MAX_THREADS];

static void *run_thread(void *data)
{
  Start *start = data;
  void *(*function)(void *) = start->function;
  void *argument = start->argument;

  calor_board_join(start->number);
  start->function = NULL;
  return function(argument);
}

static Start *reserve_start(void *(*function)(void *), void *argument)
{
  calor_board_start(true);
  if (!calor_board)
    return NULL;

  uint32_t number = ++calor_board->n_threads;
  Start *start = &starts[number % CALOR_CHECK_MAX_THREADS];
  void *(*none)(void *) = NULL;

  if (!atomic_compare_exchange_strong(&start->function, &none, function))
    return NULL;
  start->argument = argument;
  start->number = number;
  return start;
}

static bool is_behind_sanitizer(void)
{
  Dl_info sanitizer, next;

  return calor_engine == CALOR_CHECK_UNDER_SANITIZER && dladdr(__tsan_func_entry, &sanitizer)
         && dladdr(CALOR_REAL(pthread_create), &next) && sanitizer.dli_fbase != next.dli_fbase;
}

CALOR_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                void *(*function)(void *), void *argument)
{
  /* A sanitizer that was linked into the program passes its own thread by here, with no argument.
   */
  Start *start = !argument && is_behind_sanitizer() ? NULL : reserve_start(function, argument);

  calor_engine_enter(CALOR_FRAME());
  int result = CALOR_REAL(pthread_create)(thread, attributes, start ? run_thread : function,
                                          start ? start : argument);
  calor_engine_leave();
  if (result != 0 && start)
    start->function = NULL;
  return result;
}

/* Its function returns an int, in the register that a pointer would be in. */
CALOR_EXPORT int thrd_create(thrd_t *thread, thrd_start_t function, void *argument)
{
  Start *start = reserve_start((void *)function, argument);
  int result = CALOR_REAL(thrd_create)(thread, start ? (void *)run_thread : (void *)function,
                                       start ? start : argument);

  if (result != thrd_success && start)
    start->function = NULL;
  return result;
}

#define WAIT(is_endless, kind, object, call)                                                       \
  ({                                                                                               \
    CalorCheckThread *self = calor_board_self();                                                   \
    if (self && (is_endless))                                                                      \
      calor_holds_await(self, kind, (uintptr_t)(object), CALOR_FRAME());                           \
    calor_engine_enter(CALOR_FRAME());                                                             \
    int answer = call;                                                                             \
    calor_engine_leave();                                                                          \
    calor_holds_resume(self);                                                                      \
    answer;                                                                                        \
  })

CALOR_EXPORT int pthread_join(pthread_t thread, void **value)
{
  return WAIT(true, CALOR_CHECK_AWAITS_THREAD, thread, CALOR_REAL(pthread_join)(thread, value));
}

CALOR_EXPORT int thrd_join(thrd_t thread, int *value)
{
  return WAIT(true, CALOR_CHECK_AWAITS_THREAD, thread, CALOR_REAL(thrd_join)(thread, value));
}

CALOR_EXPORT int pthread_barrier_wait(pthread_barrier_t *barrier)
{
  return WAIT(((const int *)barrier)[BARRIER_SHARING] == 0, CALOR_CHECK_AWAITS_OBJECT, barrier,
              CALOR_REAL(pthread_barrier_wait)(barrier));
}

#define WAIT_WITH_MUTEX(is_endless, name)                                                          \
  calor_holds_remove(calor_board_self(), (uintptr_t)mutex, CALOR_FRAME());                         \
  int result =                                                                                     \
      WAIT(is_endless, CALOR_CHECK_AWAITS_OBJECT, condition, CALOR_REAL(name)(condition, mutex));  \
  if (result == 0 || result == EOWNERDEAD)                                                         \
    calor_holds_add(calor_board_self(), (uintptr_t)mutex, false, CALOR_FRAME());                   \
  return result

CALOR_EXPORT int cnd_wait(cnd_t *condition, mtx_t *mutex)
{
  WAIT_WITH_MUTEX(true, cnd_wait);
}

/* Under its version alone, so that a program which is bound to the old one keeps that. */
CALOR_EXPORT int calor_omp_export_wait(pthread_cond_t *condition, pthread_mutex_t *mutex);
__asm__(".symver calor_omp_export_wait, pthread_cond_wait@@GLIBC_2.3.2");

int calor_omp_export_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
  WAIT_WITH_MUTEX(!(condition->__data.__wrefs & 1), pthread_cond_wait);
}

/* A handler may post a semaphore. */
static bool handles_signals(void)
{
  struct sigaction action;

  for (int number = 1; number <= SIGIO; number++)
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL
        && action.sa_handler != SIG_IGN)
      return true;
  return false;
}

/* Handlers are mostly installed early, so they are asked for ever more seldom. */
static bool may_stay_empty(sem_t *semaphore)
{
  static _Thread_local unsigned n_waits;
  static _Thread_local bool has_handler;
  int value = 0;

  if (((const int *)semaphore)[SEMAPHORE_SHARING] != 0 || sem_getvalue(semaphore, &value) != 0
      || value > 0)
    return false;
  n_waits++;
  if (!has_handler && (n_waits & (n_waits - 1)) == 0)
    has_handler = handles_signals();
  return !has_handler;
}

/* Helgrind knows no other way to take a semaphore than sem_wait. */
static int note_taken(sem_t *semaphore, int result)
{
  if (result == 0 && calor_engine == CALOR_CHECK_UNDER_HELGRIND)
    calor_engine_acquire((uintptr_t)semaphore);
  return result;
}

CALOR_EXPORT int sem_post(sem_t *semaphore)
{
  if (calor_engine == CALOR_CHECK_UNDER_HELGRIND)
    calor_engine_release((uintptr_t)semaphore);
  return CALOR_REAL(sem_post)(semaphore);
}

CALOR_EXPORT int sem_wait(sem_t *semaphore)
{
  return note_taken(semaphore, WAIT(may_stay_empty(semaphore), CALOR_CHECK_AWAITS_OBJECT, semaphore,
                                    CALOR_REAL(sem_wait)(semaphore)));
}

CALOR_EXPORT int sem_trywait(sem_t *semaphore)
{
  return note_taken(semaphore, CALOR_REAL(sem_trywait)(semaphore));
}

CALOR_EXPORT int sem_timedwait(sem_t *semaphore, const struct timespec *end)
{
  return note_taken(semaphore, CALOR_REAL(sem_timedwait)(semaphore, end));
}

CALOR_EXPORT int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *end)
{
  return note_taken(semaphore, CALOR_REAL(sem_clockwait)(semaphore, clock, end));
}
