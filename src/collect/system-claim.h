/* Keeps a job from counting a node's time twice. One of its ranks there profiles the system, and
 * leaves out what the collectors of the others profile. */
#pragma once

#include "job-dir.h"

/* Claims a role that one rank on each node has. Returns FALSE when another rank has it. Else the
 * claim lasts until this process ends. */
gboolean calor_system_claim(const CalorJobSeat *seat, const char *role);
/* Whether a process runs the same program as this one. */
gboolean calor_system_is_collector(guint32 pid);
/* Whether a process is the collector of another rank of this one's job. */
gboolean calor_system_is_peer(guint32 pid);
