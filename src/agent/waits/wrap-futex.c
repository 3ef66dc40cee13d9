#include "wrap-futex.h"

#include "wait.h"

#include <linux/futex.h>

enum {
  LOCK_PI_MONOTONIC = 13, /* FUTEX_LOCK_PI2, which older headers lack */
  WAITING_COMMANDS = 1 << FUTEX_WAIT | 1 << FUTEX_WAIT_BITSET | 1 << FUTEX_WAIT_REQUEUE_PI
                     | 1 << FUTEX_LOCK_PI | 1 << LOCK_PI_MONOTONIC,
};

long calor_futex_call(long number, long address, long operation, long c, long d, long e, long f)
{
  __auto_type next = CALOR_NEXT(syscall);
  unsigned command = (int)operation & FUTEX_CMD_MASK;
  CalorWaitTarget target = { .type = CALOR_TRACE_FUTEX, .address = (const void *)address };
  CalorWait wait;

  if (command > LOCK_PI_MONOTONIC || !(WAITING_COMMANDS >> command & 1)) {
    calor_wait_wake(target.address);
    return next(number, address, operation, c, d, e, f);
  }
  calor_wait_begin(&wait, target, next, CALOR_CALL_SITE());
  long result = next(number, address, operation, c, d, e, f);
  calor_wait_end(&wait, calor_outcome_of_errno(result));
  return result;
}
