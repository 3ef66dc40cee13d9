/* The ordering that OpenMP promises, for any runtime. Teams, tasks and groups are only numbers,
 * from which the keys of the engine's clocks are made, so nothing here is shared or has to be
 * freed. */
#pragma once

#include "holds.h"

typedef struct {
  uint64_t address, is_write;
} CalorDependence;

/* Explicit or implicit. It may be copied until it begins. */
typedef struct {
  uint64_t id, parent, team;
  uint64_t group; /* the taskgroup that awaits it; or 0 */
  uint32_t n_open_groups, n_barriers;
  uint32_t team_size, n_dependences;
  CalorDependence *dependences;
} CalorOrderTask;

/* What a thread had on the board before it went into a team or a task. */
typedef struct {
  uint64_t team, n_barriers;
  CalorCheckWait wait;
} CalorOrderPlace;

/* The task that the calling thread runs. Outside any region it is one of its own. */
CalorOrderTask *calor_order_current(void);
/* Returns the one that it ran before. NULL is the thread's own. */
CalorOrderTask *calor_order_switch(CalorOrderTask *task);

CalorOrderPlace calor_order_save_place(void);
void calor_order_restore_place(const CalorOrderPlace *place);

uint64_t calor_order_fork(void);
CalorOrderTask calor_order_enter_team(uint64_t team, unsigned size);
void calor_order_join(uint64_t team);
/* `frame` is that of the program's call; NULL for the barrier that ends a region. */
void calor_order_reach_barrier(CalorOrderTask *task, const CalorCheckLink *frame);
void calor_order_pass_barrier(CalorOrderTask *task);

/* What the threads of a team hand to each other between barriers. */
typedef enum {
  CALOR_ORDER_ITERATION, /* an ordered block, or a doacross loop */
  CALOR_ORDER_REDUCTION,
  CALOR_ORDER_COPY,
  CALOR_N_ORDER_CHANNELS,
} CalorOrderChannel;

void calor_order_send(CalorOrderChannel channel);
void calor_order_receive(CalorOrderChannel channel);

CalorOrderTask calor_order_create_task(const CalorOrderTask *parent);
/* Again after anything that the creator does for the task. */
void calor_order_submit_task(const CalorOrderTask *task);
void calor_order_begin_task(CalorOrderTask *task);
void calor_order_end_task(const CalorOrderTask *task);
/* Each after the wait. */
void calor_order_await_children(const CalorOrderTask *task);
void calor_order_await_dependence(uint64_t parent, CalorDependence dependence);
void calor_order_open_group(CalorOrderTask *task);
void calor_order_close_group(CalorOrderTask *task);
/* A detached task is complete. */
void calor_order_fulfill(void);

/* The thread has taken a task, a section or a chunk at `site`. The first few times there, it waits
 * a moment for another thread to take the next: what one thread does alone shows no race. */
void calor_order_share_work(uintptr_t site);
