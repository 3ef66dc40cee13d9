/* The events that an analysis samples on a given processor. They follow from the formulas of that
 * processor's table, so that what is collected and what is computed cannot drift apart. */
#pragma once

#include <glib.h>

typedef struct {
  /* What to store it under; formulas find it by this. On a hybrid processor it is written as perf
   * does: "cpu_atom/TOPDOWN_RETIRING.ALL/". */
  char *name;
  /* The folder in /sys/bus/event_source/devices whose type takes `config`: "cpu", or one such as
   * "cpu_atom". NULL where `name` is one of the kernel's generic events. */
  const char *pmu;
  guint64 config;
  guint64 period; /* the events from one sample to the next, for about 1,000 samples a second */
  guint group;    /* neighbors with one number other than 0 are to be on the hardware together */
} CalorPlannedEvent;

/* `cpu_id` is the vendor, the family in decimal and the model in hexadecimal, as perf writes it:
 * "GenuineIntel-6-8F", "AuthenticAMD-26-2"; a stepping may follow. Any other text gets the kernel's
 * generic events. `analysis` is a whole name. Returns CalorPlannedEvent; none for an analysis that
 * needs none. The events are independent: one that cannot be opened costs only its own figures. */
GArray *calor_event_plan(const char *analysis, const char *cpu_id);
