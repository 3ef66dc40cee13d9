/* Which source lines are in the block of an OpenMP master or masked directive. GCC compiles these
 * to a test of the thread's number, so no call into the runtime marks them. */
#pragma once

#include "profile.h"

typedef enum {
  CALOR_MASTER_UNKNOWN, /* the code has no line, or the result has no copy of its file */
  CALOR_MASTER_OUTSIDE,
  CALOR_MASTER_INSIDE,
} CalorMasterAnswer;

/* Reads each file once. For one thread at a time; it borrows the profile. */
typedef struct CalorMasterLines CalorMasterLines;

CalorMasterLines *calor_master_lines_new(const CalorProfile *profile);
void calor_master_lines_free(CalorMasterLines *lines);
CalorMasterAnswer calor_master_lines_find(CalorMasterLines *lines, guint32 line, guint result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorMasterLines, calor_master_lines_free)
