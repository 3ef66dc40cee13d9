/* The collector's signal handling, and the state that it found and that the target must get. There
 * is one such state in a process. */
#pragma once

#include <glib.h>

/* SIGINT, SIGTERM and SIGHUP. */
typedef struct {
  guint count;
  int number;                /* of the latest */
  gboolean is_from_terminal; /* and so went to the target as well */
} CalorInterrupts;

void calor_signals_take_over(void);
/* Brings back the dispositions and the mask. A forked child may call it. */
void calor_signals_restore(void);
void calor_signals_release(void);

/* Polls readable after any signal, until calor_signals_clear(). */
int calor_signals_fd(void);
/* Returns whether a child has ended since the last call. */
gboolean calor_signals_clear(void);

CalorInterrupts calor_signals_interrupts(void);
/* Whether a target starts with this signal ignored. */
gboolean calor_signals_was_ignored(int number);
