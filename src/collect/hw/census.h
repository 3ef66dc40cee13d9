/* What /proc says of processes as a collection starts. The kernel sampler reports only what changes
 * afterwards, and a process may be gone by the time that its first sample is read. */
#pragma once

#include <glib.h>

typedef struct {
  guint32 parent_pid;
  char *name;
  char *maps;       /* NULL when this user may not read them */
  guint64 birth_ns; /* CLOCK_MONOTONIC */
} CalorCensusEntry;

/* NULL when the process is gone. */
CalorCensusEntry *calor_census_entry_read(guint32 pid);
void calor_census_entry_free(CalorCensusEntry *entry);

/* Maps pids to CalorCensusEntry: of one process, or with 0 of all. */
GHashTable *calor_census_take(guint32 pid);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorCensusEntry, calor_census_entry_free)
