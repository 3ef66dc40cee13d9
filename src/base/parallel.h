/* Shares the work on arrays of millions among the processors. */
#pragma once

#include <glib.h>

/* Calls the function with each index below `count`, on this thread and on others, and
 * returns when all calls have. */
void calor_run_in_parallel(guint count, void (*function)(guint index, gpointer data),
                           gpointer data);
