/* The model of OpenMP that both front ends feed: teams, their members, and segments.
 *
 * Each member keeps a tally of the time that it has lost, in a cache line of its own. After each
 * barrier the thread that forked adds the tallies up, and emits what is new as a segment. */
#pragma once

#include "trace.h"

#include <stdatomic.h>

typedef struct CalorOmpTeam CalorOmpTeam;

/* A call in progress. `function` is the runtime's, or NULL where the site is within the runtime. */
typedef struct {
  const void *function;
  CalorCallSite site;
} CalorOmpCall;

typedef enum {
  CALOR_OMP_WORKING,
  CALOR_OMP_SCHEDULING,
  CALOR_OMP_AWAITING_ITERATION, /* in a doacross loop */
  /* In the rest a thread is idle, unless it finds a task. */
  CALOR_OMP_AWAITING_TASKS,
  CALOR_OMP_AT_BARRIER,
  CALOR_OMP_AT_JOIN,
} CalorOmpState;

/* What a member does. It fits into the word that OMPT keeps for each task. */
typedef struct {
  uint64_t state : 3;
  uint64_t is_counted : 1; /* as a wait */
  uint64_t weight : 8;     /* the number of calls that a timed one stands for */
  uint64_t directive : 52; /* the return address that tells of it */
} CalorOmpActivity;

enum {
  CALOR_OMP_N_LOSSES = CALOR_TRACE_SINGLE - CALOR_TRACE_IMBALANCE,
};

/* Since the fork. */
typedef struct {
  _Alignas(64) uint64_t losses_ns[CALOR_OMP_N_LOSSES];
  int64_t single_ns; /* times the number of other members, or 1 */
  uint64_t since_ns; /* when the activity began */
  uint64_t fork_ns;  /* tells it from an earlier team's */
  CalorTraceWorker *worker;
} CalorOmpTally;

typedef struct {
  CalorOmpTally tally;
  /* Copies, by the parity of the barrier: a member may reach the next before its last is read. */
  CalorOmpTally at_barriers[2];
  CalorOmpTeam *team;
  unsigned index, team_size, n_barriers;
  CalorOmpActivity activity;
  bool has_open_wait;
  bool runs_single;
  uint64_t single_start_ns; /* or 0 */
  uint32_t barrier, barrier_stack;
  uintptr_t stack_limit; /* for OMPT: the frames of the body are below it */
  CalorOmpTeam *last_forked;
} CalorOmpMember;

/* Its memory is never freed, so a thread may look at its last team after the join. */
struct CalorOmpTeam {
  /* The front end fills these in. libgomp expects its reductions first in a body's data. */
  void *reductions;
  void (*body)(void *data);
  void *data;
  int (*get_index)(void), (*get_size)(void);

  uint64_t fork_ns;
  uint32_t region, join;     /* objects; 0 in a team that is not traced */
  uint32_t fork_stack, task; /* what the workers inherit */
  unsigned capacity;

  /* The rest is for the thread that forked. */
  _Alignas(64) atomic_bool is_taken;
  CalorOmpTeam *next_in_pool;
  CalorOmpTeam *outer_fork;
  CalorOmpMember *outer_member;
  CalorTraceContext outer_context;
  uintptr_t outer_body;
  uintptr_t join_code, stack_limit; /* for OMPT: what names the join, and as in a member */
  unsigned size;
  uint64_t segment_start_ns;
  uint64_t reported_ns[CALOR_TRACE_N_AMOUNTS];

  CalorOmpMember members[];
};

/* The caller in its innermost team, or NULL if that is not traced. */
extern _Thread_local CalorOmpMember *calor_omp_member __attribute__((visibility("hidden")));

/* The innermost team that the caller has forked and not yet joined, or NULL. */
CalorOmpTeam *calor_omp_forked_team(void);

typedef struct {
  CalorOmpCall call;
  uintptr_t body;           /* the outlined function, or 0 if it is not known */
  uintptr_t return_address; /* of the directive's call, which then has to do */
  unsigned max_size;
  bool is_internal; /* the runtime's own doing, and no region of the program's */
} CalorOmpFork;

/* NULL when memory is short. The join is due in either case, and ends the innermost fork. */
CalorOmpTeam *calor_omp_team_fork(const CalorOmpFork *fork);
void calor_omp_team_join(void);

/* For each member as it starts; the one that forked has index 0. */
void calor_omp_team_enter(CalorOmpTeam *team, unsigned index, unsigned size);

/* For each member, once all have been at a barrier and it is at work again. */
void calor_omp_team_pass_barrier(CalorOmpMember *member, uint64_t now_ns);

/* `amount` is CALOR_TRACE_IMBALANCE or another of the losses. */
static inline void calor_omp_tally_add(CalorOmpTally *tally, int amount, uint64_t time_ns)
{
  tally->losses_ns[amount - CALOR_TRACE_IMBALANCE] += time_ns;
}
