/* Sleeps. glibc's call each other without coming back here. */
#include "wait.h"

static const CalorWaitTarget target = { .type = CALOR_TRACE_SLEEP };

static CalorWaitOutcome outcome_of_sleep(unsigned seconds_left)
{
  return seconds_left == 0 ? CALOR_WAIT_SERVED : CALOR_WAIT_GAVE_UP;
}

static CalorWaitOutcome outcome_of_thrd_sleep(int result)
{
  return calor_outcome_of_error(result == -1 ? EINTR : result);
}

CALOR_EXPORT unsigned sleep(unsigned seconds)
{
  return CALOR_WAIT(target, outcome_of_sleep, sleep, seconds);
}

CALOR_EXPORT int usleep(useconds_t useconds)
{
  return CALOR_WAIT(target, calor_outcome_of_errno, usleep, useconds);
}

CALOR_EXPORT int nanosleep(const struct timespec *requested_time, struct timespec *remaining)
{
  return CALOR_WAIT(target, calor_outcome_of_errno, nanosleep, requested_time, remaining);
}

CALOR_EXPORT int clock_nanosleep(clockid_t clock_id, int flags, const struct timespec *req,
                                 struct timespec *rem)
{
  return CALOR_WAIT(target, calor_outcome_of_error, clock_nanosleep, clock_id, flags, req, rem);
}

CALOR_EXPORT int thrd_sleep(const struct timespec *time_point, struct timespec *remaining)
{
  return CALOR_WAIT(target, outcome_of_thrd_sleep, thrd_sleep, time_point, remaining);
}
