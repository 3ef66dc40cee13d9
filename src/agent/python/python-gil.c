#include "python-gil.h"

#include "blame.h"
#include "python-interpreter.h"

uintptr_t calor_gil;

static _Thread_local bool is_waiting;
static _Thread_local CalorWaiter waiter;

/* Its place within the runtime differs from release to release. Nothing else there sets up two
 * variables in a row at this distance. */
void calor_gil_consider(const void *condition)
{
  static uintptr_t previous;
  uintptr_t address = (uintptr_t)condition;

  if (address - calor_python.runtime >= calor_python.runtime_size)
    return;
  if (address == previous + CALOR_PY_GIL_SWITCH_CONDITION)
    calor_gil = previous;
  previous = address;
}

bool calor_gil_wait(const void *condition, const void *function, CalorCallSite site)
{
  if ((uintptr_t)condition != calor_gil)
    return false;
  if (is_waiting || calor_trace_is_waiting())
    return true;

  uint64_t now_ns = calor_trace_now();
  CalorTraceWait wait = { calor_trace_stack(function, site), calor_gil_object(),
                          .lock = condition };
  is_waiting = true;
  waiter = calor_blame_begin_wait(condition, wait.object, now_ns);
  calor_trace_begin_wait(&wait, now_ns);
  return true;
}

static void end_wait(CalorBlameEnd end)
{
  if (!is_waiting)
    return;

  uint64_t now_ns = calor_trace_now();
  is_waiting = false;
  calor_trace_end_wait(calor_blame_end_wait(waiter, end, now_ns), now_ns);
}

/* No hold is recorded, so the blame goes to where the holder lets go: that is where it was busy,
 * while where it took the GIL is only where it had last stopped. */
void calor_gil_signal(const void *condition, const void *function, CalorCallSite site)
{
  if ((uintptr_t)condition == calor_gil) {
    calor_blame_release(condition, function, site);
  } else {
    end_wait(CALOR_BLAME_TAKEN);
    calor_trace_set_holder((const void *)calor_gil, calor_trace_tid());
  }
}

void calor_gil_end_thread(void)
{
  end_wait(CALOR_BLAME_NOT_RELEASED);
}
