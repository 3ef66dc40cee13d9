/* Which designs of core a processor has. */
#pragma once

#include "core-table.h"

enum {
  CALOR_MAX_CORE_KINDS = 3
};

typedef struct {
  const char *name;                             /* "Alder Lake" */
  const CalorCore *cores[CALOR_MAX_CORE_KINDS]; /* only a hybrid has several, the largest first */
} CalorProcessor;

extern const CalorProcessor calor_generic_processor;

/* By an id as calor_event_plan() takes it, or NULL. One with no table is the generic one. */
const CalorProcessor *calor_processor_find(const char *cpu_id);

static inline guint calor_processor_n_kinds(const CalorProcessor *processor)
{
  return 1 + (processor->cores[1] != NULL) + (processor->cores[2] != NULL);
}

/* As in CalorPlannedEvent. */
const char *calor_processor_pmu(const CalorProcessor *processor, guint kind);
char *calor_processor_event_name(const CalorProcessor *processor, guint kind,
                                 const CalorCoreEvent *event);
