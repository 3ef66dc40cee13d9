/* The pauses of a run, as an array of CalorPause in order of time. */
#pragma once

#include "wire-pauses.h"

#include <glib.h>

typedef struct {
  guint64 start_ns, end_ns; /* the end is CALOR_NEVER while it lasts */
  gboolean is_programs;     /* the target has started or ended it */
} CalorPause;

/* Starts or ends the last one, unless that is done already. */
void calor_pauses_set(GArray *pauses, gboolean paused, guint64 time_ns);
/* Adds what is new in the channel, from which they all come. Returns the edges that it has read. */
guint64 calor_pauses_follow(GArray *pauses, const CalorChannel *channel);

/* The index of the first that ends after this moment, or their number. */
guint calor_pauses_after(const GArray *pauses, guint64 time_ns);
/* The one that holds this moment, or NULL. */
const CalorPause *calor_pauses_at(const GArray *pauses, guint64 time_ns);
/* Trims a pause off either end of a stretch. Returns the share of it that was not paused. */
double calor_pauses_leave_out(const GArray *pauses, guint64 *start_ns, guint64 *end_ns);
