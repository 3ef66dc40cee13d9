/* The lines, inlined calls and source functions of a module's routines, from its DWARF. Units are
 * read when they are first needed. For one thread at a time; it owns the functions and paths. */
#pragma once

#include "dwarf-function.h"
#include "elf-file.h"

typedef struct CalorDebugInfo CalorDebugInfo;

typedef struct {
  guint32 parent; /* 1 + the index of an earlier call, or 0 */
  const CalorSourceFunction *function;
  const char *file;
  guint32 line;
} CalorSourceCall;

/* Holds from its offset in the routine up to the next row's. */
typedef struct {
  guint32 offset;
  const char *file; /* NULL where the code has no line */
  guint32 line;
  guint32 call; /* 1 + the index of the innermost call, or 0 */
} CalorSourceRow;

typedef struct {
  const CalorSourceFunction *function; /* NULL when no entry describes the routine */
  GArray *calls, *rows;
} CalorRoutineSource;

/* `supplement` is what dwz split off, or NULL. Returns NULL when the DWARF cannot be read. */
CalorDebugInfo *calor_debug_info_new(CalorElfFile *file, CalorElfFile *supplement);
void calor_debug_info_free(CalorDebugInfo *info);

/* `info` may be NULL, which describes nothing. */
CalorRoutineSource calor_debug_info_describe(CalorDebugInfo *info, guint64 start, guint64 end);
void calor_routine_source_clear(CalorRoutineSource *source);

/* The first .dwo file that was needed and is missing or of another build, or NULL. */
const char *calor_debug_info_missing_split_file(const CalorDebugInfo *info);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorDebugInfo, calor_debug_info_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CalorRoutineSource, calor_routine_source_clear)
