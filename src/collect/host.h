/* Facts about the machine that the collector runs on. */
#pragma once

#include "manifest.h"

/* The numbers in a list such as "0-3,8", as guint. */
GArray *calor_host_parse_cpu_list(const char *text);
/* As guint. */
GArray *calor_host_online_cpus(void);

/* Fills in a new manifest's host. A target inherits the affinity of the calling thread. */
void calor_host_describe(CalorHost *host);
