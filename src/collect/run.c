#include "clocks.h"
#include "host.h"
#include "priority.h"
#include "run-private.h"
#include "signals.h"
#include "sw/agent-link.h"
#include "sw/agent-warnings.h"

#include <malloc.h>
#include <poll.h>
#include <sys/wait.h>

#define FLUSH_PERIOD_NS (400 * CALOR_NS_PER_MS)
#define BYTES_PER_MB (1024.0 * 1024.0)

/* A remainder counts from this much, and from this fraction of the whole. Below that it is the cost
 * of starting and ending a process, or the lag of a clock. */
#define MIN_REMAINDER_NS (3 * CALOR_NS_PER_MS)
enum {
  MIN_REMAINDER_DIVISOR = 200
};
/* With no fixed size, malloc moves large tables to the heap once it has seen one freed, and the
 * holes that they leave there as they grow are never given back. */
#define LEAST_MAPPED_BLOCK_SIZE (1 << 20)
/* Less than this, left out on request, is not worth a warning. */
#define MIN_UNFOLLOWED_NS (20 * CALOR_NS_PER_MS)

void calor_run_tell(const CalorRun *run, CalorLogLevel level, const char *format, ...)
{
  const CalorCollectOptions *options = run->context->options;
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (options->status)
    options->status(level, text, options->status_data);
}

CalorRun *calor_run_new(CalorRunContext *context, guint number, GError **error)
{
  g_autoptr(CalorRun) run = g_new0(CalorRun, 1);

  mallopt(M_MMAP_THRESHOLD, LEAST_MAPPED_BLOCK_SIZE);
  run->context = context;
  run->number = number;
  run->source = calor_sampler_plan_launch(context->plan, &run->target, &run->counters, error);
  return run->source ? g_steal_pointer(&run) : NULL;
}

void calor_run_free(CalorRun *run)
{
  if (run->source)
    run->source->class->free(run->source);
  g_clear_pointer(&run->counters, calor_counters_free);
  g_clear_pointer(&run->recorder, calor_recorder_free);
  g_clear_pointer(&run->writer, calor_stream_writer_free);
  g_clear_pointer(&run->target, calor_target_free);
  g_free(run);
}

const CalorEventSource *calor_run_source(const CalorRun *run)
{
  return run->source;
}

CalorRecorder *calor_run_recorder(const CalorRun *run)
{
  return run->recorder;
}

static guint64 due_after(const CalorRun *run, double seconds)
{
  return seconds > 0 ? run->start_ns + calor_ns_from_seconds(seconds) : CALOR_NEVER;
}

static void announce(const CalorRun *run)
{
  guint n_runs = run->context->options->n_runs;

  if (run->number == 0)
    calor_run_tell(run, CALOR_LOG_INFO, "Collection started");
  if (n_runs > 1)
    calor_run_tell(run, CALOR_LOG_INFO, "Run %u of %u", run->number + 1, n_runs);
  if (run->shows_pause)
    calor_run_tell(run, CALOR_LOG_INFO, "Collection paused");
}

gboolean calor_run_start(CalorRun *run, GError **error)
{
  const CalorRunContext *context = run->context;
  const CalorCollectOptions *options = context->options;
  const CalorEventSourceClass *class = run->source->class;

  run->start_ns = class->start ? class->start(run->source) : calor_monotonic_ns();
  calor_counters_start(run->counters);
  if (!calor_target_release(run->target, error))
    return FALSE;
  /* Only now, so that a program that cannot start leaves no empty run among the others. A disk that
   * is full by now is no reason to end it. */
  run->writer = calor_stream_writer_new_unwritten(context->result_dir, run->number, run->start_ns);

  run->recorder = calor_recorder_new(&(CalorRecorderOptions){
      .writer = run->writer,
      .modules = context->modules,
      .with_stacks = context->plan->settings.with_stacks,
      .is_rank = options->seat != NULL,
      .status = options->status,
      .status_data = options->status_data,
      .agent = run->source->agent,
      .start_ns = run->start_ns,
      .task_obstacle = calor_sampler_plan_task_obstacle(context->plan, run->source),
      .max_helpers = calor_host_n_own_cpus() - 1,
  });
  run->is_sampling = TRUE;
  run->shows_pause = context->plan->settings.start_paused;
  run->written_ns = run->start_ns;
  /* An agent was told before the target started, which may have resumed by now. */
  if (!run->source->agent)
    calor_recorder_set_paused(run->recorder, run->shows_pause, run->start_ns);
  calor_counters_connect(run->counters, run->recorder);
  run->stop_due_ns = due_after(run, options->duration_s);
  run->resume_due_ns = due_after(run, options->resume_after_s);
  run->symbol_cpu_time_at_start_ns = calor_resolver_cpu_time_ns(context->resolver);

  /* Whoever waits for the announcement finds a result that opens. A failure shows again below. */
  calor_recorder_flush(run->recorder, run->start_ns, NULL);
  announce(run);
  return TRUE;
}

static void start_flush(CalorRun *run, guint64 now_ns)
{
  run->flush_due_ns = now_ns + FLUSH_PERIOD_NS;
  run->has_started_flush = TRUE;
  /* In pieces, so that a live or a killed result has the pause that is still going on. */
  calor_run_write_pauses(run, now_ns);
  calor_recorder_start_flush(run->recorder, now_ns);
}

static gboolean is_being_written(CalorRun *run, guint64 now_ns)
{
  g_autoptr(GError) error = NULL;

  if (calor_stream_writer_check(run->writer, &error))
    return TRUE;
  run->has_failed_write = TRUE;
  calor_recorder_log(run->recorder, CALOR_LOG_WARNING,
                     "collection stopped after %ss, and the target ran on: %s; make room, or "
                     "collect onto another disk",
                     calor_figure_seconds(now_ns - run->start_ns).text, error->message);
  return FALSE;
}

static gboolean is_within_data_limit(CalorRun *run, guint64 now_ns)
{
  const CalorRunContext *context = run->context;
  double limit_mb = context->options->data_limit_mb;
  guint64 stream_size = calor_stream_writer_size(run->writer);

  /* Once for each chunk, since a thread of low priority may be holding the resolver's lock. */
  if (stream_size == run->checked_size)
    return TRUE;
  run->checked_size = stream_size;

  guint64 size =
      context->earlier_streams_size + stream_size + calor_resolver_size(context->resolver);
  if (limit_mb <= 0 || (double)size < limit_mb * BYTES_PER_MB)
    return TRUE;
  calor_recorder_log(run->recorder, CALOR_LOG_WARNING,
                     "collection stopped at the data limit after %ss, and the target ran on; raise "
                     "-data-limit, or use a longer -knob sampling-interval",
                     calor_figure_seconds(now_ns - run->start_ns).text);
  return FALSE;
}

typedef struct {
  gboolean has_come;
  CalorEndReason reason;
  int status;
  guint64 time_ns;
} End;

/* An interrupt comes first, since Ctrl-C is also what has ended the target. */
static End find_end(const CalorRun *run, guint64 now_ns)
{
  CalorInterrupts interrupts = calor_signals_interrupts();
  int status = 0;

  if (interrupts.count > 0)
    return (End){ TRUE, CALOR_END_INTERRUPTED, interrupts.number, now_ns };
  if (run->is_stop_asked || run->source->asks_to_stop)
    return (End){ TRUE, CALOR_END_STOPPED, 0, now_ns };
  if (calor_target_has_exited(run->target, &status))
    return WIFSIGNALED(status) ? (End){ TRUE, CALOR_END_SIGNALED, WTERMSIG(status), now_ns }
                               : (End){ TRUE, CALOR_END_EXITED, WEXITSTATUS(status), now_ns };
  return (End){ now_ns >= run->stop_due_ns, CALOR_END_DURATION, 0, now_ns };
}

/* Sleeps until the deadline, a signal, a command or a filling ring, and carries out a command. */
static void sleep_until(CalorRun *run, guint64 deadline_ns)
{
  CalorControlServer *control = run->context->control;
  struct pollfd fds[] = {
    { control ? calor_control_server_fd(control) : -1, POLLIN },
    { calor_signals_fd(), POLLIN },
    { run->is_sampling ? run->source->wake_fd : -1, POLLIN },
    { calor_counters_wake_fd(run->counters), POLLIN },
  };

  poll(fds, G_N_ELEMENTS(fds), calor_ms_until(deadline_ns, calor_monotonic_ns()));
  if (fds[0].revents)
    calor_control_server_serve(control, calor_run_command, run);
}

static End sample_until_end(CalorRun *run)
{
  CalorEventSource *source = run->source;

  for (run->flush_due_ns = run->start_ns + FLUSH_PERIOD_NS;;) {
    gboolean child_has_ended = calor_signals_clear();
    guint64 now_ns = calor_monotonic_ns();
    /* Before reaping: what has ended keeps its clock in /proc until then. */
    guint drain_ms = source->class->drain(source, run->recorder);
    guint counters_ms = calor_counters_drain(run->counters, now_ns);
    guint harvest_ms = calor_recorder_harvest(run->recorder, now_ns, child_has_ended);
    guint64 drain_due_ns = now_ns + MIN(MIN(drain_ms, counters_ms), harvest_ms) * CALOR_NS_PER_MS;

    if (child_has_ended)
      calor_target_reap(run->target);
    End end = find_end(run, now_ns);
    if (end.has_come)
      return end;
    if (now_ns >= run->resume_due_ns)
      calor_run_set_paused(run, FALSE);
    if (run->has_started_flush
        && !(is_being_written(run, now_ns) && is_within_data_limit(run, now_ns)))
      return (End){ TRUE, CALOR_END_DATA_LIMIT, 0, now_ns };
    if (now_ns >= run->flush_due_ns)
      start_flush(run, now_ns);
    sleep_until(
        run, MIN(MIN(drain_due_ns, run->flush_due_ns), MIN(run->stop_due_ns, run->resume_due_ns)));
  }
}

/* Catches what no source could see, such as a static child under the sw sampler. It is not known
 * how much time went into what the target itself has left out. */
static void report_remainder(CalorRun *run, const CalorTargetUsage *usage, guint64 first_active_ns,
                             guint64 last_active_ns)
{
  guint64 true_ns = calor_excess(usage->cpu_time_ns, run->paused_cpu_time_ns);
  guint64 remainder_ns = calor_excess(true_ns, calor_recorder_totals(run->recorder).cpu_time_ns);

  if (run->has_program_paused || calor_recorder_totals(run->recorder).has_ignored_threads
      || remainder_ns < MAX(MIN_REMAINDER_NS, true_ns / MIN_REMAINDER_DIVISOR))
    return;
  if (run->context->options->follow_child)
    calor_recorder_unsampled(run->recorder, NULL, CALOR_FRAME_UNSAMPLED, first_active_ns,
                             last_active_ns, remainder_ns);
  else if (remainder_ns > MAX(true_ns / 2, MIN_UNFOLLOWED_NS))
    calor_recorder_log(
        run->recorder, CALOR_LOG_WARNING,
        "most of the CPU time is missing from the result; collect without -no-follow-child "
        "to see child processes");
}

static gboolean is_by_target(CalorEndReason reason)
{
  return reason == CALOR_END_EXITED || reason == CALOR_END_SIGNALED;
}

static void stop_sampling(CalorRun *run, const End *end)
{
  /* First, so that it holds no time that the source has not had the chance to report. */
  CalorTargetUsage usage = calor_target_usage(run->target);

  if (usage.n_running > 0)
    calor_recorder_harvest(run->recorder, end->time_ns, TRUE);
  run->source->end_reason = end->reason;
  run->source->end_status = end->status;
  calor_counters_stop(run->counters);
  run->source->class->finish(run->source, run->recorder);
  if (run->source->agent && !calor_agent_link_is_intact(run->source->agent))
    calor_agent_warn(run->recorder, run->source->agent->settings.interval_ns > 0
                                        ? CALOR_AGENT_OVERWRITTEN
                                        : CALOR_AGENT_TRACE_OVERWRITTEN);
  run->is_sampling = FALSE;
  run->reason = end->reason;
  run->end_status = end->status;
  /* Whatever still runs has been sampled until just now. */
  gboolean is_alone = run->context->plan->settings.scope == CALOR_SCOPE_LAUNCHED;
  run->end_ns = is_by_target(end->reason) && usage.n_running == 0 && is_alone
                    ? end->time_ns
                    : calor_monotonic_ns();
  calor_counters_finish(run->counters, run->end_ns,
                        is_by_target(end->reason) && usage.n_running == 0);
  calor_run_write_pauses(run, run->end_ns);
  if (calor_run_is_paused(run))
    calor_run_close_pause(run, &usage);

  guint64 first_active_ns = run->start_ns, last_active_ns = run->end_ns;
  gboolean was_active = calor_pauses_leave_out(calor_recorder_pauses(run->recorder),
                                               &first_active_ns, &last_active_ns)
                        > 0;
  if (was_active && !run->source->is_check)
    report_remainder(run, &usage, first_active_ns, last_active_ns);
  calor_recorder_end_all(run->recorder, run->end_ns);

  if (!was_active)
    calor_recorder_log(run->recorder, CALOR_LOG_WARNING,
                       "collection was paused from start to end; resume it with -command resume, "
                       "or with a -resume-after that is shorter than the run");
  if (is_by_target(end->reason) && usage.n_running > 0 && run->context->options->follow_child)
    calor_recorder_log(run->recorder, CALOR_LOG_WARNING,
                       "the target left %u %s running, whose later time is not in the result; "
                       "have the target wait for its children",
                       usage.n_running, usage.n_running == 1 ? "process" : "processes");
}

static void end_target(CalorRun *run, CalorEndReason reason)
{
  if (is_by_target(reason) || reason == CALOR_END_DATA_LIMIT)
    return;
  run->was_terminated = TRUE;

  int needed = calor_target_terminate(run->target);
  if (needed == SIGKILL)
    calor_run_tell(run, CALOR_LOG_INFO, "The target did not end on SIGTERM and was killed");
  else if (needed == SIGTERM && calor_signals_interrupts().number == SIGINT)
    calor_run_tell(
        run, CALOR_LOG_INFO,
        "Part or all of the target ran on after the interrupt, and was ended with SIGTERM");
}

CalorEndReason calor_run_collect(CalorRun *run)
{
  guint64 cpu_time_at_start_ns = calor_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  gboolean is_raised = calor_priority_raise();
  End end = sample_until_end(run);

  stop_sampling(run, &end);
  if (is_raised)
    calor_priority_restore();
  run->collector_cpu_time_ns = calor_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_time_at_start_ns
                               + calor_recorder_totals(run->recorder).helper_cpu_time_ns
                               + calor_stream_writer_cpu_time_ns(run->writer);
  /* Ending the target and resolving can take a while, and the collector may be killed meanwhile.
   * A failure shows again when the stream is closed. */
  if (!run->has_failed_write)
    calor_recorder_flush(run->recorder, run->end_ns, NULL);
  end_target(run, end.reason);
  return end.reason;
}

static void log_cost(CalorRun *run, const char *label, guint64 cpu_time_ns)
{
  g_autofree char *text = g_strdup_printf("%s: %ss", label, calor_figure_seconds(cpu_time_ns).text);

  calor_stream_writer_log(run->writer, run->end_ns, CALOR_LOG_INFO, text);
}

gboolean calor_run_close(CalorRun *run)
{
  CalorRunContext *context = run->context;
  g_autoptr(GError) error = NULL;

  log_cost(run, "Collector CPU Time", run->collector_cpu_time_ns);
  log_cost(run, "Symbol CPU Time",
           calor_resolver_cpu_time_ns(context->resolver) - run->symbol_cpu_time_at_start_ns);
  if (!calor_stream_writer_finish(run->writer, run->end_ns, run->reason, run->end_status, &error))
    calor_run_tell(run, CALOR_LOG_WARNING, "the end of the run is missing: %s", error->message);
  context->earlier_streams_size += calor_stream_writer_size(run->writer);
  return error == NULL;
}

void calor_run_wait(CalorRun *run)
{
  while (run->reason == CALOR_END_DATA_LIMIT && run->context->plan->program) {
    calor_signals_clear();
    calor_target_reap(run->target);

    End end = find_end(run, calor_monotonic_ns());
    if (end.has_come) {
      end_target(run, end.reason);
      return;
    }
    sleep_until(run, run->stop_due_ns);
  }
}

int calor_run_target_status(const CalorRun *run)
{
  int status = 0;

  if (run->was_terminated || !calor_target_has_exited(run->target, &status))
    return 0;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
