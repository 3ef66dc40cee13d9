/* Which designs of core a processor has. */
#pragma once

#include "core-table.h"

enum {
  CALOR_MAX_CORE_KINDS = 2
};

typedef struct {
  const char *name;                             /* "Alder Lake" */
  const CalorCore *cores[CALOR_MAX_CORE_KINDS]; /* the second only in a hybrid: its small core */
} CalorProcessor;

extern const CalorProcessor calor_generic_processor;

/* By an id as calor_event_plan() takes it, or NULL. One with no table is the generic one. */
const CalorProcessor *calor_processor_find(const char *cpu_id);

static inline guint calor_processor_n_kinds(const CalorProcessor *processor)
{
  return processor->cores[1] != NULL ? 2 : 1;
}

/* As in CalorPlannedEvent. */
const char *calor_processor_pmu(const CalorProcessor *processor, guint kind);
char *calor_processor_event_name(const CalorProcessor *processor, guint kind,
                                 const CalorCoreEvent *event);
