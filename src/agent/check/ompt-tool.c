/* The teams, barriers and tasks of LLVM's and Intel's runtimes, as their tool. */
#include "omp-wrap.h"
#include "openmp/ompt-interface.h"

enum {
  ON_TASK_CREATE = 5,
  ON_DEPENDENCES = 18,
  ON_SYNC_REGION = 23,
};

enum {
  TASK_EXPLICIT = 4,
  TASK_WAITS = 0x10, /* it stands for a taskwait with dependences */
  DEPENDS_IN = 1,
  DEPENDS_AS_SOURCE = 5,
  DEPENDS_AS_SINK = 6,
};

/* How the task that a thread leaves is doing. */
enum {
  STATUS_COMPLETE = 1,
  STATUS_CANCELLED = 3,
  STATUS_DETACHED = 4,
  STATUS_FULFILLED_EARLY = 5,
  STATUS_FULFILLED_LATE = 6,
  STATUS_WAIT_COMPLETE = 8,
};

typedef struct {
  OmptData variable;
  int type;
} OmptDependence;

typedef struct {
  CalorOrderTask order; /* first, so that the current one leads here */
  CalorOrderTask *outer;
  CalorOrderPlace place;
  uintptr_t site;
  bool has_begun;
} Task;

static Task *new_task(CalorOrderTask order)
{
  Task *task = malloc(sizeof *task);

  if (!task)
    abort();
  calor_engine_ignore(task, sizeof *task);
  *task = (Task){ order };
  return task;
}

static void free_task(OmptData *data)
{
  Task *task = data->pointer;

  data->pointer = NULL;
  free(task->order.dependences);
  free(task);
}

static void begin_region(OmptData *encountering, const void *frame, OmptData *region,
                         unsigned n_threads, int flags, const void *site)
{
  region->value = calor_order_fork();
}

static void end_region(OmptData *region, OmptData *encountering, int flags, const void *site)
{
  calor_order_join(region->value);
}

/* A worker hears of the end only as the next region begins, with a copy of the data. */
static void run_implicit_task(int endpoint, OmptData *region, OmptData *data, unsigned size,
                              unsigned index, int flags)
{
  Task *task = data->pointer;

  if (endpoint == OMPT_SCOPE_BEGIN && region && region->value) {
    CalorOrderPlace place = calor_order_save_place();
    data->pointer = task = new_task(calor_order_enter_team(region->value, size));
    task->place = place;
    task->outer = calor_order_switch(&task->order);
  } else if (endpoint != OMPT_SCOPE_BEGIN && task) {
    calor_order_switch(task->outer);
    calor_order_restore_place(&task->place);
    free_task(data);
  }
}

static void synchronize(int kind, int endpoint, OmptData *region, OmptData *data, const void *site)
{
  CalorOrderTask *task = calor_order_current();
  bool begins = endpoint == OMPT_SCOPE_BEGIN;

  if (kind == OMPT_SYNC_TASKGROUP)
    (begins ? calor_order_open_group : calor_order_close_group)(task);
  else if (kind == OMPT_SYNC_TASKWAIT && !begins)
    calor_order_await_children(task);
  else if (kind == OMPT_SYNC_TASKWAIT || kind == OMPT_SYNC_REDUCTION)
    return;
  else if (begins)
    calor_order_reach_barrier(
        task, site ? &(CalorCheckLink){ CALOR_CHECK_NO_FRAME, (uintptr_t)site } : NULL);
  else if (region)
    calor_order_pass_barrier(task);
}

static void create_task(OmptData *encountering, const void *frame, OmptData *data, int flags,
                        int has_dependences, const void *site)
{
  if (!(flags & (TASK_EXPLICIT | TASK_WAITS)))
    return;

  /* Another task may create a part of a loop, for the one that waits for it. */
  const Task *parent = encountering ? encountering->pointer : NULL;
  Task *task = new_task(calor_order_create_task(parent ? &parent->order : calor_order_current()));
  task->site = (uintptr_t)site;
  data->pointer = task;
  calor_order_submit_task(&task->order);
}

static void note_dependences(OmptData *data, const OmptDependence *dependences, int n)
{
  Task *task = data->pointer;

  if (!task || n <= 0 || dependences[0].type == DEPENDS_AS_SOURCE
      || dependences[0].type == DEPENDS_AS_SINK || task->order.dependences)
    return;

  CalorDependence *copies = malloc(n * sizeof *copies);
  if (!copies)
    abort();
  calor_engine_ignore(copies, n * sizeof *copies);
  for (int i = 0; i < n; i++)
    copies[i] =
        (CalorDependence){ dependences[i].variable.value, dependences[i].type != DEPENDS_IN };
  task->order.dependences = copies;
  task->order.n_dependences = n;
  calor_order_submit_task(&task->order);
}

static void enter_task(Task *task)
{
  calor_order_switch(task ? &task->order : NULL);
  if (!task || !task->order.parent)
    return;
  if (task->has_begun) {
    /* An untied task may go on in another thread. */
    calor_engine_acquire((uintptr_t)task);
    return;
  }
  task->has_begun = true;
  task->place = calor_order_save_place();
  calor_order_begin_task(&task->order);
  calor_order_share_work(task->site);
}

static void switch_task(OmptData *prior, int status, OmptData *next)
{
  Task *task = prior ? prior->pointer : NULL;

  if (status == STATUS_FULFILLED_EARLY || status == STATUS_FULFILLED_LATE) {
    calor_order_fulfill();
    /* The first may be the task's own end, too. */
    if (!next)
      return;
  }
  if (task && status == STATUS_WAIT_COMPLETE) {
    calor_order_begin_task(&task->order);
    free_task(prior);
    return;
  }
  if (task && task->order.parent
      && (status == STATUS_COMPLETE || status == STATUS_CANCELLED || status == STATUS_DETACHED)) {
    calor_order_end_task(&task->order);
    if (task->has_begun && calor_board_self() && calor_board_self()->team == task->place.team)
      calor_order_restore_place(&task->place);
    free_task(prior);
  } else if (task && task->order.parent) {
    calor_engine_release((uintptr_t)task);
  }
  if (next)
    enter_task(next->pointer);
}

static int initialize(OmptLookup *lookup, int initial_device, OmptData *tool_data)
{
  static const struct {
    int event;
    void *function;
  } callbacks[] = {
    { OMPT_ON_PARALLEL_BEGIN, begin_region },
    { OMPT_ON_PARALLEL_END, end_region },
    { OMPT_ON_IMPLICIT_TASK, run_implicit_task },
    { ON_SYNC_REGION, synchronize },
    { ON_TASK_CREATE, create_task },
    { ON_DEPENDENCES, note_dependences },
    { OMPT_ON_TASK_SCHEDULE, switch_task },
  };
  OmptSetCallback *set_callback = (OmptSetCallback *)lookup("ompt_set_callback");

  for (size_t i = 0; set_callback && i < sizeof callbacks / sizeof *callbacks; i++)
    set_callback(callbacks[i].event, callbacks[i].function);
  return set_callback != NULL;
}

static void finalize(OmptData *tool_data)
{
}

CALOR_EXPORT OmptStartTool ompt_start_tool;

OmptTool *ompt_start_tool(unsigned omp_version, const char *runtime_version)
{
  static OmptTool tool = { initialize, finalize };

  calor_board_start(false);
  return calor_engine != CALOR_CHECK_UNDER_NOTHING ? &tool : NULL;
}
