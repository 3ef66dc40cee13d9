/* The distinct call stacks of a row, one at a time, each with its share of the row's time. */
#pragma once

#include "session.h"
#include "tree.h"

#include <adwaita.h>

#define CALOR_TYPE_STACK_PANE (calor_stack_pane_get_type())
G_DECLARE_FINAL_TYPE(CalorStackPane, calor_stack_pane, CALOR, STACK_PANE, AdwBin)

/* Once, before it shows a row. */
void calor_stack_pane_setup(CalorStackPane *self, CalorSession *session);
/* Starts at the row's heaviest stack, unless it shows that row already. `row` may be NULL. */
void calor_stack_pane_show(CalorStackPane *self, CalorRow *row);
/* -1 for the stack before, and 1 for the next. */
void calor_stack_pane_step(CalorStackPane *self, int step);
