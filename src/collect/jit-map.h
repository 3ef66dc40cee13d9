/* The names that a runtime gives its generated code in /tmp/perf-PID.map, read as the file grows.
 */
#pragma once

#include <glib.h>

typedef struct CalorJitMap CalorJitMap;

/* A file from before the process started, at `start_ns`, is another process's, and is ignored. */
CalorJitMap *calor_jit_map_new(guint32 pid, guint64 start_ns);
void calor_jit_map_free(CalorJitMap *map);

/* The name of the code that a sample at `time_ns` found there, or NULL. Valid until the next call.
 */
const char *calor_jit_map_find(CalorJitMap *map, guint64 runtime_address, guint64 time_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorJitMap, calor_jit_map_free)
