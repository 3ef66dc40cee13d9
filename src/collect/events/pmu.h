/* The sources of events that the kernel describes in sysfs. */
#pragma once

#include "counter.h"

typedef struct {
  char *name, *dir;
  guint32 type;
  GArray *cpus;       /* guint, or NULL for all */
  gboolean is_core;   /* the processor's own counters, or those of one kind of core */
  gboolean is_uncore; /* it counts for more than one core, and `cpus` has one for each unit */
} CalorPmu;

/* The CalorPmu in a folder such as CALOR_PMU_DIR, in order of name. */
GPtrArray *calor_pmus_read(const char *dir);
/* Those of that name, or with a number after it: uncore_imc stands for uncore_imc_0 and so on. */
GPtrArray *calor_pmus_match(const GPtrArray *pmus, const char *name);

/* The text of a file in its "events" or "format" folder, or NULL. */
char *calor_pmu_read(const CalorPmu *pmu, const char *folder, const char *name);
/* The names in such a folder, in order, without those that only describe another. */
GPtrArray *calor_pmu_list(const CalorPmu *pmu, const char *folder);

CalorCounter *calor_pmu_add_counter(const CalorPmu *pmu, GPtrArray *counters, guint64 config);
/* `terms` is what perf takes between the slashes: "event=0xd1,umask=0x20" or "mem-loads,ldlat=30".
 */
gboolean calor_pmu_encode(const CalorPmu *pmu, const char *terms, CalorCounter *counter,
                          GError **error);
