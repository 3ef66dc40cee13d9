#include "stack-copy.h"

#include "wire-channel.h"

#include <errno.h>
#include <sys/uio.h>

enum {
  MAX_COPY_SIZE = CALOR_CHANNEL_MAX_BODY_SIZE - sizeof(CalorWireSample)
                  - CALOR_WIRE_MAX_PYTHON_FRAMES * sizeof(CalorWirePythonFrame),
  /* For a stack whose end is unknown or out of reach. */
  PARTIAL_COPY_SIZE = 60 << 10,
  SHORT_COPY_SIZE = 7 << 10,
};

/* glibc 2.32 and later. */
extern char __libc_single_threaded __attribute__((weak));

static uintptr_t next_page(uintptr_t address)
{
  return (address | (CALOR_PAGE_SIZE - 1)) + 1;
}

/* Blocking more signals changes nothing in the handler, but has the kernel read the address. No
 * sandbox forbids this call. */
static bool is_readable(uintptr_t address)
{
  return calor_syscall(SYS_rt_sigprocmask, SIG_BLOCK, address & -8, NULL, sizeof(uint64_t)) == 0;
}

static size_t readable_size(uintptr_t start, size_t size)
{
  for (uintptr_t at = start; at - start < size; at = next_page(at))
    if (!is_readable(at))
      return at - start;
  return size;
}

/* The red zone may reach into a guard page. */
static uintptr_t first_used_byte(uintptr_t stack_pointer)
{
  uintptr_t start = stack_pointer - CALOR_RED_ZONE_SIZE;
  uintptr_t page = stack_pointer & -CALOR_PAGE_SIZE;
  return start >= page || is_readable(start) ? start : page;
}

static bool holds(const CalorStackBounds *stack, uintptr_t stack_pointer)
{
  return stack_pointer < stack->top && stack->top - stack_pointer <= stack->size;
}

static void plan_piece(CalorStackPlan *plan, int index, const CalorStackBounds *stack,
                       uintptr_t stack_pointer)
{
  uintptr_t start = first_used_byte(stack_pointer);
  size_t room = MAX_COPY_SIZE - calor_stack_plan_size(plan), size = stack->top - start;

  /* A stack that is cut anyway is not worth a long copy at every tick. */
  size_t partial_size = room < PARTIAL_COPY_SIZE ? room : PARTIAL_COPY_SIZE;
  if (size > room)
    size = partial_size;
  plan->is_foreign[index] = !holds(stack, stack_pointer) || readable_size(start, size) < size;
  plan->pieces[index] = (CalorWirePiece){ start, plan->is_foreign[index] ? partial_size : size };
}

void calor_stack_plan(CalorStackPlan *plan, const CalorStackBounds *own, const ucontext_t *context,
                      bool with_stacks)
{
  const stack_t *signal_stack = &context->uc_stack;
  CalorStackBounds alternate = { (uintptr_t)signal_stack->ss_sp + signal_stack->ss_size,
                                 signal_stack->ss_size };
  uintptr_t stack_pointer = calor_machine_stack_pointer(context);

  *plan = (CalorStackPlan){ 0 };
  if (!with_stacks)
    return;
  if (!holds(&alternate, stack_pointer)) {
    plan_piece(plan, 0, own, stack_pointer);
    return;
  }

  plan_piece(plan, 0, &alternate, stack_pointer);
  if (plan->is_foreign[0] || plan->pieces[0].runtime_address + plan->pieces[0].size < alternate.top)
    return;
  uintptr_t outer = calor_machine_outer_stack_pointer(signal_stack, stack_pointer);
  if (outer != 0)
    plan_piece(plan, 1, own, outer);
}

size_t calor_stack_plan_size(const CalorStackPlan *plan)
{
  return plan->pieces[0].size + plan->pieces[1].size;
}

bool calor_stack_plan_shorten(CalorStackPlan *plan)
{
  size_t size = calor_stack_plan_size(plan);
  for (int i = 0; i < CALOR_WIRE_MAX_PIECES; i++)
    if (plan->pieces[i].size > SHORT_COPY_SIZE)
      plan->pieces[i].size = SHORT_COPY_SIZE;
  return calor_stack_plan_size(plan) < size;
}

/* Another thread may unmap what lies beyond a foreign stack at any moment, so the kernel has to do
 * the copying. Where that is forbidden, only the page of the stack pointer is sure to stay. */
static size_t copy_foreign(uint8_t *bytes, uintptr_t start, size_t size)
{
  if (!&__libc_single_threaded || !__libc_single_threaded) {
    struct iovec to = { bytes, size }, from = { (void *)start, size };
    long copied =
        calor_syscall(SYS_process_vm_readv, calor_syscall(SYS_gettid), &to, 1, &from, 1, 0);
    if (copied >= 0 || copied == -EFAULT)
      return copied < 0 ? 0 : copied;

    size_t sure_size = next_page(start + CALOR_RED_ZONE_SIZE) - start;
    size = size < sure_size ? size : sure_size;
  }
  size = readable_size(start, size);
  calor_machine_copy(bytes, (const void *)start, size);
  return size;
}

void calor_stack_copy(const CalorStackPlan *plan, CalorWirePiece *pieces, uint8_t *bytes)
{
  for (int i = 0; i < CALOR_WIRE_MAX_PIECES; i++) {
    CalorWirePiece piece = plan->pieces[i];
    if (plan->is_foreign[i])
      piece.size = copy_foreign(bytes, piece.runtime_address, piece.size);
    else
      calor_machine_copy(bytes, (const void *)piece.runtime_address, piece.size);
    pieces[i] = piece;
    bytes += piece.size;
  }
}
