/* Gives the handler a stack, so that a sample needs no room on the thread's own, while the program
 * sets and queries alternate signal stacks as if it were alone. */
#pragma once

#include "machine.h"

typedef struct {
  char *memory;   /* the agent's, kept for later threads; NULL until first used */
  stack_t hidden; /* the program's, while it is too small to be installed; else its size is 0 */
} CalorAlternateStack;

/* For the calling thread. Returns false when there is no memory for it. */
bool calor_alternate_stack_enter(CalorAlternateStack *stack);
void calor_alternate_stack_leave(CalorAlternateStack *stack);

/* sigaltstack() and sigaction(), as the program is to see them. */
int calor_alternate_stack_swap(CalorAlternateStack *stack, const stack_t *wanted, stack_t *old);
int calor_alternate_stack_set_action(int number, const struct sigaction *action,
                                     struct sigaction *old);
