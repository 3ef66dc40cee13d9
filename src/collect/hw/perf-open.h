/* Opens one of the kernel's events, and says which setting stands in the way when that fails. */
#pragma once

#include "event-source.h"

#include <linux/perf_event.h>

enum {
  CALOR_PERF_ALL_TASKS = -1,
  CALOR_PERF_OWN_TASK = 0,
};

/* PERF_FORMAT_LOST, which headers older than Linux 6.0 lack. */
#define CALOR_PERF_FORMAT_LOST (1U << 4)

/* Takes out of `attr` what the kernel refuses and can be done without. Returns a descriptor, or -1
 * and sets errno. */
int calor_perf_open(struct perf_event_attr *attr, pid_t task, guint32 cpu);
/* The same with no concession, and into a group unless `leader_fd` is -1. */
int calor_perf_open_exactly(const struct perf_event_attr *attr, pid_t task, guint32 cpu,
                            int leader_fd);
/* `code` is the errno that opening an event on `task` gave. */
void calor_perf_explain(int code, pid_t task, CalorSamplerScope scope, GError **error);
/* The same where it is not the sampler that needs it: "counting events". */
void calor_perf_explain_for(const char *purpose, int code, pid_t task, CalorSamplerScope scope,
                            GError **error);

/* As the kernel takes it. */
guint32 calor_perf_stack_copy_size(const CalorSamplerSettings *settings);
