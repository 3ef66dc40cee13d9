#include "omp-order.h"

#include <errno.h>
#include <sys/syscall.h>

typedef enum {
  FORK = CALOR_N_ORDER_CHANNELS,
  /* Two by turns: a thread may reach the next barrier before another has left this one. */
  EVEN_BARRIER,
  ODD_BARRIER,
  CREATION,
  CHILDREN,
  GROUP,
  READERS,
  WRITERS,
  EVENTS,
} Purpose;

enum {
  N_SITES = 1024,
  TURNS_PER_SITE = 4,
  TURN_PAUSE_NS = 500 * 1000,
  PAUSES_PER_TURN = 60,
};

static _Thread_local CalorOrderTask own_task, *current;
static atomic_bool has_events;

/* Never 0. */
static uint64_t new_id(void)
{
  static _Atomic uint64_t last;

  return calor_hash_step(0, ++last);
}

static void release(uint64_t id, unsigned purpose)
{
  calor_engine_release(id + purpose);
}

static void acquire(uint64_t id, unsigned purpose)
{
  calor_engine_acquire(id + purpose);
}

/* Which task an event belongs to is not followed. */
static void acquire_events(void)
{
  if (has_events)
    acquire(0, EVENTS);
}

void calor_order_fulfill(void)
{
  has_events = true;
  release(0, EVENTS);
}

CalorOrderTask *calor_order_current(void)
{
  if (current)
    return current;
  if (own_task.id == 0)
    own_task = (CalorOrderTask){ .id = new_id(), .team = new_id(), .team_size = 1 };
  return &own_task;
}

CalorOrderTask *calor_order_switch(CalorOrderTask *task)
{
  CalorOrderTask *before = current;

  current = task;
  return before;
}

CalorOrderPlace calor_order_save_place(void)
{
  CalorCheckThread *self = calor_board_self();
  CalorOrderPlace place = { 0 };

  if (self)
    place = (CalorOrderPlace){ self->team, self->n_barriers, self->wait };
  calor_holds_resume(self);
  return place;
}

void calor_order_restore_place(const CalorOrderPlace *place)
{
  CalorCheckThread *self = calor_board_self();

  if (!self)
    return;
  self->team = place->team;
  self->n_barriers = place->n_barriers;
  self->wait = place->wait;
  self->n_waits++;
}

uint64_t calor_order_fork(void)
{
  uint64_t team = new_id();

  release(team, FORK);
  return team;
}

CalorOrderTask calor_order_enter_team(uint64_t team, unsigned size)
{
  calor_order_restore_place(&(CalorOrderPlace){ team });
  acquire(team, FORK);
  return (CalorOrderTask){ .id = new_id(), .team = team, .team_size = size };
}

void calor_order_join(uint64_t team)
{
  acquire(team, EVEN_BARRIER);
  acquire(team, ODD_BARRIER);
  acquire_events();
}

static unsigned next_barrier(const CalorOrderTask *task)
{
  return EVEN_BARRIER + task->n_barriers % 2;
}

void calor_order_reach_barrier(CalorOrderTask *task, const CalorCheckLink *frame)
{
  CalorCheckThread *self = calor_board_self();

  release(task->team, next_barrier(task));
  if (!self)
    return;
  self->n_barriers = task->n_barriers + 1;
  calor_holds_await(self, frame ? CALOR_CHECK_AWAITS_TEAM : CALOR_CHECK_AWAITS_WORK, task->team,
                    frame ? frame : &(CalorCheckLink){ 0 });
}

void calor_order_pass_barrier(CalorOrderTask *task)
{
  calor_holds_resume(calor_board_self());
  acquire(task->team, next_barrier(task));
  acquire_events();
  task->n_barriers++;
}

void calor_order_send(CalorOrderChannel channel)
{
  release(calor_order_current()->team, channel);
}

void calor_order_receive(CalorOrderChannel channel)
{
  acquire(calor_order_current()->team, channel);
}

static uint64_t innermost_group(const CalorOrderTask *task)
{
  return task->n_open_groups > 0 ? calor_hash_step(task->id, task->n_open_groups) : task->group;
}

CalorOrderTask calor_order_create_task(const CalorOrderTask *parent)
{
  return (CalorOrderTask){ .id = new_id(),
                           .parent = parent->id,
                           .team = parent->team,
                           .group = innermost_group(parent),
                           .n_barriers = parent->n_barriers,
                           .team_size = parent->team_size };
}

void calor_order_submit_task(const CalorOrderTask *task)
{
  release(task->id, CREATION);
}

/* A later sibling that conflicts cannot have ended yet, so the clocks hold only earlier ones. */
void calor_order_await_dependence(uint64_t parent, CalorDependence dependence)
{
  uint64_t place = calor_hash_step(parent, dependence.address);

  acquire(place, WRITERS);
  if (dependence.is_write)
    acquire(place, READERS);
  acquire_events();
}

void calor_order_begin_task(CalorOrderTask *task)
{
  acquire(task->id, CREATION);
  for (unsigned i = 0; i < task->n_dependences; i++)
    calor_order_await_dependence(task->parent, task->dependences[i]);
  /* The tasks of a loop are copies of one. */
  task->id = new_id();
}

void calor_order_end_task(const CalorOrderTask *task)
{
  for (unsigned i = 0; i < task->n_dependences; i++)
    release(calor_hash_step(task->parent, task->dependences[i].address),
            task->dependences[i].is_write ? WRITERS : READERS);
  release(task->parent, CHILDREN);
  if (task->group)
    release(task->group, GROUP);
  release(task->team, next_barrier(task));
}

void calor_order_await_children(const CalorOrderTask *task)
{
  acquire(task->id, CHILDREN);
  acquire_events();
}

void calor_order_open_group(CalorOrderTask *task)
{
  task->n_open_groups++;
}

void calor_order_close_group(CalorOrderTask *task)
{
  acquire(innermost_group(task), GROUP);
  acquire_events();
  if (task->n_open_groups > 0)
    task->n_open_groups--;
}

void calor_order_share_work(uintptr_t site)
{
  static uint8_t turns[N_SITES];
  static _Atomic unsigned n_taken;
  uint8_t *n_turns = &turns[(calor_hash_step(0, site) >> 32) % N_SITES];
  unsigned mine = ++n_taken;

  if (*n_turns >= TURNS_PER_SITE || calor_order_current()->team_size == 1)
    return;
  ++*n_turns;

  int code = errno;
  for (int i = 0; i < PAUSES_PER_TURN && n_taken == mine; i++)
    syscall(SYS_nanosleep, &(struct timespec){ 0, TURN_PAUSE_NS }, NULL);
  errno = code;
}
