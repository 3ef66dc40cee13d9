/* Follows a source line through the versions of its file. */
#pragma once

#include "profile-private.h"

/* Aligns a file with its previous version, when their stored texts differ. */
void calor_line_map_align(CalorProfile *profile, CalorSourceFile *file);

/* NULL when that result does not have the file. */
const CalorSourceFile *calor_file_version(const CalorProfile *profile, guint32 file, guint result);
/* As that result has it, where it may have been in another file; else as the last has it. */
const CalorFunctionEntity *calor_function_version(const CalorProfile *profile, guint32 function,
                                                  guint result);

/* The id of a line as one result numbers it. Without a file or a number, it is the id that stands
 * for all such code of the function. */
guint32 calor_line_intern(CalorProfile *profile, guint result, guint32 file, guint32 number,
                          guint32 function);
/* Likewise, after loading: 0 when no frame has that line. */
guint32 calor_line_lookup(const CalorProfile *profile, guint result, guint32 file, guint32 number);

/* Likewise, for the code map alone: a line that no frame has gets an id that is no group. 0 without
 * a file or a number. */
guint32 calor_line_intern_late(CalorProfile *profile, guint result, guint32 file, guint32 number);

/* Its number in the last result that has it, or 0. */
guint32 calor_line_latest_number(const CalorProfile *profile, guint32 line);
