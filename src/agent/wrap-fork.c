/* A child announces itself from a fork handler. Its parent announces it too, because it may exec or
 * unload a library before the child first runs, and the child has the mappings from before that. */
#include "agent.h"
#include "next.h"

static pid_t fork_with(pid_t (*next)(void))
{
  calor_agent_start();
  if (!calor_agent_is_active() || calor_agent.settings.only_pid != 0)
    return next();

  uint64_t time_ns = calor_agent_read_clock(CLOCK_MONOTONIC);
  pid_t pid = next();
  CalorWireHeader *header =
      pid > 0 ? calor_agent_claim(CALOR_WIRE_FORKED, 0, sizeof(CalorWireProcess)) : NULL;
  if (header) {
    header->time_ns = time_ns;
    *(CalorWireProcess *)(header + 1) =
        (CalorWireProcess){ pid, calor_agent.process.pid_namespace };
    calor_channel_push(calor_agent.channel, header);
  }
  return pid;
}

CALOR_EXPORT pid_t fork(void)
{
  return fork_with(CALOR_NEXT(fork));
}

/* This one runs no fork handlers. */
CALOR_EXPORT pid_t _Fork(void)
{
  pid_t pid = fork_with(CALOR_NEXT(_Fork));
  if (pid == 0)
    calor_agent_restart();
  return pid;
}
