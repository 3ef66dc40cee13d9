#include "perf-source.h"

#include "census.h"
#include "clocks.h"
#include "perf-events.h"
#include "perf-records.h"
#include "sw/agent-link.h"
#include "sw/agent-relay.h"

/* Files are opened when their mapping is drained, so this is how long one has to outlive it. */
enum {
  MAX_DRAIN_PERIOD_MS = 40,
  HURRIED_DRAIN_PERIOD_MS = 2,
  MAX_HELD_RECORDS = 1024,
};
#define COMFORTABLE_CHANNEL_LOAD 0.1

typedef struct {
  CalorEventSource base;
  CalorSamplerSettings settings;
  CalorPerfTaskOptions task_options;
  CalorPerfEvents *events;
  CalorPerfTasks *tasks;  /* made on the first drain, which brings the recorder */
  CalorAgentRelay *relay; /* likewise, if the agent traces */
  double channel_load;
  CalorRecorder *recorder;
  gboolean *was_full; /* for each ring, when this drain began */
  gboolean has_samples;
  CalorSampleBuffers buffers;
  guint n_held_records;
} PerfSource;

typedef struct {
  struct perf_event_header header;
  guint64 id, n_records;
} LostRecord;

static void release_rings(gpointer data)
{
  PerfSource *source = data;

  for (guint i = 0; i < source->events->n_cpus; i++)
    calor_perf_ring_release(&source->events->set->rings[i]);
  source->n_held_records = 0;
}

static double measure_fill(gpointer data)
{
  const CalorPerfRingSet *set = ((const PerfSource *)data)->events->set;
  gsize least_room = set->rings[0].size;

  for (guint i = 0; i < set->n_rings; i++)
    least_room = MIN(least_room, calor_perf_ring_room(&set->rings[i]));
  return 1 - (double)least_room / (double)set->rings[0].size;
}

static void settle(PerfSource *source)
{
  calor_recorder_settle(source->recorder);
  release_rings(source);
}

static gboolean attach(CalorEventSource *base, pid_t pid, GError **error)
{
  PerfSource *source = (PerfSource *)base;

  source->events = calor_perf_events_open(pid, &source->settings, error);
  if (!source->events)
    return FALSE;

  const struct perf_event_attr *timer = &source->events->timer;
  CalorSamplerScope scope = source->settings.scope;
  base->wake_fd = source->events->set->wake_fd;
  base->interval_ns = source->events->interval_ns;
  base->stack_copy_size = timer->sample_stack_user;
  source->was_full = g_new0(gboolean, source->events->n_cpus);
  source->buffers =
      (CalorSampleBuffers){ release_rings, measure_fill, source, timer->sample_period };
  source->task_options = (CalorPerfTaskOptions){
    .root_pid = (guint32)pid,
    .root_clock_ns = calor_process_clock_ns(pid),
    .interval_ns = timer->sample_period,
    .follow_child = source->settings.follow_child,
    .sees_kernel = !timer->exclude_kernel,
    .start_paused = source->settings.start_paused,
    .scope = scope,
    .is_cpu_wide = source->events->is_cpu_wide,
    .is_peer = source->settings.is_peer,
    .buffers = &source->buffers,
  };
  /* After the trackers have started, so that no change falls between the two. */
  if (scope != CALOR_SCOPE_LAUNCHED)
    source->task_options.census = calor_census_take(scope == CALOR_SCOPE_SYSTEM ? 0 : (guint32)pid);
  return TRUE;
}

static guint64 start(CalorEventSource *base)
{
  PerfSource *source = (PerfSource *)base;

  if (source->settings.scope != CALOR_SCOPE_LAUNCHED && !source->settings.start_paused)
    calor_perf_events_set_sampling(source->events, TRUE);
  source->task_options.start_ns = calor_monotonic_ns();
  return source->task_options.start_ns;
}

static void count_lost(PerfSource *source, guint index, guint64 n_records, guint64 time_ns)
{
  calor_recorder_lost(source->recorder, time_ns,
                      calor_perf_events_take_lost(source->events, index, n_records));
}

static void handle_record(CalorPerfRing *ring, const struct perf_event_header *record,
                          guint64 time_ns, gpointer user_data)
{
  PerfSource *source = user_data;
  guint index = (guint)(ring - source->events->set->rings);

  ring->is_held = TRUE;
  if (++source->n_held_records > MAX_HELD_RECORDS)
    settle(source);
  if (source->relay)
    calor_agent_relay_deliver(source->relay, time_ns);
  if (record->type == PERF_RECORD_MMAP2)
    calor_recorder_catch_up(source->recorder, time_ns);
  if (record->type == PERF_RECORD_LOST) {
    calor_perf_tasks_miss_records(source->tasks, ring->cpu, time_ns);
    count_lost(source, index, ((const LostRecord *)record)->n_records, time_ns);
  } else if (record->type == PERF_RECORD_THROTTLE || record->type == PERF_RECORD_UNTHROTTLE) {
    calor_perf_tasks_miss_samples(source->tasks, time_ns);
    calor_recorder_log(source->recorder, CALOR_LOG_WARNING,
                       "the kernel throttled sampling, and that time shows as %s; use a longer "
                       "-knob sampling-interval, or raise kernel.perf_event_max_sample_rate",
                       CALOR_FRAME_UNSAMPLED);
  } else {
    source->has_samples |= record->type == PERF_RECORD_SAMPLE;
    calor_perf_record_deliver(record, ring->cpu, source->events->timer.sample_type, source->tasks);
  }

  /* The kernel tells of a loss only with the next record that fits, which may never come. */
  if (source->was_full[index] && ring->tail + record->size == ring->head)
    calor_perf_tasks_miss_records(source->tasks, ring->cpu, calor_monotonic_ns());
}

static void catch_up(PerfSource *source, CalorRecorder *recorder, gboolean settle_all)
{
  CalorPerfEvents *events = source->events;

  if (!source->tasks)
    source->tasks = calor_perf_tasks_new(recorder, &source->task_options);
  if (!source->relay && source->base.agent)
    source->relay = calor_agent_relay_new(source->base.agent->channel, recorder, source->tasks);
  source->recorder = recorder;
  source->has_samples = FALSE;
  calor_perf_ring_set_clear_wake(events->set);
  calor_perf_tasks_read_clocks(source->tasks, settle_all);

  guint64 now_ns = calor_monotonic_ns();
  if (source->relay)
    source->channel_load = calor_agent_relay_take(source->relay);
  for (guint i = 0; i < events->n_cpus; i++)
    source->was_full[i] =
        calor_perf_ring_room(&events->set->rings[i]) < calor_perf_events_sample_size(events);
  calor_perf_rings_merge(events->set->rings, events->n_cpus, now_ns, handle_record, source);
  settle(source);
  if (source->relay)
    calor_agent_relay_deliver(source->relay, now_ns);
  calor_perf_tasks_settle(source->tasks, now_ns, settle_all);
}

/* A ring that fills to its half wakes the collector with an interrupt on the target's CPU. Coming
 * by on a timer just before that spares the target. */
static guint drain(CalorEventSource *base, CalorRecorder *recorder)
{
  PerfSource *source = (PerfSource *)base;
  const CalorPerfEvents *events = source->events;
  guint64 n_samples = events->set->rings[0].size / calor_perf_events_sample_size(events);
  guint64 period_ms = n_samples * base->interval_ns * 2 / 5 / CALOR_NS_PER_MS;

  catch_up(source, recorder, FALSE);
  if (source->channel_load > COMFORTABLE_CHANNEL_LOAD)
    return HURRIED_DRAIN_PERIOD_MS;
  return source->has_samples ? (guint)CLAMP(period_ms, 1, MAX_DRAIN_PERIOD_MS)
                             : MAX_DRAIN_PERIOD_MS;
}

static void set_paused(CalorEventSource *base, CalorRecorder *recorder, gboolean paused)
{
  PerfSource *source = (PerfSource *)base;

  /* The books are closed while the timers still run: time without them would pass for the kernel's.
   */
  catch_up(source, recorder, TRUE);
  /* A program that resumes does not wait for its timers. The recorder leaves out the pause. */
  if (base->agent)
    return;
  calor_perf_tasks_set_paused(source->tasks, paused);
  calor_perf_events_set_sampling(source->events, !paused);
}

static void finish(CalorEventSource *base, CalorRecorder *recorder)
{
  PerfSource *source = (PerfSource *)base;

  if (base->agent)
    base->agent->channel->state = CALOR_CHANNEL_FINISHED;
  catch_up(source, recorder, TRUE);
  if (source->relay)
    calor_agent_relay_finish(source->relay);
  for (guint i = 0; i < source->events->n_cpus; i++)
    count_lost(source, i, 0, calor_monotonic_ns());
  g_clear_pointer(&source->events, calor_perf_events_free);
  base->wake_fd = -1;
}

static void free_source(CalorEventSource *base)
{
  PerfSource *source = (PerfSource *)base;

  g_clear_pointer(&source->relay, calor_agent_relay_free);
  g_clear_pointer(&base->agent, calor_agent_link_free);
  g_clear_pointer(&source->tasks, calor_perf_tasks_free);
  g_clear_pointer(&source->events, calor_perf_events_free);
  g_clear_pointer(&source->task_options.census, g_hash_table_unref);
  g_free(source->was_full);
  g_free(source);
}

CalorEventSource *calor_perf_source_new(const CalorSamplerSettings *settings, GError **error)
{
  static const CalorEventSourceClass class = {
    .attach = attach,
    .start = start,
    .drain = drain,
    .set_paused = set_paused,
    .finish = finish,
    .free = free_source,
  };
  CalorAgentLink *agent = NULL;

  if (settings->needs_agent) {
    agent = calor_agent_link_new(settings, 0, error);
    if (!agent)
      return NULL;
  }

  PerfSource *source = g_new0(PerfSource, 1);
  source->base = (CalorEventSource){ .class = &class, .agent = agent, .wake_fd = -1 };
  source->settings = *settings;
  source->settings.start_paused &= !agent;
  return &source->base;
}
