/* Collects what a program writes to its terminal, as plain text. A thread reads it, so that a busy
 * window never holds the program up. What is not taken in time is dropped, oldest first. */
#pragma once

#include <gio/gio.h>

enum {
  CALOR_OUTPUT_LIMIT_BYTES = 256 * 1024
};

typedef struct CalorOutputLog CalorOutputLog;

/* The caller owns `program_fd`, to which the program writes. */
CalorOutputLog *calor_output_log_new(int *program_fd, GError **error);
void calor_output_log_free(CalorOutputLog *log);

/* The oldest text not yet taken, as valid UTF-8, or NULL. A line in it tells of any gap. */
char *calor_output_log_take(CalorOutputLog *log, gsize max_bytes);
/* What follows the last `prefix` near the end of all that was written, up to the end of its line.
 */
char *calor_output_log_find_last(CalorOutputLog *log, const char *prefix);
/* Whether some process may still write to it. */
gboolean calor_output_log_has_writer(CalorOutputLog *log);
