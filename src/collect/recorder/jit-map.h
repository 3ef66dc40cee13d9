/* The names that a runtime gives its generated code in /tmp/perf-PID.map, read as the file grows.
 */
#pragma once

#include "module-cache.h"

typedef struct CalorJitMap CalorJitMap;

/* A file from before the process started, at `start_ns`, is another process's, and is ignored. */
CalorJitMap *calor_jit_map_new(guint32 pid, guint64 start_ns);
/* For a process of an earlier recording: the names in a file that grows no more, or with NULL none.
 */
CalorJitMap *calor_jit_map_new_finished(const char *path);
void calor_jit_map_free(CalorJitMap *map);

typedef struct {
  char *name;
  char *file; /* NULL unless the runtime says where the function is defined */
  guint32 first_line;
  const CalorScript *script; /* for the caller to keep; NULL at first */
} CalorJitCode;

/* The code that a sample at `time_ns` found there, or NULL. Valid until the next call. */
CalorJitCode *calor_jit_map_find(CalorJitMap *map, guint64 runtime_address, guint64 time_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorJitMap, calor_jit_map_free)
