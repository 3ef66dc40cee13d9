/* One event of a run, as queries see it. */
#pragma once

#include "mpi/mpi-trace.h"

typedef struct {
  CalorSeries series;
  const CalorEventTable *table;
  guint index;
  CalorTimeSpan span; /* never empty */
  double amount_ns;   /* its first value, spread evenly over the span */
  guint32 stack;
  CalorContext context;
} CalorRunEvent;

#define CALOR_SERIES_BIT(series) (1U << CALOR_SERIES_##series)
#define CALOR_CPU_SERIES (CALOR_SERIES_BIT(SAMPLED) | CALOR_SERIES_BIT(UNSAMPLED))
#define CALOR_MPI_SERIES ((CALOR_SERIES_BIT(MPI_IMBALANCE) << 1) - CALOR_SERIES_BIT(MPI_CALL))
/* Calls that are charged to the line which made them. */
#define CALOR_CALL_SERIES (CALOR_MPI_SERIES | CALOR_SERIES_BIT(IO) | CALOR_SERIES_BIT(WAIT))

/* Starts as `{ run, CALOR_CPU_SERIES }`. */
typedef struct {
  const CalorRunData *run;
  guint wanted; /* a bit for each series */
  guint series, index;
} CalorEventIter;

static inline gint64 calor_event_value(const CalorRunEvent *event, guint column)
{
  return calor_table_value(event->table, column, event->index);
}

static inline double calor_event_amount(const CalorRunEvent *event, guint column)
{
  return calor_table_amount(event->table, column, event->index);
}

static inline guint32 calor_event_region(const CalorRunData *run, const CalorRunEvent *event)
{
  switch (event->series) {
  case CALOR_SERIES_UNSAMPLED:
  case CALOR_SERIES_EVENT:
  case CALOR_SERIES_ACCESS:
    return CALOR_REGION_UNKNOWN;
  case CALOR_SERIES_WAIT:
    return run->objects[calor_event_value(event, CALOR_WAIT_REGION)].region;
  case CALOR_SERIES_BLAME:
    return run->objects[calor_event_value(event, CALOR_BLAME_REGION)].region;
  default:
    if (CALOR_MPI_SERIES & 1U << event->series)
      return run->mpi->regions[event->stack];
    return run->objects[event->context.object].region;
  }
}

/* What was charged after the clock was stopped belongs to the run's last moment. */
static inline CalorTimeSpan calor_span_ending(guint64 end_ns, guint64 length_ns, guint64 elapsed_ns)
{
  end_ns = MAX(1, MIN(end_ns, elapsed_ns));
  return (CalorTimeSpan){ end_ns - CLAMP(length_ns, 1, end_ns), end_ns };
}

static inline guint32 calor_sample_stack(const CalorRunData *run, guint32 index)
{
  return g_array_index(run->samples.stacks, guint32, index);
}

static inline gint64 calor_sample_cpu_ns(const CalorRunData *run, guint i)
{
  return calor_table_value(run->series[CALOR_SERIES_SAMPLED], 0, i);
}

static inline CalorTimeSpan calor_sample_span(const CalorRunData *run, guint i)
{
  return calor_span_ending(g_array_index(run->series[CALOR_SERIES_SAMPLED]->start_ns, guint64, i),
                           calor_sample_cpu_ns(run, i), run->run->elapsed_ns);
}

static inline void calor_event_read(const CalorRunData *run, CalorSeries series, guint i,
                                    CalorRunEvent *event)
{
  const CalorEventTable *table = event->table = run->series[series];
  event->series = series;
  event->index = i;
  guint64 time_ns = g_array_index(table->start_ns, guint64, i);
  guint64 amount_ns = calor_event_value(event, 0);
  gboolean is_sample = series == CALOR_SERIES_SAMPLED;
  guint64 length_ns = is_sample ? amount_ns : 0;
  if (!is_sample && table->kind.has_duration)
    length_ns = g_array_index(table->duration_ns, guint64, i);
  event->span =
      calor_span_ending(is_sample ? time_ns : time_ns + length_ns, length_ns, run->run->elapsed_ns);
  event->amount_ns = (double)amount_ns;
  if (is_sample) {
    event->stack = calor_sample_stack(run, run->samples.stack_indexes[i]);
    event->context = calor_sample_context(run, run->samples.context_indexes[i]);
    return;
  }
  event->stack = g_array_index(table->stack, guint32, i);
  event->context.thread = g_array_index(table->thread, guint32, i);
  event->context.cpu = g_array_index(table->cpu, guint32, i);
  event->context.object = table->kind.has_object ? g_array_index(table->object, guint32, i) : 0;
  event->context.region = calor_event_region(run, event);
  event->context.task =
      run->tasks[series] != NULL ? (guint32)run->tasks[series][i] : CALOR_TASK_NOT_STORED;
  if (series == CALOR_SERIES_TASK)
    event->context.task = event->context.object;
}

static inline gboolean calor_event_next(CalorEventIter *iter, CalorRunEvent *event)
{
  for (; iter->series < CALOR_N_SERIES; iter->series++, iter->index = 0) {
    const CalorEventTable *table = iter->run->series[iter->series];
    if (iter->wanted & 1U << iter->series && table != NULL && iter->index < table->n_events) {
      calor_event_read(iter->run, iter->series, iter->index++, event);
      return TRUE;
    }
  }
  return FALSE;
}

/* The type of what it waited for, or of the barrier that ended it. */
static inline CalorObjectType calor_event_type(const CalorRunData *run, const CalorRunEvent *event)
{
  return run->objects[event->context.object].type;
}

/* Its amount for each unit of time: the CPUs or the threads that it stands for. */
static inline double calor_event_rate(const CalorRunEvent *event)
{
  return event->amount_ns / (double)(event->span.end_ns - event->span.start_ns);
}
