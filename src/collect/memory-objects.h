/* What lies at each address of a run's processes: a block from some stack, a global variable, a
 * mapped file, a stack. It follows them by their pids, in order of time. */
#pragma once

#include "recorder/recorder.h"

#include <linux/perf_event.h>

typedef struct CalorMemoryObjects CalorMemoryObjects;

CalorMemoryObjects *calor_memory_objects_new(CalorRecorder *recorder);
void calor_memory_objects_free(CalorMemoryObjects *objects);

/* Takes the kernel's records of mappings, forks, execs, exits and losses, and passes over others.
 */
void calor_memory_objects_follow(CalorMemoryObjects *objects,
                                 const struct perf_event_header *record);
/* Replaces the blocks that it overlaps. `stack` is the agent's id of where it was allocated, or 0
 * when it is given back. */
void calor_memory_objects_set_block(CalorMemoryObjects *objects, CalorProcess *process,
                                    guint64 runtime_start, guint64 runtime_end, guint32 stack);

/* The stream's object; never 0. `stack_pointer` is that of the thread that got there, or 0. */
guint32 calor_memory_objects_find(CalorMemoryObjects *objects, CalorProcess *process,
                                  guint64 runtime_address, guint64 stack_pointer);
/* The stream's CALOR_OBJECT_FILE for the file that is mapped there, or 0. */
guint32 calor_memory_objects_find_file(CalorMemoryObjects *objects, guint32 pid,
                                       guint64 runtime_address);
