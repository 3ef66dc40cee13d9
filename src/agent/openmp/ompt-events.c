#include "ompt-events.h"

#include "omp-activity.h"
#include "omp-binding.h"
#include "omp-directive.h"
#include "omp-lock.h"

#define THIS_CALLBACK() ((CalorOmpCall){ NULL, CALOR_CALL_SITE() })

static _Thread_local struct {
  CalorOmpCall call;
  uintptr_t body;    /* or 0 */
  bool leads_a_team; /* of a league; the runtime forks once more to set that team up */
} next_fork;

void calor_ompt_note_fork(CalorOmpCall call, uintptr_t body)
{
  next_fork.call = call;
  next_fork.body = body;
}

/* The runtime's idea of its caller is often missing, or is one of its own functions. */
static uintptr_t find_directive(const void *code)
{
  uintptr_t address = (uintptr_t)code;

  if (address != 0 && !calor_omp_is_internal(address))
    return address;
  return calor_omp_directive_find_caller(
      calor_omp_member ? calor_omp_member->stack_limit : UINTPTR_MAX, address);
}

/* It is the same at a fork and at its join. */
static uintptr_t find_join_code(const void *code)
{
  return code ? (uintptr_t)code : calor_omp_directive_find_caller(UINTPTR_MAX, 0);
}

static void on_parallel_begin(OmptData *task, const void *frame, OmptData *parallel,
                              unsigned max_size, int flags, const void *code)
{
  CalorOmpFork fork = { next_fork.call, next_fork.body, .max_size = max_size };

  if (fork.body == 0) {
    fork.call = THIS_CALLBACK();
    fork.is_internal = next_fork.leads_a_team;
    if (calor_trace_wants(CALOR_TRACE_OPENMP))
      fork.return_address = find_directive(code);
  } else {
    fork.is_internal = calor_omp_is_internal(fork.body);
  }
  /* As with libgomp, where the teams run one after another, only the regions inside count. */
  fork.is_internal |= flags & OMPT_PARALLEL_LEAGUE && max_size <= 1;
  next_fork.body = 0;
  next_fork.leads_a_team = false;

  CalorOmpTeam *team = parallel->pointer = calor_omp_team_fork(&fork);
  if (team && team->region != 0) {
    team->join_code = find_join_code(code);
    team->stack_limit = fork.body ? fork.call.site.stack_pointer : UINTPTR_MAX;
  }
}

static void on_parallel_end(OmptData *parallel, OmptData *task, int flags, const void *code)
{
  calor_omp_team_join();
}

static void on_implicit_task(int endpoint, OmptData *parallel, OmptData *task, unsigned size,
                             unsigned index, int flags)
{
  if (endpoint != OMPT_SCOPE_BEGIN) {
    if (index > 0 && !calor_omp_forked_team())
      calor_omp_member = NULL;
    return;
  }

  /* A thread's own initial task has the index 1 in a team of 1. */
  CalorOmpTeam *team = index == 0 ? calor_omp_forked_team() : parallel ? parallel->pointer : NULL;
  if (!team || index >= size)
    return;
  calor_omp_team_enter(team, index, size);
  next_fork.leads_a_team = flags & OMPT_TASK_INITIAL;
  if (calor_omp_member)
    calor_omp_member->stack_limit =
        index == 0 ? team->stack_limit : CALOR_CALL_SITE().stack_pointer;
}

static bool is_join(const CalorOmpMember *member, int kind, const void *code)
{
  if (kind != OMPT_SYNC_BARRIER_IMPLICIT)
    return kind == OMPT_SYNC_BARRIER_PARALLEL || kind == OMPT_SYNC_BARRIER_TEAMS;
  return member->index > 0 ? !code : find_join_code(code) == member->team->join_code;
}

static void on_sync_wait(int kind, int endpoint, OmptData *parallel, OmptData *task,
                         const void *code)
{
  CalorOmpMember *member = calor_omp_member;
  bool is_begin = endpoint == OMPT_SCOPE_BEGIN;

  /* The end of a join names no region. A worker is told of it only at the next fork. */
  if (!member || !parallel || kind == OMPT_SYNC_REDUCTION)
    return;
  if (kind == OMPT_SYNC_TASKWAIT || kind == OMPT_SYNC_TASKGROUP) {
    CalorOmpActivity next = { is_begin ? CALOR_OMP_AWAITING_TASKS : CALOR_OMP_WORKING };
    if (is_begin && calor_trace_wants(CALOR_TRACE_WAITS))
      next.directive = find_directive(code);
    calor_omp_switch(member, next, THIS_CALLBACK());
  } else if (!is_begin) {
    if (kind != OMPT_SYNC_BARRIER_PARALLEL && kind != OMPT_SYNC_BARRIER_TEAMS)
      calor_omp_end_barrier(member, true);
  } else if (is_join(member, kind, code)) {
    calor_omp_begin_join(member);
  } else {
    bool is_named = member->index == 0 || calor_trace_wants(CALOR_TRACE_WAITS);
    calor_omp_begin_barrier(member, is_named ? find_directive(code) : 0, THIS_CALLBACK());
  }
}

/* Each task keeps what its thread was doing when it gave way. A new one has 0, and so is at work.
 */
static void on_task_schedule(OmptData *prior, int status, OmptData *next)
{
  union {
    uint64_t value;
    CalorOmpActivity activity;
  } word;

  if (!calor_omp_member || !prior || !next)
    return;
  word.value = next->value;
  word.activity = calor_omp_switch(calor_omp_member, word.activity, THIS_CALLBACK());
  prior->value = word.activity.state >= CALOR_OMP_AWAITING_TASKS ? word.value : 0;
}

static void on_masked(int endpoint, OmptData *parallel, OmptData *task, const void *code)
{
  if (calor_omp_member && endpoint == OMPT_SCOPE_BEGIN)
    calor_omp_begin_single(calor_omp_member, true);
  else if (calor_omp_member)
    calor_omp_end_single(calor_omp_member);
}

static void on_work(int kind, int endpoint, OmptData *parallel, OmptData *task, uint64_t count,
                    const void *code)
{
  if (kind == OMPT_WORK_SINGLE_EXECUTOR)
    on_masked(endpoint, parallel, task, code);
  else if (calor_omp_member && kind != OMPT_WORK_TASKLOOP)
    calor_omp_end_single(calor_omp_member);
}

/* The kinds before these are locks, which are wrapped. */
static bool find_type(int kind, CalorTraceObjectType *type)
{
  *type = kind == OMPT_MUTEX_CRITICAL ? CALOR_TRACE_OMP_CRITICAL
          : kind == OMPT_MUTEX_ATOMIC ? CALOR_TRACE_OMP_ATOMIC
                                      : CALOR_TRACE_OMP_ORDERED;
  return kind >= OMPT_MUTEX_CRITICAL && kind <= OMPT_MUTEX_ORDERED;
}

static void on_mutex_acquire(int kind, unsigned hint, unsigned implementation, uint64_t id,
                             const void *code)
{
  CalorOmpLock lock = { .key = (const void *)id };

  if (!find_type(kind, &lock.type) || !calor_omp_request_section(lock.type, lock.key))
    return;
  lock.call = THIS_CALLBACK();
  if (calor_trace_wants(CALOR_TRACE_WAITS))
    lock.directive = find_directive(code);
  calor_omp_begin_lock_wait(&lock);
}

static void on_mutex_acquired(int kind, uint64_t id, const void *code)
{
  CalorTraceObjectType type;
  if (find_type(kind, &type))
    calor_omp_enter_section(type, (const void *)id, &THIS_CALLBACK(), CALOR_BLAME_NOT_RELEASED);
}

static void on_mutex_released(int kind, uint64_t id, const void *code)
{
  CalorOmpCall call = THIS_CALLBACK();
  CalorTraceObjectType type;

  /* A release that names no function would let nobody in. */
  call.function = (const void *)call.site.return_address;
  if (find_type(kind, &type))
    calor_omp_leave_section(type, (const void *)id, &call);
}

void calor_ompt_subscribe(OmptSetCallback *set_callback)
{
  static const struct {
    int event;
    void *callback;
    bool serves_stacks;
  } callbacks[] = {
    { OMPT_ON_PARALLEL_BEGIN, on_parallel_begin, true },
    { OMPT_ON_PARALLEL_END, on_parallel_end, true },
    { OMPT_ON_IMPLICIT_TASK, on_implicit_task, true },
    { OMPT_ON_SYNC_REGION_WAIT, on_sync_wait },
    { OMPT_ON_TASK_SCHEDULE, on_task_schedule },
    { OMPT_ON_WORK, on_work },
    { OMPT_ON_MASKED, on_masked },
    { OMPT_ON_MUTEX_ACQUIRE, on_mutex_acquire },
    { OMPT_ON_MUTEX_ACQUIRED, on_mutex_acquired },
    { OMPT_ON_MUTEX_RELEASED, on_mutex_released },
  };

  for (size_t i = 0; i < sizeof callbacks / sizeof *callbacks; i++)
    if (callbacks[i].serves_stacks || calor_trace_wants(CALOR_TRACE_OPENMP))
      set_callback(callbacks[i].event, callbacks[i].callback);
}
