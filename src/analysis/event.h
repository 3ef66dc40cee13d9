/* One event that carries CPU time, as queries see it. */
#pragma once

#include "profile-private.h"

typedef struct {
  CalorTimeSpan span; /* never empty */
  double cpu_ns;
  guint32 thread, cpu, stack;
  gboolean is_sample;
} CalorCpuEvent;

/* All zeros but `run` is at the start. */
typedef struct {
  const CalorRunData *run;
  guint series, index;
} CalorEventIter;

static inline gboolean calor_event_next(CalorEventIter *iter, CalorCpuEvent *event)
{
  const CalorEventTable *table = NULL;
  for (;; iter->series++, iter->index = 0) {
    if (iter->series == CALOR_N_SERIES)
      return FALSE;
    table = iter->run->series[iter->series];
    if (table != NULL && iter->index < table->n_events)
      break;
  }
  guint i = iter->index++;
  guint64 time_ns = g_array_index(table->start_ns, guint64, i);
  guint64 cpu_ns = g_array_index((GArray *)table->values->pdata[0], gint64, i);
  event->is_sample = iter->series == CALOR_SERIES_SAMPLED;
  guint64 length_ns = event->is_sample ? cpu_ns : g_array_index(table->duration_ns, guint64, i);
  guint64 end_ns = event->is_sample ? time_ns : time_ns + length_ns;
  /* What was charged after the clock was stopped belongs to the run's last moment. */
  end_ns = MAX(1, MIN(end_ns, iter->run->run->elapsed_ns));
  event->span = (CalorTimeSpan){ end_ns - CLAMP(length_ns, 1, end_ns), end_ns };
  event->cpu_ns = (double)cpu_ns;
  event->thread = g_array_index(table->thread, guint32, i);
  event->cpu = g_array_index(table->cpu, guint32, i);
  event->stack = g_array_index(table->stack, guint32, i);
  return TRUE;
}
