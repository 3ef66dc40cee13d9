#include "omp-lock.h"

#include "omp-directive.h"

enum {
  GATE_BITS = 10,
  MAX_HEAD_START_NS = 2000,
  HAS_TAKEN = 1, /* a flag in a gate's owner */
};

/* Locks that share a gate cost more time, and may hide a wait from each other. */
typedef struct {
  _Alignas(64) _Atomic uintptr_t owner; /* who holds the lock, or found it free and goes for it */
  atomic_int n_waiters;
} Gate;

static Gate gates[1 << GATE_BITS];

static _Thread_local struct {
  uint64_t start_ns; /* or 0 */
  uint32_t stack;
  CalorWaiter waiter;
} own_wait;

void calor_omp_begin_lock_wait(const CalorOmpLock *lock)
{
  if (!calor_trace_wants(CALOR_TRACE_WAITS)) {
    own_wait.start_ns = calor_trace_now();
    return;
  }

  CalorTraceWait wait = { calor_trace_stack(lock->call.function, lock->call.site),
                          .lock = lock->key };
  if (lock->type == CALOR_TRACE_OMP_LOCK)
    wait.object = calor_sync_object_find(lock->type, lock->variable, wait.stack);
  else
    wait.object = calor_trace_object(lock->type, lock->variable,
                                     calor_omp_directive_stack(lock->directive), 0);
  own_wait.stack = wait.stack;
  own_wait.start_ns = calor_trace_now();
  own_wait.waiter = calor_blame_begin_wait(lock->key, wait.object, own_wait.start_ns);
  calor_trace_begin_wait(&wait, own_wait.start_ns);
}

uint32_t calor_omp_end_lock_wait(CalorBlameEnd end)
{
  uint64_t now_ns = calor_trace_now(), time_ns = now_ns - own_wait.start_ns;
  CalorOmpMember *member = calor_omp_member;

  own_wait.start_ns = 0;
  if (member && member->activity.state == CALOR_OMP_WORKING && time_ns >= CALOR_OMP_MIN_WAIT_NS)
    calor_omp_tally_add(&member->tally, CALOR_TRACE_LOCK, time_ns);
  if (!calor_trace_wants(CALOR_TRACE_WAITS))
    return 0;

  uint32_t peer = calor_blame_end_wait(own_wait.waiter, end, now_ns);
  if (peer == 0 && time_ns < CALOR_OMP_MIN_WAIT_NS)
    calor_trace_drop_wait();
  else
    calor_trace_end_wait(peer, now_ns);
  return own_wait.stack;
}

static Gate *find_gate(const void *key)
{
  return &gates[calor_hash_bits((uintptr_t)key, GATE_BITS)];
}

static uintptr_t self(void)
{
  return (uintptr_t)&own_wait;
}

/* A thread that found the lock free does not time its call, so nobody should overtake it. */
static __attribute__((noinline)) void queue_up(Gate *gate)
{
  uint64_t start_ns = 0;

  gate->n_waiters++;
  for (uintptr_t owner; (owner = gate->owner) != 0 && !(owner & HAS_TAKEN);) {
    uint64_t now_ns = calor_trace_now();
    if (start_ns == 0)
      start_ns = now_ns;
    if (now_ns - start_ns > MAX_HEAD_START_NS)
      return;
  }
}

bool calor_omp_request_section(CalorTraceObjectType type, const void *key)
{
  Gate *gate = find_gate(key);
  uintptr_t nobody = 0;

  if (type == CALOR_TRACE_OMP_ORDERED)
    return calor_omp_member && calor_omp_member->team_size > 1;
  if (gate->n_waiters == 0 && atomic_compare_exchange_strong(&gate->owner, &nobody, self()))
    return false;
  queue_up(gate);
  return true;
}

void calor_omp_enter_section(CalorTraceObjectType type, const void *key, const CalorOmpCall *call,
                             CalorBlameEnd end)
{
  Gate *gate = find_gate(key);
  bool has_waited = own_wait.start_ns != 0;

  if (type != CALOR_TRACE_OMP_ORDERED) {
    atomic_store_explicit(&gate->owner, self() | HAS_TAKEN, memory_order_relaxed);
    if (has_waited)
      gate->n_waiters--;
  }

  uint32_t stack = has_waited ? calor_omp_end_lock_wait(end) : 0;
  if (calor_trace_wants(CALOR_TRACE_WAITS))
    calor_blame_acquire(key, call->function, call->site, stack);
}

void calor_omp_leave_section(CalorTraceObjectType type, const void *key, const CalorOmpCall *call)
{
  Gate *gate = find_gate(key);

  if (calor_trace_wants(CALOR_TRACE_WAITS))
    calor_blame_release(key, call->function, call->site);
  /* OMPT tells of it when the next one may have the lock already. */
  if (type != CALOR_TRACE_OMP_ORDERED
      && atomic_load_explicit(&gate->owner, memory_order_relaxed) == (self() | HAS_TAKEN))
    atomic_store_explicit(&gate->owner, 0, memory_order_relaxed);
}
