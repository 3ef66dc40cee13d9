/* What orders through atomics and futexes inside the C and C++ libraries, where Helgrind is blind:
 * once, the static variables of functions, and the waits of futures, latches and atomics. */
#include "board.h"
#include "openmp/omp-binding.h"

#include <linux/futex.h>
#include <stdarg.h>
#include <sys/syscall.h>

static bool is_needed(void)
{
  return calor_engine == CALOR_CHECK_UNDER_HELGRIND;
}

typedef struct {
  void *control;
  void (*function)(void);
} Once;

static _Thread_local Once pending;

static void run_once(void)
{
  Once once = pending;

  calor_engine_acquire((uintptr_t)once.control);
  once.function();
  calor_engine_release((uintptr_t)once.control);
}

CALOR_EXPORT int pthread_once(pthread_once_t *control, void (*function)(void))
{
  if (!is_needed())
    return CALOR_REAL(pthread_once)(control, function);
  pending = (Once){ control, function };

  int result = CALOR_REAL(pthread_once)(control, run_once);
  calor_engine_acquire((uintptr_t)control);
  return result;
}

CALOR_EXPORT void call_once(once_flag *flag, void (*function)(void))
{
  pthread_once((pthread_once_t *)flag, function);
}

/* Compiled code tests the first byte itself and calls nothing once that is set. So while there are
 * threads it stays clear, and each use of the variable comes here. */
typedef struct {
  _Atomic uint8_t is_done;
  _Atomic uint32_t state;
} Guard;

enum {
  UNTOUCHED,
  BUSY,
  DONE,
  N_SEEN_GUARDS = 16,
  GUARD_PAUSE_US = 500,
};

CALOR_EXPORT int __cxa_guard_acquire(Guard *guard);
CALOR_EXPORT void __cxa_guard_release(Guard *guard);
CALOR_EXPORT void __cxa_guard_abort(Guard *guard);

/* A C++ library that a plugin has brought along is out of reach, so this serves there too. */
static bool is_left_to_sanitizer(void)
{
  return calor_engine_find() == CALOR_CHECK_UNDER_SANITIZER;
}

int __cxa_guard_acquire(Guard *guard)
{
  static _Thread_local Guard *seen[N_SEEN_GUARDS];
  Guard **known = &seen[(uintptr_t)guard / sizeof *guard % N_SEEN_GUARDS];

  if (*known == guard && guard->state == DONE)
    return 0;
  if (is_left_to_sanitizer())
    return CALOR_REAL(__cxa_guard_acquire)(guard);

  uint32_t state = UNTOUCHED;
  for (; !atomic_compare_exchange_strong(&guard->state, &state, BUSY) && state == BUSY;
       state = UNTOUCHED)
    CALOR_REAL(syscall)(SYS_nanosleep, &(struct timespec){ 0, GUARD_PAUSE_US * 1000L }, NULL);
  calor_engine_acquire((uintptr_t)guard);
  if (state == DONE)
    *known = guard;
  return state == UNTOUCHED;
}

void __cxa_guard_release(Guard *guard)
{
  if (is_left_to_sanitizer()) {
    CALOR_REAL(__cxa_guard_release)(guard);
    return;
  }
  calor_engine_release((uintptr_t)guard);
  if (!is_needed() || !calor_board || calor_board->n_threads == 1)
    guard->is_done = true;
  guard->state = DONE;
}

void __cxa_guard_abort(Guard *guard)
{
  if (is_left_to_sanitizer()) {
    CALOR_REAL(__cxa_guard_abort)(guard);
    return;
  }
  calor_engine_release((uintptr_t)guard);
  guard->state = UNTOUCHED;
}

CALOR_EXPORT long syscall(long number, ...)
{
  long words[6];
  va_list arguments;

  va_start(arguments, number);
  for (int i = 0; i < 6; i++)
    words[i] = va_arg(arguments, long);
  va_end(arguments);

  /* The waits inside an OpenMP runtime order more than its constructs promise. */
  bool is_ordering = number == SYS_futex && is_needed()
                     && !calor_omp_is_internal((uintptr_t)__builtin_return_address(0));
  long operation = is_ordering ? (int)words[1] & FUTEX_CMD_MASK : -1;
  if (operation == FUTEX_WAKE)
    calor_engine_release(words[0]);
  long result =
      CALOR_REAL(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
  if (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET)
    calor_engine_acquire(words[0]);
  return result;
}
