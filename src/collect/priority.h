/* Lets the thread that drains the samplers run ahead of a target with more threads than processors,
 * where the user has the right to. No thread or process that it starts inherits that. */
#pragma once

#include <glib.h>

/* Returns whether it did; a priority or policy that the user has chosen stays. */
gboolean calor_priority_raise(void);
void calor_priority_restore(void);
