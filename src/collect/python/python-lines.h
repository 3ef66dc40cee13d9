/* Decodes the texts and the table of lines of a code object, which may hold any bytes. */
#pragma once

#include <glib.h>

/* From `length` characters of 1, 2 or 4 bytes to UTF-8. The bytes of a file's name that Python has
 * escaped as surrogates come back as they were. */
char *calor_python_text(const guint8 *data, gsize length, guint width);

/* Holds from its instruction up to the next range's. */
typedef struct {
  guint32 instruction, line;
} CalorPythonRange;

/* CalorPythonRange in order, from co_linetable. An instruction that the compiler has made up gets
 * the line before it, and those past the table get 0. */
GArray *calor_python_lines_decode(const guint8 *table, gsize size, gint32 first_line);
guint32 calor_python_lines_find(const GArray *ranges, guint64 instruction);
