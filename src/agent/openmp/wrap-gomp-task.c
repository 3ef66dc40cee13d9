/* The tasks of libgomp. A thread that runs one while it waits is at work, so each task's function
 * is replaced by a thunk that tells of it. Its data cannot carry that: libgomp copies and edits it.
 */
#include "omp-machine.h"
#include "omp-wrapper.h"

enum {
  MAX_PROBES = 64,
  /* Of GOMP_taskloop. */
  FLAGS_ARGUMENT = 5,
  FLAG_NO_GROUP = 1 << 11,
};

/* By thunk. */
static _Atomic uintptr_t functions[CALOR_OMP_N_THUNKS];

static intptr_t find_thunk(uintptr_t function)
{
  uint64_t hash = calor_hash_step(1, function) >> 32;

  for (unsigned i = 0; i < MAX_PROBES; i++) {
    unsigned index = (hash + i) % CALOR_OMP_N_THUNKS;
    uintptr_t known = functions[index];
    if (known == 0 && atomic_compare_exchange_strong(&functions[index], &known, function))
      known = function;
    if (known == function)
      return (intptr_t)calor_omp_machine_thunk(index);
  }
  calor_trace_warn("the target has more than 3,000 task directives, so some tasks that ran at a "
                   "barrier count as imbalance");
  return (intptr_t)function;
}

void calor_gomp_run_task(void *data, unsigned index)
{
  const CalorOmpCall call = { NULL, CALOR_CALL_SITE() };
  CalorOmpMember *member = calor_omp_member;
  CalorOmpActivity before = { CALOR_OMP_WORKING };
  uintptr_t outer_body = calor_omp_body;

  if (member && member->activity.state != CALOR_OMP_WORKING)
    before = calor_omp_switch(member, before, call);
  calor_omp_body = functions[index];
  ((void (*)(void *))calor_omp_body)(data);
  calor_omp_body = outer_body;
  if (before.state != CALOR_OMP_WORKING)
    calor_omp_switch(member, before, call);
}

static intptr_t await_tasks(const CalorOmpRequest *request)
{
  return calor_omp_forward_as(request, (CalorOmpActivity){
                                           .state = CALOR_OMP_AWAITING_TASKS,
                                           .directive = request->call.site.return_address,
                                       });
}

static intptr_t create_task(const CalorOmpRequest *request)
{
  request->arguments[0] = find_thunk(request->arguments[0]);
  return calor_omp_is_due(CALOR_OMP_SCHEDULING) ? calor_omp_time_scheduling(request)
                                                : calor_omp_forward(request);
}

static intptr_t create_task_loop(const CalorOmpRequest *request)
{
  if (request->arguments[FLAGS_ARGUMENT] & FLAG_NO_GROUP)
    return create_task(request);
  request->arguments[0] = find_thunk(request->arguments[0]);
  return await_tasks(request);
}

CALOR_GOMP_WRAP(task, 2.0, 10, calor_omp_is_in_gnu_team, create_task);
CALOR_GOMP_WRAP(taskloop, 4.5, 11, calor_omp_is_in_gnu_team, create_task_loop);
CALOR_GOMP_WRAP(taskloop_ull, 4.5, 11, calor_omp_is_in_gnu_team, create_task_loop);
CALOR_GOMP_WRAP(taskwait, 2.0, 1, calor_omp_is_in_gnu_team, await_tasks);
CALOR_GOMP_WRAP(taskwait_depend, 5.0, 1, calor_omp_is_in_gnu_team, await_tasks);
CALOR_GOMP_WRAP(taskgroup_end, 4.0, 1, calor_omp_is_in_gnu_team, await_tasks);
