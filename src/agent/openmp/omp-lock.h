/* Waits for OpenMP's locks, critical sections, locked atomics and ordered turns. */
#pragma once

#include "blame.h"
#include "omp-team.h"
#include "waits/sync-object.h"

/* Only the agent that traces waits has these, and only that one calls them. */
#pragma weak calor_sync_object_create
#pragma weak calor_sync_object_destroy
#pragma weak calor_sync_object_find

enum {
  /* A call that was over sooner found nobody in its way. */
  CALOR_OMP_MIN_WAIT_NS = 250,
};

typedef struct {
  CalorTraceObjectType type;
  const void *key;      /* the same for all who compete */
  const void *variable; /* that names it, or NULL */
  uintptr_t directive;  /* a return address; a lock of the program's has none */
  CalorOmpCall call;
} CalorOmpLock;

/* Around a call that has to wait. The end returns the call's stack, or 0. */
void calor_omp_begin_lock_wait(const CalorOmpLock *lock);
uint32_t calor_omp_end_lock_wait(CalorBlameEnd end);

/* The lock of a directive cannot be tried, so its state is mirrored. If the request is
 * true, the wait is to begin. */
bool calor_omp_request_section(CalorTraceObjectType type, const void *key);
void calor_omp_enter_section(CalorTraceObjectType type, const void *key, const CalorOmpCall *call,
                             CalorBlameEnd end);
void calor_omp_leave_section(CalorTraceObjectType type, const void *key, const CalorOmpCall *call);
