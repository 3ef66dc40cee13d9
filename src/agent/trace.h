/* What the wrappers of traced calls build on: stacks, objects, events and the OpenMP context.
 *
 * All of it acts for the calling thread, keeps errno, takes no lock, is no cancellation point, and
 * may be re-entered from a signal handler. Where a table is full, the loss is reported to the user
 * and the caller has nothing to do about it. Ids stay valid in a forked child. */
#pragma once

#include "wire-events.h"

#include <stdbool.h>
#include <stddef.h>

/* CalorTraceFeatures; 0 before the agent's start, and in a process that is not profiled. */
extern uint32_t calor_trace_features __attribute__((visibility("hidden")));

/* Nothing below may be called unless this has been true for some feature. */
static inline bool calor_trace_wants(CalorTraceFeatures features)
{
  return calor_trace_features & features;
}

/* Changes whenever code is unloaded. Ids that were kept by code address are then out of date. */
extern _Atomic uint32_t calor_trace_generation __attribute__((visibility("hidden")));

/* CLOCK_MONOTONIC, with no system call. */
uint64_t calor_trace_now(void);
/* The caller's, with no system call after the first. */
uint32_t calor_trace_tid(void);

/* Stacks. Each hangs under the fork stack of the thread's context, and lacks the agent's frames. */

typedef struct {
  uintptr_t return_address;
  uintptr_t stack_pointer; /* the caller's, before the call */
} CalorCallSite;

/* The call of the function that this is written in. It costs two moves. */
#define CALOR_CALL_SITE()                                                                          \
  ((CalorCallSite){ (uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa() })

/* The stack of a call that is still in progress. `function` becomes its leaf, unless it is NULL.
 * A known stack costs some ten nanoseconds for each frame, and a new one up to a microsecond. */
uint32_t calor_trace_stack(const void *function, CalorCallSite site);

/* The stack of a call that has returned, as seen from one in progress. That is known if its caller
 * is still running, or has left no frame at its depth, as after a tail call. Otherwise the stack
 * holds the function and its caller, and counts as cut. */
uint32_t calor_trace_earlier_stack(const void *function, CalorCallSite earlier, CalorCallSite site);

/* That cut stack by itself. */
uint32_t calor_trace_caller_stack(const void *function, uintptr_t return_address);

/* A stack of one frame, under nothing. */
uint32_t calor_trace_code_stack(const void *code, bool is_return_address);

/* The same arguments give the same id, in about 10 ns. `address` names the variable, and may be
 * NULL; `stack` and `parent` may be 0. */
uint32_t calor_trace_object(CalorTraceObjectType type, const void *address, uint32_t stack,
                            uint32_t parent);
/* One that is known by a name, which may hold any bytes. */
uint32_t calor_trace_named_object(CalorTraceObjectType type, const char *name, size_t name_size,
                                  uint32_t parent);

/* Events. */

/* Logs an event that is over, or adds it to a sum. The caller fills in all of it but the task. What
 * fell into a pause is left out. */
void calor_trace_emit(const CalorTraceEvent *event);
/* For a caller with a budget of its own. With no room for the one, each of them does the other. */
void calor_trace_log(const CalorTraceEvent *event, const void *detail, size_t detail_size);
void calor_trace_sum(const CalorTraceEvent *event);
/* The time in which a thread may log one short event. */
uint64_t calor_trace_log_gap_ns(void);

typedef struct {
  uint32_t stack, object;
  uint32_t peer;    /* the tid that it waits for, or 0 */
  const void *lock; /* if not NULL, calor_trace_set_holder() overrides the peer */
  bool is_resumed;  /* it goes on with an earlier call, and counts none */
} CalorTraceWait;

/* A thread has one wait at a time, in the region of its context. The next one ends it, and so do a
 * change of context and the thread's end. The collector sees it meanwhile. */
void calor_trace_begin_wait(const CalorTraceWait *wait, uint64_t now_ns);
/* `peer` is the tid that ended it, or 0. These two do nothing when there is no wait. */
void calor_trace_end_wait(uint32_t peer, uint64_t now_ns);
/* For a call that turned out not to wait. */
void calor_trace_drop_wait(void);
/* Whether the thread has a wait in progress, or is an idle worker. */
bool calor_trace_is_waiting(void);
/* Whom the waits for a lock are waiting for, if they never end. Any thread may say; one store. */
void calor_trace_set_holder(const void *lock, uint32_t tid);

/* Segments nest. What is given at the beginning is stored only if the end never comes: the key,
 * the start and the team's size. The end emits its event, unless that is NULL. */
void calor_trace_begin_segment(const CalorTraceEvent *event);
void calor_trace_end_segment(const CalorTraceEvent *event);

/* A thread has one call of a library at a time, in which it may also wait. The collector sees it
 * meanwhile. The end returns whether any of it is left to tell, and that as `event`. */
void calor_trace_begin_call(CalorTraceKey key, uint64_t now_ns);
bool calor_trace_end_call(uint64_t now_ns, CalorTraceEvent *event);

/* The context. */

CalorTraceContext calor_trace_context(void);
/* Its task is the one that the thread inherits, and holds while it has none of its own. */
void calor_trace_set_context(CalorTraceContext context, uint64_t now_ns);
/* The time for that, or 0 in a run that has no use for it. */
uint64_t calor_trace_context_time(void);

/* The context's, in a few nanoseconds. */
uint32_t calor_trace_task(void);
uint32_t calor_trace_inherited_task(void);
/* The innermost of the thread's own tasks, or 0. A wait goes on. */
void calor_trace_set_task(uint32_t task, uint64_t now_ns);

typedef struct CalorWireBoard CalorTraceWorker;

/* The calling thread, for another one to dismiss. It may be NULL, and is safe to use for ever. */
CalorTraceWorker *calor_trace_worker(void);
/* For the thread that ends a region, once for each worker; one store. As of `end_ns` the worker's
 * wait is over, if it has one, and it is idle under the same fork stack until it sets a context. */
void calor_trace_dismiss(CalorTraceWorker *worker, uint64_t end_ns);

/* Has the collector warn that something could not be traced. A text is shown once. */
void calor_trace_warn(const char *text);
