/* What a member of a team does between its start and the join, and the time that it loses. */
#pragma once

#include "omp-team.h"

/* Ends the member's activity, which is returned, and begins another. */
CalorOmpActivity calor_omp_switch(CalorOmpMember *member, CalorOmpActivity next, CalorOmpCall call);

/* The directive is told by a return address. A barrier that is not complete ends no segment: it was
 * cancelled, or is only a part of its construct. */
void calor_omp_begin_barrier(CalorOmpMember *member, uintptr_t directive, CalorOmpCall call);
void calor_omp_end_barrier(CalorOmpMember *member, bool is_complete);
/* The thread that forked ends this for all. */
void calor_omp_begin_join(CalorOmpMember *member);

/* Those who pass a single construct by tell of it too. GCC's code does not say where one ends, so
 * each member ends it at its next call, and the executor's excess over the others counts. */
void calor_omp_begin_single(CalorOmpMember *member, bool is_executor);
void calor_omp_end_single(CalorOmpMember *member);

/* Some calls come too often to be timed each. A pace spaces out those that are. */
typedef struct {
  uint32_t n_calls, stride; /* since the last one that was timed; until the next */
  uint64_t timed_ns;
} CalorOmpPace;

/* By state: scheduling, and awaiting an iteration. */
extern _Thread_local CalorOmpPace calor_omp_paces[2] __attribute__((visibility("hidden")));

/* Counts a call. If true, it is to be made in the activity that calor_omp_timed_call() gives. */
static inline bool calor_omp_is_due(CalorOmpState state)
{
  CalorOmpPace *pace = &calor_omp_paces[state - CALOR_OMP_SCHEDULING];
  return calor_omp_member && ++pace->n_calls >= pace->stride;
}

CalorOmpActivity calor_omp_timed_call(CalorOmpState state);
