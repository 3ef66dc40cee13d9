/* Where the ticks of a time ruler go, and what they say. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 step_ns;       /* between labels: 1, 2 or 5 times a power of ten */
  guint64 minor_step_ns; /* divides step_ns */
} CalorRuler;

/* The finest ruler whose labels are at least that far apart. */
CalorRuler calor_ruler_choose(double min_step_ns);
/* With as many decimals as the step has, and a decimal point in every locale: "1.25s". */
char *calor_ruler_label(CalorRuler ruler, guint64 time_ns);
