/* What depends on the processor. All of it may be used in the handler. */
#pragma once

#include "wire-messages.h"

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <ucontext.h>

enum {
  CALOR_PAGE_SIZE = 4096,
  CALOR_RED_ZONE_SIZE = 128,
  CALOR_RETURN_ADDRESS_DEPTH = 8, /* below the caller's stack pointer */
};

extern const uint16_t calor_machine_elf_number;
extern const char calor_machine_loader_name[];
extern const char calor_machine_vdso_clock_name[];

/* Never called. Its unwind rule says that it has no caller. */
__attribute__((visibility("hidden"))) void calor_machine_outermost_frame(void);

/* Returns -errno and leaves errno alone. Missing arguments are 0. */
#define calor_syscall(...) CALOR_SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define CALOR_SYSCALL_PADDED(number, a, b, c, d, e, f, ...)                                        \
  calor_machine_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

long calor_machine_syscall(long number, long a, long b, long c, long d, long e, long f);

/* memcpy, unseen by sanitizers, which object to reading a whole stack. */
void calor_machine_copy(void *to, const void *from, size_t size);

/* The kernel's struct sigaction, which is not the C library's. */
typedef struct {
  void (*handler)(int number, siginfo_t *info, void *context);
  unsigned long flags;
  void (*restorer)(void);
  uint64_t mask;
} CalorSignalAction;

#define CALOR_SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))

static inline long calor_signal_action(int number, const CalorSignalAction *action,
                                       CalorSignalAction *old)
{
  return calor_syscall(SYS_rt_sigaction, number, action, old, sizeof action->mask);
}

/* Returns the mask from before. */
static inline uint64_t calor_signal_set_mask(int how, uint64_t mask)
{
  uint64_t old = 0;
  calor_syscall(SYS_rt_sigprocmask, how, &mask, &old, sizeof mask);
  return old;
}

/* Adds what the kernel needs in order to return from the handler. */
void calor_machine_complete_action(CalorSignalAction *action);

/* The stack that the kernel takes to deliver one signal. Not for the handler. */
size_t calor_machine_signal_frame_size(void);

void calor_machine_read_registers(const ucontext_t *context, uint64_t *registers);
uintptr_t calor_machine_stack_pointer(const ucontext_t *context);
/* Whether the thread is returning from a call that unblocks signals. */
bool calor_machine_has_unblocked(const ucontext_t *context);

/* For a thread that runs on an alternate stack: the stack pointer that it left behind, or 0. */
uintptr_t calor_machine_outer_stack_pointer(const stack_t *alternate, uintptr_t stack_pointer);

/* Whether the kernel has wound the thread back to repeat a call that could also end in EINTR. */
bool calor_machine_is_restarting(const ucontext_t *context);
void calor_machine_cancel_restart(ucontext_t *context);
