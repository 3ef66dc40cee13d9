/* The events that the kernel names alike on every processor. */
#pragma once

#include "counter.h"

typedef struct {
  const char *name;
  guint32 type;
  guint64 config;
  guint64 period; /* 0 where the kernel is to find one */
  const char *help;
  const char *synonyms; /* perf's and VTune's, with spaces between */
} CalorGenericEvent;

/* They end with no name. */
const CalorGenericEvent *calor_generic_events(void);
/* By its name or a synonym, in any letter case; or NULL. */
const CalorGenericEvent *calor_generic_event_find(const char *name);
