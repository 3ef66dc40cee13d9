/* What lies at each address of a run's processes: a block from some stack, a global variable, a
 * mapped file, a stack. It follows them by their pids, in order of time. */
#pragma once

#include "recorder/recorder.h"

typedef struct CalorMemoryObjects CalorMemoryObjects;

CalorMemoryObjects *calor_memory_objects_new(CalorRecorder *recorder);
void calor_memory_objects_free(CalorMemoryObjects *objects);

/* A mapping or a block replaces whatever of its kind it overlaps. */
void calor_memory_objects_map(CalorMemoryObjects *objects, guint32 pid,
                              const CalorMapping *mapping);
/* `stack` is the agent's id of where it was allocated, or 0 when it is given back. */
void calor_memory_objects_set_block(CalorMemoryObjects *objects, CalorProcess *process,
                                    guint64 runtime_start, guint64 runtime_end, guint32 stack);
void calor_memory_objects_fork(CalorMemoryObjects *objects, guint32 parent_pid, guint32 pid);
/* At an exec or an exit. */
void calor_memory_objects_forget(CalorMemoryObjects *objects, guint32 pid);
/* For when reports were lost. /proc is then asked again. */
void calor_memory_objects_doubt_mappings(CalorMemoryObjects *objects);

/* The stream's object; never 0. `stack_pointer` is that of the thread that got there, or 0. */
guint32 calor_memory_objects_find(CalorMemoryObjects *objects, CalorProcess *process,
                                  guint64 runtime_address, guint64 stack_pointer);
