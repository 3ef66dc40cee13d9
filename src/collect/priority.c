#include "priority.h"

#include <sched.h>
#include <sys/resource.h>

enum {
  /* It then weighs as much as 28 other threads. */
  RAISED_NICENESS = -15,
};

/* On Linux all of these act on the calling thread alone. */
gboolean calor_priority_raise(void)
{
  return getpriority(PRIO_PROCESS, 0) == 0
         && (sched_getscheduler(0) & ~SCHED_RESET_ON_FORK) == SCHED_OTHER
         && sched_setscheduler(0, SCHED_OTHER | SCHED_RESET_ON_FORK, &(struct sched_param){ 0 })
                == 0
         && setpriority(PRIO_PROCESS, 0, RAISED_NICENESS) == 0;
}

void calor_priority_restore(void)
{
  setpriority(PRIO_PROCESS, 0, 0);
}
