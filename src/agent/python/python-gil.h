/* Makes one lock of the GIL, which is a flag, two mutexes and two condition variables.
 *
 * A thread that wants it waits on the first variable, again after each timeout, and signals the
 * second once it has it. A thread that lets go signals the first. If it was asked to, it then waits
 * on the second until another has taken over. The rules of trace.h hold here too. */
#pragma once

#include "python-layouts.h"
#include "trace.h"

/* The address of the first variable, or 0. */
extern uintptr_t calor_gil __attribute__((visibility("hidden")));

static inline bool calor_gil_has_part(const void *address)
{
  return calor_gil != 0 && (uintptr_t)address - calor_gil < CALOR_PY_GIL_SIZE;
}

static inline uint32_t calor_gil_object(void)
{
  return calor_trace_object(CALOR_TRACE_GIL, NULL, 0, 0);
}

/* For each condition variable that is set up. */
void calor_gil_consider(const void *condition);

/* Before a wait on a variable of the GIL. Returns whether that is taken care of: it is a part of a
 * wait that ends when the thread has the GIL. */
bool calor_gil_wait(const void *condition, const void *function, CalorCallSite site);
/* Before one of them is signalled. */
void calor_gil_signal(const void *condition, const void *function, CalorCallSite site);

/* An interpreter that shuts down ends the threads that wait. */
void calor_gil_end_thread(void);
