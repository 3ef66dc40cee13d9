/* The little that a program could still see or break of the agent's signal handling. */
#include "agent.h"
#include "handler.h"
#include "io/io-hooks.h"
#include "next.h"
#include "thread-table.h"
#include "waits/wrap-futex.h"

enum {
  /* The same on every processor, and newer than the oldest headers. */
  IO_URING_SETUP = 425,
};

CALOR_EXPORT int sigaltstack(const stack_t *ss, stack_t *oss)
{
  calor_agent_start();
  CalorAgentThread *thread = calor_threads_self();
  if (!thread || !thread->alternate_stack.memory)
    return CALOR_NEXT(sigaltstack)(ss, oss);
  return calor_alternate_stack_swap(&thread->alternate_stack, ss, oss);
}

CALOR_EXPORT int sigaction(int sig, const struct sigaction *act, struct sigaction *oact)
{
  return calor_alternate_stack_set_action(sig, act, oact);
}

/* Launchers reset every signal this way, just because sigaction() refuses two of them. The next
 * sample would then kill the process. Other calls pass on with no frame left behind. */
CALOR_EXPORT long wrap_syscall(long number, long a, long b, long c, long d, long e,
                               long f) __asm__("syscall");

long wrap_syscall(long number, long a, long b, long c, long d, long e, long f)
{
  if (number == SYS_rt_sigaction && (int)a == CALOR_SAMPLE_SIGNAL && calor_agent.channel
      && calor_agent_samples() && calor_syscall(SYS_getpid) == calor_agent.process.pid) {
    calor_handler_swap_next((const CalorSignalAction *)b, (CalorSignalAction *)c);
    return 0;
  }
  if (number == SYS_futex && calor_futex_call)
    return calor_futex_call(number, a, b, c, d, e, f);
  if ((number == IO_URING_SETUP || number == SYS_io_submit) && calor_io_warn_of_interface)
    calor_io_warn_of_interface(number == IO_URING_SETUP ? "io_uring" : "Linux AIO");
  return CALOR_NEXT(syscall)(number, a, b, c, d, e, f);
}
