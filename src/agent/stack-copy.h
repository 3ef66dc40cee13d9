/* Decides which bytes of its stacks an interrupted thread has in use, and copies them without
 * ever faulting. For the handler only. */
#pragma once

#include "machine.h"

/* A thread's own stack. `size` may be too large, but all its frames lie below `top`. */
typedef struct {
  uintptr_t top;
  size_t size;
} CalorStackBounds;

typedef struct {
  CalorWirePiece pieces[CALOR_WIRE_MAX_PIECES];
  /* A foreign piece, such as a coroutine's, has no known end and runs on into others' memory. */
  bool is_foreign[CALOR_WIRE_MAX_PIECES];
} CalorStackPlan;

/* Without `with_stacks` the plan is empty. */
void calor_stack_plan(CalorStackPlan *plan, const CalorStackBounds *own, const ucontext_t *context,
                      bool with_stacks);
size_t calor_stack_plan_size(const CalorStackPlan *plan);

/* Keeps the innermost frames alone. Returns whether that made it any smaller. */
bool calor_stack_plan_shorten(CalorStackPlan *plan);

/* Writes the pieces one after the other. They may come out shorter than planned. */
void calor_stack_copy(const CalorStackPlan *plan, CalorWirePiece *pieces, uint8_t *bytes);
