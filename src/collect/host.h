/* Facts about the machine that the collector runs on. */
#pragma once

#include "manifest.h"

#define CALOR_PMU_DIR "/sys/bus/event_source/devices"

/* Eight times what a kernel can be built for. */
enum {
  CALOR_MAX_CPUS = 1 << 16
};

/* The numbers in a list such as "0-3,8", as guint. */
GArray *calor_host_parse_cpu_list(const char *text);
gboolean calor_host_list_has_cpu(const GArray *cpus, guint cpu);
/* As guint. */
GArray *calor_host_online_cpus(void);
/* How many of them the calling thread may run on; at least one. */
guint calor_host_n_own_cpus(void);

/* The processor as calor_event_plan() takes it. */
char *calor_host_cpu_id(void);

/* Fills in a new manifest's host, with all of it allowed. */
void calor_host_describe(CalorHost *host);
/* Narrows that to the CPUs and the quota of a process. With 0 they are those of the calling thread,
 * which a launched target inherits. */
void calor_host_confine(CalorHost *host, pid_t pid);
