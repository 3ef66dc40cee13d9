#include "thread-events.h"

static const char *const type_names[CALOR_N_OBJECT_TYPES] = {
  [CALOR_OBJECT_UNKNOWN] = "",
  [CALOR_OBJECT_MUTEX] = "mutex",
  [CALOR_OBJECT_CONDITION] = "condition",
  [CALOR_OBJECT_RW_LOCK] = "rw-lock",
  [CALOR_OBJECT_SPIN_LOCK] = "spin-lock",
  [CALOR_OBJECT_BARRIER] = "barrier",
  [CALOR_OBJECT_SEMAPHORE] = "semaphore",
  [CALOR_OBJECT_ONCE] = "once",
  [CALOR_OBJECT_FUTEX] = "futex",
  [CALOR_OBJECT_GIL] = "gil",
  [CALOR_OBJECT_JOIN] = "join",
  [CALOR_OBJECT_SLEEP] = "sleep",
  [CALOR_OBJECT_OMP_CRITICAL] = "omp-critical",
  [CALOR_OBJECT_OMP_ATOMIC] = "omp-atomic",
  [CALOR_OBJECT_OMP_ORDERED] = "omp-ordered",
  [CALOR_OBJECT_OMP_LOCK] = "omp-lock",
  [CALOR_OBJECT_OMP_TASKWAIT] = "omp-taskwait",
  [CALOR_OBJECT_OMP_REGION] = "omp-region",
  [CALOR_OBJECT_OMP_NESTED_REGION] = "omp-nested-region",
  [CALOR_OBJECT_OMP_BARRIER] = "omp-barrier",
  [CALOR_OBJECT_OMP_JOIN] = "omp-join",
  [CALOR_OBJECT_OMP_IDLE] = "omp-idle",
  [CALOR_OBJECT_PREEMPTION] = "preemption",
  [CALOR_OBJECT_UNTRACED] = "untraced",
  [CALOR_OBJECT_DOMAIN] = "domain",
  [CALOR_OBJECT_TASK] = "task",
  [CALOR_OBJECT_COUNTER] = "counter",
  [CALOR_OBJECT_FILE] = "file",
  [CALOR_OBJECT_SOCKET] = "socket",
  [CALOR_OBJECT_PIPE] = "pipe",
  [CALOR_OBJECT_DEVICE] = "device",
  [CALOR_OBJECT_UNATTRIBUTED] = "unattributed",
};

const char *calor_object_type_name(CalorObjectType type)
{
  return type_names[type];
}

CalorObjectType calor_object_type_parse(const char *name)
{
  CalorObjectType type = CALOR_N_OBJECT_TYPES - 1;
  while (type != CALOR_OBJECT_UNKNOWN && !g_str_equal(type_names[type], name))
    type--;
  return type;
}

static const CalorValueColumn cpu_time[] = { { CALOR_COLUMN_CPU_TIME, CALOR_VALUE_NANOSECONDS } };

static const CalorValueColumn wait_values[CALOR_N_WAIT_VALUES] = {
  [CALOR_WAIT_TIME] = { "wait_time", CALOR_VALUE_NANOSECONDS },
  [CALOR_WAIT_COUNT] = { "count", CALOR_VALUE_COUNT },
  [CALOR_WAIT_REGION] = { "region", CALOR_VALUE_OBJECT },
  [CALOR_WAIT_PEER] = { "peer", CALOR_VALUE_THREAD },
  [CALOR_WAIT_STATE] = { "state", CALOR_VALUE_ID },
};

static const CalorValueColumn blame_values[CALOR_N_BLAME_VALUES] = {
  [CALOR_BLAME_TIME] = { "blame_time", CALOR_VALUE_NANOSECONDS },
  [CALOR_BLAME_REGION] = { "region", CALOR_VALUE_OBJECT },
};

static const CalorValueColumn segment_values[CALOR_N_SEGMENT_VALUES] = {
  [CALOR_SEGMENT_ELAPSED] = { "elapsed", CALOR_VALUE_NANOSECONDS },
  [CALOR_SEGMENT_COUNT] = { "count", CALOR_VALUE_COUNT },
  [CALOR_SEGMENT_IMBALANCE] = { "imbalance", CALOR_VALUE_NANOSECONDS },
  [CALOR_SEGMENT_LOCK] = { "lock", CALOR_VALUE_NANOSECONDS },
  [CALOR_SEGMENT_SCHEDULING] = { "scheduling", CALOR_VALUE_NANOSECONDS },
  [CALOR_SEGMENT_FORK] = { "fork", CALOR_VALUE_NANOSECONDS },
  [CALOR_SEGMENT_SINGLE] = { "single", CALOR_VALUE_NANOSECONDS },
  [CALOR_SEGMENT_TEAM_SIZE] = { "team_size", CALOR_VALUE_ID },
};

const CalorEventKind calor_event_region_sample = { "sample", FALSE, TRUE, 1, cpu_time };
const CalorEventKind calor_event_wait = { "wait", TRUE, TRUE, CALOR_N_WAIT_VALUES, wait_values };
const CalorEventKind calor_event_blame = { "blame", TRUE, TRUE, CALOR_N_BLAME_VALUES,
                                           blame_values };
const CalorEventKind calor_event_segment = { "segment", TRUE, TRUE, CALOR_N_SEGMENT_VALUES,
                                             segment_values };
