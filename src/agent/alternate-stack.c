/* A thread has one alternate stack, so a stack of the program's is treated by its size:
 *   - roomy: it is shared, and the program's handlers are sampled on it;
 *   - tight: it is shared, but samples wait while the program's handlers are on it;
 *   - too small for a sample: the agent's stack stands in for it. */
#include "alternate-stack.h"

#include "handler.h"
#include "next.h"

#include <stdatomic.h>
#include <sys/mman.h>

enum {
  /* Handlers that ask for an alternate stack, in a program that sets none, run on this one too. */
  OWN_STACK_SIZE = 256 << 10,
  ROOM_FOR_PROGRAM_HANDLERS = 16 << 10,
};

static atomic_bool has_tight_stack;

static void install_own(const CalorAlternateStack *stack)
{
  stack_t own = { .ss_sp = stack->memory, .ss_size = OWN_STACK_SIZE };
  calor_syscall(SYS_sigaltstack, &own, NULL);
}

static char *map_stack(void)
{
  long guard =
      calor_syscall(SYS_mmap, NULL, CALOR_PAGE_SIZE + OWN_STACK_SIZE, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (guard < 0)
    return NULL;
  calor_syscall(SYS_mprotect, guard, CALOR_PAGE_SIZE, PROT_NONE);
  return (char *)guard + CALOR_PAGE_SIZE;
}

bool calor_alternate_stack_enter(CalorAlternateStack *stack)
{
  stack_t current;
  if (!stack->memory && !(stack->memory = map_stack()))
    return false;

  stack->hidden = (stack_t){ 0 };
  if (calor_syscall(SYS_sigaltstack, NULL, &current) == 0 && current.ss_flags & SS_DISABLE)
    install_own(stack);
  return true;
}

void calor_alternate_stack_leave(CalorAlternateStack *stack)
{
  stack_t current, none = { .ss_flags = SS_DISABLE };
  if (calor_syscall(SYS_sigaltstack, NULL, &current) == 0 && current.ss_sp == stack->memory
      && calor_syscall(SYS_sigaltstack, &none, NULL) < 0)
    stack->memory = NULL;
}

static void hold_samples_during_handlers(void)
{
  if (atomic_exchange(&has_tight_stack, true))
    return;

  for (int number = 1; number < NSIG; number++) {
    CalorSignalAction action;
    if (number == CALOR_SAMPLE_SIGNAL || calor_signal_action(number, NULL, &action) < 0
        || !(action.flags & SA_ONSTACK))
      continue;
    action.mask |= CALOR_SIGNAL_BIT(CALOR_SAMPLE_SIGNAL);
    calor_signal_action(number, &action, NULL);
  }
}

static stack_t as_the_program_left_it(const CalorAlternateStack *stack, stack_t installed)
{
  if (installed.ss_sp != stack->memory)
    return installed;
  if (stack->hidden.ss_size == 0)
    return (stack_t){ .ss_flags = SS_DISABLE };

  stack_t hidden = stack->hidden;
  hidden.ss_flags |= installed.ss_flags & SS_ONSTACK;
  return hidden;
}

static void make_room_for_samples(CalorAlternateStack *stack, const stack_t *installed)
{
  size_t sample_size = calor_machine_signal_frame_size() + CALOR_HANDLER_STACK_SIZE;
  size_t size = installed->ss_flags & SS_DISABLE ? 0 : installed->ss_size;

  stack->hidden = (stack_t){ 0 };
  if (size < sample_size) {
    stack->hidden = (stack_t){ installed->ss_sp, installed->ss_flags & ~SS_ONSTACK, size };
    install_own(stack);
  } else if (size < 2 * sample_size + ROOM_FOR_PROGRAM_HANDLERS) {
    hold_samples_during_handlers();
  }
}

int calor_alternate_stack_swap(CalorAlternateStack *stack, const stack_t *wanted, stack_t *old)
{
  stack_t previous;

  /* The kernel judges the request, and no signal may find a stack that is then withdrawn. */
  uint64_t mask = calor_signal_set_mask(SIG_BLOCK, UINT64_MAX);
  int result = CALOR_NEXT(sigaltstack)(wanted, &previous);
  if (result == 0) {
    previous = as_the_program_left_it(stack, previous);
    if (wanted)
      make_room_for_samples(stack, wanted);
    if (old)
      *old = previous;
  }
  calor_signal_set_mask(SIG_SETMASK, mask);
  return result;
}

int calor_alternate_stack_set_action(int number, const struct sigaction *action,
                                     struct sigaction *old)
{
  if (!has_tight_stack)
    return CALOR_NEXT(sigaction)(number, action, old);

  struct sigaction holding;
  if (action && action->sa_flags & SA_ONSTACK) {
    holding = *action;
    holding.sa_mask.__val[0] |= CALOR_SIGNAL_BIT(CALOR_SAMPLE_SIGNAL);
    action = &holding;
  }
  int result = CALOR_NEXT(sigaction)(number, action, old);
  if (result == 0 && old)
    old->sa_mask.__val[0] &= ~CALOR_SIGNAL_BIT(CALOR_SAMPLE_SIGNAL);
  return result;
}
