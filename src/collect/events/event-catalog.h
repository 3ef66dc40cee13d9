/* The names of a host's events, and what each stands for. */
#pragma once

#include "event-plan.h"
#include "event-syntax.h"
#include "pfm-events.h"
#include "pmu.h"

#define CALOR_NO_COUNTERS                                                                          \
  "this host has no hardware counters, as is usual in a virtual machine; collect on bare metal, "  \
  "or have the hypervisor pass the PMU through"
#define CALOR_NOT_ON_PROCESSOR                                                                     \
  "this processor does not have it; calor -collect-with runsa -knob event-config=? lists its "     \
  "events"

typedef struct {
  GPtrArray *pmus;   /* CalorPmu */
  GPtrArray *cores;  /* those of them that are: none in most virtual machines, two on a hybrid */
  char *tracing_dir; /* the "events" folder of tracefs */
  char *cpu_id;      /* see calor_event_plan() */
} CalorEventCatalog;

CalorEventCatalog *calor_event_catalog_new(const char *pmu_dir, const char *tracing_dir,
                                           const char *cpu_id);
CalorEventCatalog *calor_event_catalog_new_for_host(void);
void calor_event_catalog_free(CalorEventCatalog *catalog);

/* These add at least one counter, which says why if the host is known to lack the event. */
gboolean calor_event_catalog_add_named(const CalorEventCatalog *catalog,
                                       const CalorNamedEvent *event, GPtrArray *counters,
                                       GError **error);
void calor_event_catalog_add_planned(const CalorEventCatalog *catalog,
                                     const CalorPlannedEvent *event, GPtrArray *counters);

/* event-list.c */

/* Every name that is worth offering here. With `is_checked`, generic events are tried first. */
void calor_event_catalog_list(const CalorEventCatalog *catalog, gboolean is_checked,
                              CalorEventNameFunc func, gpointer user_data);
/* Why the checked list lacks events that users expect, as a clause; or NULL. */
char *calor_event_catalog_shortfall(const CalorEventCatalog *catalog);
/* The CalorPlannedEvent of all analyses, whose tables know processors that libpfm4 does not. */
GPtrArray *calor_event_catalog_plans(const CalorEventCatalog *catalog);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorEventCatalog, calor_event_catalog_free)
