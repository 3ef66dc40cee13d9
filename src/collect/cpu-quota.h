/* The CPU time that the tightest cgroup around a process allows, or 0 with no limit. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* A `pid` of 0 is the caller. */
guint64 calor_cpu_quota_millicpus(pid_t pid);
/* From the texts of a process's cgroup file and of the caller's mountinfo. */
guint64 calor_cpu_quota_read_millicpus(const char *cgroups, const char *mounts);
