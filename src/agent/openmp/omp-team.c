#include "omp-team.h"

#include "omp-binding.h"
#include "omp-directive.h"
#include "system-calls.h"

enum {
  IMBALANCE_LOSS = 0,
  MIN_CAPACITY = 8,
  MAX_CAPACITY = 32768,
};

_Thread_local CalorOmpMember *calor_omp_member;

static _Thread_local struct {
  CalorOmpTeam *forked;
  CalorOmpTeam *last_forked; /* outside of any traced team */
  unsigned n_failed_forks;   /* not yet joined; forks within them fail too */
} own;

static _Atomic(CalorOmpTeam *) pool;

static bool take(CalorOmpTeam *team, unsigned size)
{
  return team && team->capacity >= size
         && !atomic_load_explicit(&team->is_taken, memory_order_relaxed)
         && !atomic_exchange_explicit(&team->is_taken, true, memory_order_acquire);
}

static CalorOmpTeam *add_to_pool(unsigned size)
{
  unsigned capacity = MIN_CAPACITY;
  while (capacity < size)
    capacity *= 2;

  CalorOmpTeam *team = calor_map_zeros(sizeof *team + capacity * sizeof(CalorOmpMember));
  if (!team)
    return NULL;

  team->capacity = capacity;
  team->is_taken = true;
  team->next_in_pool = pool;
  while (!atomic_compare_exchange_weak(&pool, &team->next_in_pool, team))
    ;
  return team;
}

/* The one that was forked last from the same place is likely to be free, and in the cache. */
static CalorOmpTeam *claim(unsigned size)
{
  CalorOmpTeam **last = calor_omp_member ? &calor_omp_member->last_forked : &own.last_forked;
  CalorOmpTeam *team = *last;

  if (take(team, size))
    return team;
  for (team = pool; team && !take(team, size);)
    team = team->next_in_pool;
  return *last = team ? team : add_to_pool(size);
}

static CalorTraceEvent describe_segment(const CalorOmpTeam *team, uint32_t barrier)
{
  return (CalorTraceEvent){
    .key = { CALOR_TRACE_SEGMENT, team->fork_stack, barrier, team->region },
    .start_ns = team->segment_start_ns,
    .team_size = team->size,
  };
}

static void begin_segment(CalorOmpTeam *team, uint64_t now_ns)
{
  team->segment_start_ns = now_ns;

  const CalorTraceEvent event = describe_segment(team, team->join);
  calor_trace_begin_segment(&event);
}

static void begin_region(CalorOmpTeam *team, const CalorOmpFork *fork)
{
  uint32_t stack = fork->body ? calor_trace_code_stack((const void *)fork->body, false)
                              : calor_omp_directive_stack(fork->return_address);

  team->outer_context = calor_trace_context();
  team->outer_context.task = calor_trace_inherited_task();
  bool is_nested =
      team->outer_context.region != 0 && team->outer_context.region != CALOR_TRACE_IDLE;
  team->region = calor_trace_object(
      is_nested ? CALOR_TRACE_OMP_NESTED_REGION : CALOR_TRACE_OMP_REGION, NULL, stack, 0);
  team->join = calor_trace_object(CALOR_TRACE_OMP_JOIN, NULL, stack, team->region);
  if (team->region == 0)
    return;

  for (int i = 0; i < CALOR_TRACE_N_AMOUNTS; i++)
    team->reported_ns[i] = 0;
  team->fork_ns = calor_trace_now();
  calor_trace_set_context(
      (CalorTraceContext){ team->region, team->outer_context.fork_stack, team->outer_context.task },
      team->fork_ns);
  begin_segment(team, team->fork_ns);
}

CalorOmpTeam *calor_omp_team_fork(const CalorOmpFork *fork)
{
  bool is_traced = calor_trace_wants(CALOR_TRACE_OPENMP) && !fork->is_internal;
  unsigned size = !is_traced || fork->max_size == 0 ? 1
                  : fork->max_size < MAX_CAPACITY   ? fork->max_size
                                                    : MAX_CAPACITY;
  CalorOmpTeam *team = own.n_failed_forks == 0 ? claim(size) : NULL;

  if (!team) {
    own.n_failed_forks++;
    calor_trace_warn("OpenMP was not traced in some regions, as the target ran out of memory");
    return NULL;
  }
  team->outer_fork = own.forked;
  team->outer_member = calor_omp_member;
  team->outer_body = calor_omp_body;
  team->body = (void (*)(void *))fork->body;
  team->size = size;
  team->region = 0;
  team->task = calor_trace_task();
  team->fork_stack = fork->is_internal ? calor_trace_context().fork_stack
                                       : calor_trace_stack(fork->call.function, fork->call.site);
  if (is_traced)
    begin_region(team, fork);
  own.forked = team;
  return team;
}

CalorOmpTeam *calor_omp_forked_team(void)
{
  return own.n_failed_forks == 0 ? own.forked : NULL;
}

void calor_omp_team_enter(CalorOmpTeam *team, unsigned index, unsigned size)
{
  uint64_t now_ns = calor_trace_context_time();

  calor_omp_body = (uintptr_t)team->body;
  calor_omp_member = NULL;
  if (index > 0)
    calor_trace_set_context((CalorTraceContext){ team->region, team->fork_stack, team->task },
                            now_ns);
  if (team->region == 0 || index >= team->capacity)
    return;

  CalorOmpMember *member = calor_omp_member = &team->members[index];
  member->tally = (CalorOmpTally){
    .fork_ns = team->fork_ns,
    .worker = index > 0 ? calor_trace_worker() : NULL,
  };
  calor_omp_tally_add(&member->tally, CALOR_TRACE_FORK,
                      calor_later(now_ns, team->fork_ns) - team->fork_ns);
  member->team = team;
  member->index = index;
  member->team_size = size;
  member->n_barriers = 0;
  member->activity = (CalorOmpActivity){ CALOR_OMP_WORKING };
  member->has_open_wait = false;
  member->single_start_ns = 0;
  if (index == 0)
    team->size = size < team->capacity ? size : team->capacity;
}

/* A member may leave a barrier before the segment is ended, so a total can fall behind. */
static uint64_t take_news(CalorOmpTeam *team, int amount, int64_t total_ns, uint64_t limit_ns)
{
  int64_t news_ns = total_ns - (int64_t)team->reported_ns[amount];
  uint64_t taken_ns = news_ns < 0 ? 0 : (uint64_t)news_ns < limit_ns ? (uint64_t)news_ns : limit_ns;

  team->reported_ns[amount] += taken_ns;
  return taken_ns;
}

static void end_segment(CalorOmpTeam *team, uint32_t barrier, bool is_last, uint64_t now_ns)
{
  unsigned parity = team->members[0].n_barriers % 2;
  CalorOmpTally sum = { 0 };

  for (unsigned i = 0; i < team->size; i++) {
    const CalorOmpMember *member = &team->members[i];
    const CalorOmpTally *tally = is_last ? &member->tally : &member->at_barriers[parity];
    if (tally->fork_ns != team->fork_ns)
      continue;
    for (int j = 0; j < CALOR_OMP_N_LOSSES; j++)
      sum.losses_ns[j] += tally->losses_ns[j];
    sum.single_ns += tally->single_ns;
    if (tally->since_ns != 0 && tally->since_ns < now_ns)
      calor_omp_tally_add(&sum, CALOR_TRACE_IMBALANCE, now_ns - tally->since_ns);
    if (is_last)
      calor_trace_dismiss(tally->worker, now_ns);
  }

  /* A lone thread waits for nobody: its barriers are what the region costs. */
  if (team->size == 1) {
    calor_omp_tally_add(&sum, CALOR_TRACE_FORK, sum.losses_ns[IMBALANCE_LOSS]);
    sum.losses_ns[IMBALANCE_LOSS] = 0;
  }

  CalorTraceEvent event = describe_segment(team, barrier);
  uint64_t room_ns = now_ns - event.start_ns;
  event.end_ns = now_ns;
  event.amounts[CALOR_TRACE_TIME] = room_ns;
  event.amounts[CALOR_TRACE_COUNT] = 1;
  event.amounts[CALOR_TRACE_SINGLE] = take_news(
      team, CALOR_TRACE_SINGLE, sum.single_ns / (team->size > 1 ? team->size - 1 : 1), room_ns);
  for (int j = 0; j < CALOR_OMP_N_LOSSES; j++) {
    int amount = CALOR_TRACE_IMBALANCE + j;
    event.amounts[amount] =
        take_news(team, amount, (int64_t)(sum.losses_ns[j] / team->size), room_ns);
    room_ns -= event.amounts[amount];
  }
  calor_trace_end_segment(&event);
}

void calor_omp_team_pass_barrier(CalorOmpMember *member, uint64_t now_ns)
{
  if (member->index == 0) {
    end_segment(member->team, member->barrier, false, now_ns);
    begin_segment(member->team, now_ns);
  }
  member->n_barriers++;
}

void calor_omp_team_join(void)
{
  CalorOmpTeam *team = own.forked;

  if (own.n_failed_forks > 0) {
    own.n_failed_forks--;
    return;
  }
  if (!team)
    return;
  if (team->region != 0) {
    uint64_t now_ns = calor_trace_now();
    CalorOmpTally *tally = &team->members[0].tally;
    if (team->members[0].activity.state < CALOR_OMP_AT_BARRIER)
      tally->since_ns = 0;
    end_segment(team, team->join, true, now_ns);
    calor_trace_set_context(team->outer_context, now_ns);
  }
  own.forked = team->outer_fork;
  calor_omp_member = team->outer_member;
  calor_omp_body = team->outer_body;
  atomic_store_explicit(&team->is_taken, false, memory_order_release);
}
