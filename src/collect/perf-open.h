/* Opens one of the kernel's events, and says which setting stands in the way when that fails. */
#pragma once

#include "event-source.h"

#include <linux/perf_event.h>

enum {
  CALOR_PERF_ALL_TASKS = -1,
  CALOR_PERF_OWN_TASK = 0,
};

/* Takes out of `attr` what the kernel refuses and can be done without. Returns a descriptor, or -1
 * and sets errno. */
int calor_perf_open(struct perf_event_attr *attr, pid_t task, guint32 cpu);
/* `code` is the errno that opening an event on `task` gave. */
void calor_perf_explain(int code, pid_t task, CalorSamplerScope scope, GError **error);
