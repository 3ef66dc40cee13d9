#include "clocks.h"
#include "run-private.h"

/* A target that pauses and resumes more often than this would flood the status lines. */
#define LASTING_NS (300 * CALOR_NS_PER_MS)

static const CalorPause *last_pause(const CalorRun *run)
{
  const GArray *pauses = calor_recorder_pauses(run->recorder);

  return pauses->len > 0 ? &g_array_index(pauses, CalorPause, pauses->len - 1) : NULL;
}

gboolean calor_run_is_paused(const CalorRun *run)
{
  const CalorPause *last = last_pause(run);

  return last && last->end_ns == CALOR_NEVER;
}

static gboolean is_detached(const CalorRun *run)
{
  return run->source->agent && run->source->agent->channel->is_detached;
}

static void show_state(CalorRun *run, gboolean paused)
{
  if (paused != run->shows_pause)
    calor_run_tell(run, CALOR_LOG_INFO, "Collection %s", paused ? "paused" : "resumed");
  run->shows_pause = paused;
}

void calor_run_write_pauses(CalorRun *run, guint64 time_ns)
{
  const CalorPause *last = last_pause(run);
  gboolean is_paused = last && last->end_ns == CALOR_NEVER;

  if (last && (is_paused ? last->start_ns : last->end_ns) + LASTING_NS < time_ns)
    show_state(run, is_paused);

  const GArray *pauses = calor_recorder_pauses(run->recorder);
  for (; run->n_written_pauses < pauses->len; run->n_written_pauses++) {
    const CalorPause *pause = &g_array_index(pauses, CalorPause, run->n_written_pauses);
    guint64 start_ns = MAX(pause->start_ns, run->written_ns), end_ns = MIN(pause->end_ns, time_ns);

    run->has_program_paused |= pause->is_programs;
    if (end_ns > start_ns)
      calor_stream_writer_add_event(
          run->writer, &calor_event_pause,
          &(CalorEvent){ start_ns, end_ns - start_ns, .cpu = CALOR_NO_CPU });
    run->written_ns = MAX(run->written_ns, end_ns);
    if (pause->end_ns > time_ns)
      break;
  }
}

void calor_run_close_pause(CalorRun *run, const CalorTargetUsage *usage)
{
  run->paused_cpu_time_ns +=
      calor_excess(usage->cpu_time_ns + usage->error_ns, run->usage_at_pause.cpu_time_ns);
}

/* The pause that is written lies within the source's own, so no sample falls into it. */
void calor_run_set_paused(CalorRun *run, gboolean paused)
{
  CalorEventSource *source = run->source;

  run->resume_due_ns = CALOR_NEVER;
  if (paused == calor_run_is_paused(run) || is_detached(run))
    return;

  if (paused) {
    run->usage_at_pause = calor_target_usage(run->target);
    source->class->set_paused(source, run->recorder, TRUE);
    calor_recorder_set_paused(run->recorder, TRUE, calor_monotonic_ns());
  } else {
    guint64 now_ns = calor_monotonic_ns();
    source->class->set_paused(source, run->recorder, FALSE);
    calor_recorder_set_paused(run->recorder, FALSE, source->agent ? calor_monotonic_ns() : now_ns);
    CalorTargetUsage usage = calor_target_usage(run->target);
    calor_run_close_pause(run, &usage);
  }
  calor_counters_follow_pauses(run->counters);
  show_state(run, paused);
}

static CalorTimeText elapsed(const CalorRun *run, guint64 time_ns)
{
  return calor_figure_seconds(time_ns - run->start_ns);
}

static char *change_pause(CalorRun *run, gboolean paused)
{
  gboolean is_change = paused != calor_run_is_paused(run);

  if (is_detached(run))
    return g_strdup("Collection stays paused: the target has detached from it");
  calor_run_set_paused(run, paused);
  if (!is_change)
    return g_strdup(paused ? "Collection is paused already" : "Collection is not paused");
  return g_strdup(paused ? "Collection paused" : "Collection resumed");
}

static char *pause_run(CalorRun *run)
{
  return change_pause(run, TRUE);
}

static char *resume_run(CalorRun *run)
{
  return change_pause(run, FALSE);
}

static char *stop_run(CalorRun *run)
{
  run->is_stop_asked = TRUE;
  return g_strdup("Collection stopped");
}

static char *mark_run(CalorRun *run)
{
  const CalorEvent mark = { .start_ns = calor_monotonic_ns(), .cpu = CALOR_NO_CPU };

  calor_stream_writer_add_event(run->writer, &calor_event_mark, &mark);
  return g_strdup_printf("Marked at %ss", elapsed(run, mark.start_ns).text);
}

static char *describe_run(CalorRun *run)
{
  const char *state = calor_run_is_paused(run) ? "is paused" : "is running";
  CalorRecorderTotals totals = calor_recorder_totals(run->recorder);
  GString *text = g_string_new(NULL);
  pid_t pid = calor_target_pid(run->target);
  g_autofree char *subject = pid ? g_strdup_printf("PID %d", pid) : g_strdup("the whole system");

  g_string_printf(text, "Collection %s: %s, %ss elapsed, %ss of CPU time, %lu samples",
                  run->is_sampling ? state : "has stopped and the target runs on", subject,
                  elapsed(run, calor_monotonic_ns()).text,
                  calor_figure_seconds(totals.cpu_time_ns).text, totals.n_samples);
  if (run->context->options->n_runs > 1)
    g_string_append_printf(text, ", run %u of %u", run->number + 1, run->context->options->n_runs);
  return g_string_free(text, FALSE);
}

static const struct {
  const char *name;
  char *(*perform)(CalorRun *run);
  gboolean needs_sampling;
} commands[] = {
  { "pause", pause_run, TRUE }, { "resume", resume_run, TRUE },    { "mark", mark_run, TRUE },
  { "stop", stop_run, FALSE },  { "status", describe_run, FALSE },
};

static CalorControlAnswer refuse(const char *cause)
{
  return (CalorControlAnswer){ .text = g_strdup(cause), .is_refusal = TRUE };
}

CalorControlAnswer calor_run_command(const char *command, gpointer user_data)
{
  CalorRun *run = user_data;

  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
    if (!g_str_equal(command, commands[i].name))
      continue;
    if (commands[i].needs_sampling && !run->is_sampling)
      return refuse("it has run out of room and the target runs on; only stop and status are left");
    if (run->source->is_check && commands[i].perform == pause_run)
      return refuse("a check for threading errors has to see all of a run; use stop");

    char *text = commands[i].perform(run);
    return (CalorControlAnswer){ .text = text, .holds_client = run->is_stop_asked };
  }
  return refuse("it knows no such command; use pause, resume, stop, status or mark");
}
