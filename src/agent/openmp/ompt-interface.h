/* What the agent uses of the tool interface of OpenMP 5.1. Enumerations are passed as int. */
#pragma once

#include <stdint.h>

typedef union {
  uint64_t value;
  void *pointer;
} OmptData;

typedef void OmptFunction(void);
typedef OmptFunction *OmptLookup(const char *name);
typedef int OmptSetCallback(int event, OmptFunction *callback);

typedef struct {
  int (*initialize)(OmptLookup *lookup, int initial_device, OmptData *tool_data);
  void (*finalize)(OmptData *tool_data);
  OmptData tool_data;
} OmptTool;

typedef OmptTool *OmptStartTool(unsigned omp_version, const char *runtime_version);

enum {
  OMPT_ON_PARALLEL_BEGIN = 3,
  OMPT_ON_PARALLEL_END = 4,
  OMPT_ON_TASK_SCHEDULE = 6,
  OMPT_ON_IMPLICIT_TASK = 7,
  OMPT_ON_SYNC_REGION_WAIT = 16,
  OMPT_ON_MUTEX_RELEASED = 17,
  OMPT_ON_WORK = 20,
  OMPT_ON_MASKED = 21,
  OMPT_ON_MUTEX_ACQUIRE = 26,
  OMPT_ON_MUTEX_ACQUIRED = 27,
};

enum {
  OMPT_SCOPE_BEGIN = 1,
  OMPT_TASK_INITIAL = 1,
  OMPT_PARALLEL_LEAGUE = 0x40000000,
};

enum {
  OMPT_SYNC_BARRIER_IMPLICIT = 2, /* until 5.1, of a work-sharing construct or of the region */
  OMPT_SYNC_TASKWAIT = 5,
  OMPT_SYNC_TASKGROUP = 6,
  OMPT_SYNC_REDUCTION = 7,
  OMPT_SYNC_BARRIER_PARALLEL = 9,
  OMPT_SYNC_BARRIER_TEAMS = 10,
};

enum {
  OMPT_WORK_SINGLE_EXECUTOR = 3,
  OMPT_WORK_TASKLOOP = 7,
};

enum {
  OMPT_MUTEX_CRITICAL = 5,
  OMPT_MUTEX_ATOMIC = 6,
  OMPT_MUTEX_ORDERED = 7,
};
