/* Reads every thread's clock before the process ends, for the time since its last sample. */
#include "agent.h"
#include "next.h"
#include "parts.h"
#include "thread-table.h"

/* exit() comes here as a destructor, after those of the program. */
__attribute__((destructor)) static void report_exit(void)
{
  if (!calor_agent_is_active())
    return;
  calor_parts_notify(CALOR_PART_LEAVING);
  calor_threads_send_clocks();
  calor_agent_send(CALOR_WIRE_EXIT, 0, NULL, 0, NULL);
}

#define DEFINE_EXIT(name, next)                                                                    \
  CALOR_EXPORT void name(int status)                                                               \
  {                                                                                                \
    report_exit();                                                                                 \
    CALOR_NEXT(next)(status);                                                                      \
    __builtin_unreachable();                                                                       \
  }

DEFINE_EXIT(_exit, _exit)
DEFINE_EXIT(_Exit, _exit)
DEFINE_EXIT(quick_exit, quick_exit)
