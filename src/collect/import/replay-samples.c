/* What the samples of a recording stand for: CPU time, or a count of some other event. */
#include "replay.h"

#include "clocks.h"
#include "hardware-events.h"

/* Beyond any real period, and far from where a sum overflows. */
#define MAX_COUNT ((guint64)1 << 48)

static const CalorPerfEvent *event_at(const CalorReplay *replay, guint index)
{
  return replay->data->events->pdata[index];
}

static CalorReplayEvent *state_at(const CalorReplay *replay, guint index)
{
  return &g_array_index(replay->events, CalorReplayEvent, index);
}

/* Of the hardware's events, only cycles go on whenever a thread runs, whatever it does. A member of
 * a group that is only read has no period. */
static CalorTiming timing_of(const struct perf_event_attr *attr)
{
  guint32 number = (guint32)attr->config;

  if (attr->sample_period == 0)
    return CALOR_TIMING_NONE;
  if (attr->type == PERF_TYPE_SOFTWARE
      && (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK))
    return CALOR_TIMING_CLOCK;
  if (attr->type == PERF_TYPE_HARDWARE && attr->freq
      && (number == PERF_COUNT_HW_CPU_CYCLES || number == PERF_COUNT_HW_REF_CPU_CYCLES))
    return CALOR_TIMING_RATE;
  return CALOR_TIMING_NONE;
}

/* The high half of a hardware event names the kind of core on a hybrid processor. */
static gboolean see_same_time(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
  guint32 a_cores = a->config >> 32, b_cores = b->config >> 32;

  return (a_cores == b_cores || a_cores == 0 || b_cores == 0)
         && (!(a->exclude_user || b->exclude_user) || !(a->exclude_kernel || b->exclude_kernel));
}

/* No time may count twice, and a clock comes before an estimate. */
static void choose_timing(CalorReplay *replay)
{
  guint first = replay->events->len, n_events = replay->data->events->len;

  if (first == n_events)
    return;
  g_array_set_size(replay->events, n_events);
  for (CalorTiming timing = CALOR_TIMING_CLOCK; timing <= CALOR_TIMING_RATE; timing++) {
    for (guint i = first; i < n_events; i++) {
      gboolean is_chosen = timing_of(&event_at(replay, i)->attr) == timing;
      for (guint other = 0; is_chosen && other < n_events; other++)
        is_chosen = state_at(replay, other)->timing == CALOR_TIMING_NONE
                    || !see_same_time(&event_at(replay, i)->attr, &event_at(replay, other)->attr);
      if (is_chosen)
        state_at(replay, i)->timing = timing;
    }
  }
}

const CalorPerfEvent *calor_replay_main_event(CalorReplay *replay, CalorTiming *timing)
{
  const CalorPerfEvent *counted = NULL;

  for (guint i = 0; i < replay->events->len; i++) {
    *timing = state_at(replay, i)->timing;
    if (*timing != CALOR_TIMING_NONE)
      return event_at(replay, i);
    if (!counted && state_at(replay, i)->object != 0)
      counted = event_at(replay, i);
  }
  *timing = CALOR_TIMING_NONE;
  return counted;
}

guint64 calor_replay_interval_ns(const CalorPerfEvent *event)
{
  return event->attr.freq ? CALOR_NS_PER_S / event->attr.sample_freq : event->attr.sample_period;
}

static void add_value(CalorReplay *replay, const CalorEventKind *kind, CalorEvent event,
                      guint64 amount)
{
  const gint64 value = (gint64)MIN(amount, MAX_COUNT);

  event.values = &value;
  if (value > 0)
    calor_stream_writer_add_event(replay->import->writer, kind, &event);
}

/* The kernel starts with a period of 1, and takes a burst of samples while it finds the right one.
 * So no sample stands for more than the time since the one before. */
static guint64 estimate_time_ns(CalorReplayThread *thread, const CalorPerfEvent *source,
                                guint64 time_ns)
{
  guint64 passed_ns = calor_excess(time_ns, thread->timed_ns);
  guint64 interval_ns = calor_replay_interval_ns(source);

  thread->timed_ns = MAX(thread->timed_ns, time_ns);
  return source->attr.sample_type & PERF_SAMPLE_TIME ? MIN(passed_ns, interval_ns) : interval_ns;
}

static void add_count(CalorReplay *replay, const CalorThread *thread, CalorEvent event,
                      const CalorPerfEvent *source, guint64 count)
{
  CalorReplayEvent *state = state_at(replay, source->index);
  /* The idle task is the time that no thread wanted. */
  gboolean is_work = thread->tid != 0;

  if (state->timing == CALOR_TIMING_CLOCK) {
    add_value(replay, &calor_event_sample, event,
              is_work ? count ?: calor_replay_interval_ns(source) : 0);
    return;
  }
  if (state->timing == CALOR_TIMING_RATE && is_work)
    add_value(replay, &calor_event_sample, event,
              estimate_time_ns(calor_replay_thread_state(replay, thread), source, event.start_ns));
  if (state->object == 0)
    state->object = calor_stream_writer_add_object(replay->import->writer, CALOR_OBJECT_TYPE_EVENT,
                                                   source->name, 0, 0);
  event.object = state->object;
  add_value(replay, &calor_event_event_sample, event, count);
}

/* An inherited counter has one id for all threads, and a value for each. */
static guint64 count_since_last(CalorReplay *replay, const CalorPerfValue *value, guint32 tid)
{
  guint32 index = calor_intern(&replay->counters, value->id, value->event->attr.inherit ? tid : 0);

  if (index >= replay->counter_values->len)
    g_array_set_size(replay->counter_values, index + 1);

  guint64 *last = &g_array_index(replay->counter_values, guint64, index);
  guint64 count = value->value >= *last ? value->value - *last : value->value;
  *last = value->value;
  return count;
}

void calor_replay_sample(CalorReplay *replay, const CalorPerfRecord *record, guint64 time_ns)
{
  const CalorPerfSample *sample = &record->sample;
  CalorThread *thread = calor_replay_thread(replay, record->pid, record->tid);
  const CalorEvent event = {
    .start_ns = time_ns,
    .thread = thread->id,
    .cpu = record->cpu,
    .stack = calor_replay_stack(replay, thread, record),
  };

  choose_timing(replay);
  calor_replay_thread_state(replay, thread)->seen_ns = time_ns;
  if (sample->n_values == 0)
    add_count(replay, thread, event, sample->event, sample->period);
  for (guint i = 0; i < sample->n_values; i++) {
    const CalorPerfValue *value = &sample->values[i];
    guint64 count = value->event ? count_since_last(replay, value, record->tid) : 0;
    if (count > 0)
      add_count(replay, thread, event, value->event, count);
  }
}
