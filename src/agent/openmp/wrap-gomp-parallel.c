/* The forks of libgomp. Each thread of the team passes through the agent on its way to the body. */
#include "omp-wrapper.h"
#include "ompt.h"

typedef void Body(void *data);
typedef int Query(void);

/* The first arguments of every fork. */
enum {
  BODY,
  DATA,
  N_THREADS
};

static Query *find_query(CalorOmpEntry *entry, uintptr_t body)
{
  return calor_omp_function(calor_omp_bind(entry, body));
}

static void enter(CalorOmpTeam *team)
{
  calor_omp_team_enter(team, team->get_index(), team->get_size());
}

static void end_body(void)
{
  if (calor_omp_member)
    calor_omp_begin_join(calor_omp_member);
}

static void run_body(void *data)
{
  CalorOmpTeam *team = data;

  enter(team);
  team->body(team->data);
  end_body();
}

/* Turns the request into one for run_body(), unless there is no team. */
static CalorOmpTeam *fork_team(const CalorOmpRequest *request)
{
  static CalorOmpEntry get_limit = { "omp_get_max_threads", "OMP_1.0" },
                       get_index = { "omp_get_thread_num", "OMP_1.0" },
                       get_size = { "omp_get_num_threads", "OMP_1.0" };
  intptr_t *arguments = request->arguments;
  CalorOmpFork fork = { request->call, arguments[BODY], .max_size = arguments[N_THREADS] };

  if (fork.max_size == 0)
    fork.max_size = find_query(&get_limit, fork.body)();

  CalorOmpTeam *team = calor_omp_team_fork(&fork);
  if (team) {
    team->data = (void *)arguments[DATA];
    team->get_index = find_query(&get_index, fork.body);
    team->get_size = find_query(&get_size, fork.body);
    arguments[BODY] = (intptr_t)run_body;
    arguments[DATA] = (intptr_t)team;
  }
  return team;
}

static intptr_t leave_to_llvm(const CalorOmpRequest *request)
{
  calor_ompt_expect_fork(request->call, request->arguments[BODY]);
  return calor_omp_forward(request);
}

static intptr_t run_region_with(const CalorOmpRequest *request, void *reductions)
{
  if (!calor_omp_is_gnu(request->binding))
    return leave_to_llvm(request);

  CalorOmpTeam *team = fork_team(request);
  if (team)
    team->reductions = reductions;
  intptr_t result = calor_omp_forward(request);
  calor_omp_team_join();
  return result;
}

static intptr_t run_region(const CalorOmpRequest *request)
{
  return run_region_with(request, NULL);
}

static intptr_t run_reductions(const CalorOmpRequest *request)
{
  return run_region_with(request, *(void **)request->arguments[DATA]);
}

/* Before GCC 4.9, the program itself called the body between a start and an end. */
static intptr_t start_region(const CalorOmpRequest *request)
{
  if (!calor_omp_is_gnu(request->binding))
    return leave_to_llvm(request);

  CalorOmpTeam *team = fork_team(request);
  calor_omp_forward(request);
  if (team)
    enter(team);
  return 0;
}

static intptr_t end_region(const CalorOmpRequest *request)
{
  if (calor_omp_forked_team())
    end_body();
  calor_omp_forward(request);
  calor_omp_team_join();
  return 0;
}

static bool is_traced(CalorOmpBinding binding)
{
  return calor_trace_wants(CALOR_TRACE_FORKS | CALOR_TRACE_OPENMP)
         && !(binding & CALOR_OMP_IS_STAND_IN);
}

static bool is_traced_here(CalorOmpBinding binding)
{
  return is_traced(binding) && calor_omp_is_gnu(binding);
}

static void run_alone(Body *body, void *data)
{
  body(data);
}

CALOR_GOMP_WRAP_OR(parallel, 4.0, 4, is_traced, run_region, run_alone);
CALOR_GOMP_WRAP(parallel_reductions, 5.0, 4, is_traced, run_reductions);
CALOR_GOMP_WRAP(parallel_sections, 4.0, 5, is_traced, run_region);
CALOR_GOMP_WRAP(parallel_loop_static, 4.0, 8, is_traced, run_region);
CALOR_GOMP_WRAP(parallel_loop_dynamic, 4.0, 8, is_traced, run_region);
CALOR_GOMP_WRAP(parallel_loop_guided, 4.0, 8, is_traced, run_region);
CALOR_GOMP_WRAP(parallel_loop_runtime, 4.0, 7, is_traced, run_region);
CALOR_GOMP_WRAP(parallel_loop_nonmonotonic_dynamic, 4.5, 8, is_traced, run_region);
CALOR_GOMP_WRAP(parallel_loop_nonmonotonic_guided, 4.5, 8, is_traced, run_region);
CALOR_GOMP_WRAP(parallel_loop_nonmonotonic_runtime, 5.0, 7, is_traced, run_region);
CALOR_GOMP_WRAP(parallel_loop_maybe_nonmonotonic_runtime, 5.0, 7, is_traced, run_region);

CALOR_GOMP_WRAP(parallel_start, 1.0, 3, is_traced, start_region);
CALOR_GOMP_WRAP(parallel_sections_start, 1.0, 4, is_traced, start_region);
CALOR_GOMP_WRAP(parallel_loop_static_start, 1.0, 7, is_traced, start_region);
CALOR_GOMP_WRAP(parallel_loop_dynamic_start, 1.0, 7, is_traced, start_region);
CALOR_GOMP_WRAP(parallel_loop_guided_start, 1.0, 7, is_traced, start_region);
CALOR_GOMP_WRAP(parallel_loop_runtime_start, 1.0, 6, is_traced, start_region);
CALOR_GOMP_WRAP(parallel_end, 1.0, 1, is_traced_here, end_region);

/* For GCC's code that was linked to LLVM's runtime. */
CALOR_OMP_WRAPPER(llvm_parallel, "GOMP_parallel", CALOR_LLVM_VERSION, 4, is_traced, run_region,
                  NULL)
CALOR_OMP_EXPORT(llvm_parallel, "GOMP_parallel", CALOR_LLVM_VERSION);
