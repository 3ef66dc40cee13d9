/* Standard output and standard error, and the exit codes. */
#pragma once

#include "format.h"

typedef enum {
  CALOR_EXIT_DONE = 0,
  CALOR_EXIT_USAGE = 1,
  CALOR_EXIT_FAILED = 2,
  CALOR_EXIT_TARGET_FAILED = 4,
  CALOR_EXIT_REGRESSION = 8,
  CALOR_EXIT_PROBLEMS = 8,
} CalorExit;

/* Keeps a file that is opened later from taking the number of a closed standard stream. A target
 * still finds that stream closed. Under one of VTune's names, the console has VTune's manners. */
void calor_console_init(const char *program);
/* Where the summary after a collection goes; NULL when -quiet leaves it out. */
FILE *calor_console_summary_stream(gboolean is_quiet);

/* From here on a closed pipe is an error of the write. A target would inherit that, so none may be
 * started after it. */
void calor_console_survive_closed_pipes(void);

/* One line on standard error. */
void calor_console_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Says the message and returns `status`. */
CalorExit calor_console_fail(CalorExit status, const GError *error);
/* A word that gives these bytes to a shell, even after the console has made it harmless. */
char *calor_console_quote(const char *text);
/* Says that `what`, as "Result", is stored, and how to read it. */
void calor_console_say_where(const char *what, const char *report, const char *result);

/* As wide as the stream's terminal, if it has one. */
CalorOutput calor_console_output(FILE *stream);
/* Closes the stream, and says why if something did not arrive. A reader that has left is no
 * failure. */
CalorExit calor_console_close(FILE *stream, const char *name);
