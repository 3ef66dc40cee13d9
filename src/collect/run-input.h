/* Gives each run of a series the standard input that the first run had. */
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct {
  off_t offset;       /* in a file; negative for a pipe, a socket or a terminal */
  int n_waiting;      /* the bytes in a pipe or a socket */
  gboolean had_ended; /* it was empty, with no writer left */
} CalorRunInput;

/* Call it before the first run. */
CalorRunInput calor_run_input_note(void);
/* Returns FALSE when a run is seen to have used input that cannot be read again. */
gboolean calor_run_input_restore(const CalorRunInput *first);
