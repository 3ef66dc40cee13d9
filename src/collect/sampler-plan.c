#include "sampler-plan.h"

#include "check/check-plan.h"
#include "clocks.h"
#include "hw/perf-source.h"
#include "io/fault-rings.h"
#include "proc-fs.h"
#include "sw/agent-link.h"
#include "sw/agent-source.h"
#include "sw/agent-warnings.h"
#include "system-claim.h"
#include "tasks/task-signs.h"
#include "text.h"

static const CalorSampler sw = { "sw", calor_agent_source_new };
static const CalorSampler hw = { "hw", calor_perf_source_new };

static const char *knob(const CalorCollectOptions *options, const char *name)
{
  return calor_knob_value(options->analysis, options->knobs, name);
}

static gboolean is_set(const CalorCollectOptions *options, const char *name)
{
  return options->knobs && g_hash_table_contains(options->knobs, name);
}

static CalorTraceFeatures features_of(const CalorAnalysisType *analysis)
{
  static const struct {
    CalorAnalysisFeatures analysis;
    CalorTraceFeatures trace;
  } pairs[] = {
    { CALOR_TRACES_OPENMP, CALOR_TRACE_OPENMP }, { CALOR_TRACES_WAITS, CALOR_TRACE_WAITS },
    { CALOR_TRACES_MPI, CALOR_TRACE_MPI },       { CALOR_TRACES_IO, CALOR_TRACE_IO },
    { CALOR_TRACES_MEMORY, CALOR_TRACE_MEMORY },
  };
  CalorTraceFeatures features = CALOR_TRACE_FORKS;

  for (gsize i = 0; i < G_N_ELEMENTS(pairs); i++)
    features |= analysis->features & pairs[i].analysis ? pairs[i].trace : 0;
  return features;
}

static CalorSamplerSettings read_settings(const CalorCollectOptions *options)
{
  double interval_ms = g_ascii_strtod(knob(options, "sampling-interval"), NULL);
  const char *block_size = knob(options, "mem-object-size-min-thres");
  gboolean has_tasks = g_strcmp0(knob(options, "enable-user-tasks"), "false") != 0;
  CalorTraceFeatures features = features_of(options->analysis)
                                | (options->traces_mpi ? CALOR_TRACE_MPI : 0)
                                | (has_tasks ? CALOR_TRACE_TASKS : 0);

  return (CalorSamplerSettings){
    .scope = options->analyze_system ? CALOR_SCOPE_SYSTEM : CALOR_SCOPE_LAUNCHED,
    .is_peer = options->analyze_system && options->seat ? calor_system_is_peer : NULL,
    .interval_ns = calor_ns_from_seconds(interval_ms / 1000),
    .stack_size = (guint32)g_ascii_strtoull(knob(options, "stack-size"), NULL, 10),
    .with_stacks = g_str_equal(knob(options, "enable-stack-collection"), "true"),
    .follow_child = options->follow_child,
    .start_paused = options->start_paused || options->resume_after_s > 0,
    .features = features,
    .needs_agent = (features & CALOR_TRACE_EVENTS) != 0,
    .exact_block_size = block_size ? (guint32)g_ascii_strtoull(block_size, NULL, 10) : 0,
  };
}

static gboolean plan_counters(CalorSamplerPlan *plan, const CalorCollectOptions *options,
                              GError **error)
{
  CalorSamplerSettings *settings = &plan->settings;

  plan->counters = calor_counter_plan_new(options, settings, error);
  if (!plan->counters)
    return FALSE;
  settings->has_event_samples = calor_counter_plan_samples(plan->counters);
  if (settings->has_event_samples && g_strcmp0(knob(options, "analyze-mem-objects"), "true") == 0) {
    settings->features |= CALOR_TRACE_BLOCKS;
    settings->needs_agent = TRUE;
  }
  /* It follows every process from its first instruction, and so places more of their events. */
  plan->prefers_kernel =
      settings->has_event_samples && knob(options, "event-config") && !options->seat;
  return TRUE;
}

static void choose(CalorSamplerPlan *plan, const char *mode)
{
  guint64 tick_ns = calor_tick_ns();

  plan->sampler = &hw;
  plan->is_forced = !g_str_equal(mode, "auto");
  if (plan->settings.scope != CALOR_SCOPE_LAUNCHED) {
    plan->reason = g_strdup(plan->attachment ? "the process was running already"
                                             : "the whole system is profiled");
  } else if (plan->is_forced) {
    plan->sampler = g_str_equal(mode, hw.name) ? &hw : &sw;
    plan->reason = g_strdup("it was asked for");
  } else if (plan->program->agent_obstacle) {
    plan->reason = g_strdup(plan->program->agent_obstacle);
  } else if (plan->prefers_kernel) {
    plan->reason = g_strdup("the analysis samples the kernel's events");
  } else if (plan->has_own_interval && plan->settings.interval_ns < tick_ns) {
    plan->reason = g_strdup_printf("the interval is shorter than the kernel's tick of %s ms",
                                   calor_figure_ms(tick_ns).text);
  } else {
    plan->sampler = &sw;
    plan->reason = g_strdup("it is the default, and the program can load the agent");
  }
}

static gboolean plan_check(CalorSamplerPlan *plan, const CalorCollectOptions *options,
                           GError **error)
{
  static const CalorSampler engines[CALOR_N_CHECK_ENGINES] = {
    [CALOR_ENGINE_HELGRIND] = { "helgrind" },
    [CALOR_ENGINE_SANITIZER] = { "sanitizer" },
  };

  plan->check = calor_check_plan_new(options, plan->program, error);
  if (!plan->check)
    return FALSE;
  plan->settings.with_stacks = TRUE;
  plan->sampler = &engines[plan->check->engine];
  plan->reason = g_strdup(plan->check->reason);
  return TRUE;
}

CalorSamplerPlan *calor_sampler_plan_new(const CalorCollectOptions *options,
                                         const CalorProgram *program,
                                         const CalorAttachment *attachment, GError **error)
{
  g_autoptr(CalorSamplerPlan) plan = g_new0(CalorSamplerPlan, 1);

  plan->program = program;
  plan->attachment = attachment;
  plan->variables = options->variables;
  if (options->analysis->features & CALOR_CHECKS_THREADS)
    return plan_check(plan, options, error) ? g_steal_pointer(&plan) : NULL;

  plan->settings = read_settings(options);
  if (attachment)
    plan->settings.scope = CALOR_SCOPE_ATTACHED;
  plan->has_own_interval = is_set(options, "sampling-interval");
  plan->has_own_stack_size = is_set(options, "stack-size");
  plan->insists_on_tasks = g_strcmp0(knob(options, "enable-user-tasks"), "true") == 0;
  if (options->analysis->features & CALOR_COUNTS_EVENTS && !plan_counters(plan, options, error))
    return NULL;
  choose(plan, knob(options, "sampling-mode"));

  if (plan->sampler == &sw && program && program->agent_obstacle) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                "%s, so the sw sampler cannot enter it; %s", program->agent_obstacle,
                program->changes_identity ? "profile a plain copy of it"
                                          : "use -knob sampling-mode=hw");
    return NULL;
  }
  return g_steal_pointer(&plan);
}

void calor_sampler_plan_free(CalorSamplerPlan *plan)
{
  g_clear_pointer(&plan->check, calor_check_plan_free);
  g_clear_pointer(&plan->counters, calor_counter_plan_free);
  g_free(plan->reason);
  g_free(plan);
}

static char **make_environment(const CalorSamplerPlan *plan, CalorEventSource *source)
{
  const CalorProgram *program = plan->program;
  char **environment = g_get_environ();

  if (program->working_dir && g_environ_getenv(environment, "PWD"))
    environment = g_environ_setenv(environment, "PWD", program->working_dir, TRUE);
  for (const char *const *variable = plan->variables; variable && *variable; variable++) {
    g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
    environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
  }
  if (source && source->agent)
    environment = calor_agent_link_prepare_environment(source->agent, environment);
  return environment;
}

/* Why the agent cannot be loaded, as a clause; or NULL. */
static const char *agent_obstacle(const CalorSamplerPlan *plan)
{
  if (plan->program)
    return plan->program->agent_obstacle;
  return plan->attachment ? "the process was not started by calor"
                          : "the system's work was not started by calor";
}

static CalorTarget *make_target(const CalorSamplerPlan *plan, CalorEventSource *source,
                                GError **error)
{
  if (!plan->program)
    return calor_target_new_running(plan->attachment);

  g_auto(GStrv) environment = make_environment(plan, source);
  return calor_target_new(plan->program, environment, error);
}

/* Under the kernel's sampler, other programs are spared the agent. */
static gboolean may_report_tasks(const CalorSamplerPlan *plan)
{
  return plan->settings.features & CALOR_TRACE_TASKS
         && (plan->insists_on_tasks || calor_program_reports_tasks(plan->program->path));
}

static gboolean open_counters(const CalorSamplerPlan *plan, const CalorEventSource *source,
                              pid_t pid, CalorCounters **counters, GError **error)
{
  if (plan->counters)
    *counters = calor_counters_open(plan->counters, pid, plan->settings.start_paused,
                                    source->agent != NULL, error);
  return !plan->counters || *counters;
}

static CalorEventSource *try_launch(const CalorSamplerPlan *plan, CalorTarget **target,
                                    CalorCounters **counters, GError **error)
{
  CalorSamplerSettings settings = plan->settings;

  if (agent_obstacle(plan))
    settings.needs_agent = FALSE;
  else if (plan->sampler == &hw && !settings.needs_agent)
    settings.needs_agent = may_report_tasks(plan);

  CalorEventSource *source = plan->sampler->create(&settings, error);
  if (!source)
    return NULL;

  *target = make_target(plan, source, error);
  if (*target && source->agent && !settings.follow_child)
    calor_agent_link_confine(source->agent, calor_target_pid(*target));
  if (*target && open_counters(plan, source, calor_target_pid(*target), counters, error)
      && (!source->class->attach
          || source->class->attach(source, calor_target_pid(*target), error))) {
    /* After the sampler, which has the first claim to locked memory. */
    if (source->agent && settings.features & CALOR_TRACE_IO)
      source->agent->fault_rings = calor_fault_rings_open(calor_target_pid(*target), &settings);
    return source;
  }
  g_clear_pointer(counters, calor_counters_free);
  g_clear_pointer(target, calor_target_free);
  source->class->free(source);
  return NULL;
}

/* Locked memory runs out by how many ranks share a node, which is no fault of the command line. */
static gboolean may_fall_back(const CalorSamplerPlan *plan, const GError *failure)
{
  if (plan->is_final || plan->settings.scope != CALOR_SCOPE_LAUNCHED || agent_obstacle(plan))
    return FALSE;
  return !plan->is_forced
         || (plan->sampler == &hw && g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_NO_SPACE));
}

CalorEventSource *calor_sampler_plan_launch(CalorSamplerPlan *plan, CalorTarget **target,
                                            CalorCounters **counters, GError **error)
{
  if (plan->check)
    return calor_check_launch(plan->check, make_environment(plan, NULL), target, error);

  g_autoptr(GError) failure = NULL;
  CalorEventSource *source = try_launch(plan, target, counters, &failure);

  if (!source && may_fall_back(plan, failure)) {
    plan->sampler = plan->sampler == &hw ? &sw : &hw;
    plan->has_fallen_back = TRUE;
    calor_text_replace(&plan->reason, g_strdup(failure->message));
    source = try_launch(plan, target, counters, NULL);
  }
  plan->is_final = TRUE;

  if (!source && plan->settings.scope == CALOR_SCOPE_LAUNCHED && agent_obstacle(plan))
    g_prefix_error(&failure, "%s, so the sw sampler cannot enter it, and ",
                   plan->program->agent_obstacle);
  if (!source)
    g_propagate_error(error, g_steal_pointer(&failure));
  return source;
}

const char *calor_sampler_plan_task_obstacle(const CalorSamplerPlan *plan,
                                             const CalorEventSource *source)
{
  if (source->agent || !(plan->settings.features & CALOR_TRACE_TASKS)
      || plan->settings.scope == CALOR_SCOPE_SYSTEM)
    return NULL;
  if (plan->attachment)
    return "the process was running already; start it with calor";
  return agent_obstacle(plan)
             ? "the agent cannot enter the program; link it dynamically, with glibc"
             : "hotspots under the hw sampler loads no agent; add -knob enable-user-tasks=true";
}

void calor_sampler_plan_log_shortfalls(const CalorSamplerPlan *plan, const CalorEventSource *source,
                                       CalorRecorder *recorder)
{
  gboolean is_sw = plan->sampler == &sw;

  if (plan->has_fallen_back)
    calor_recorder_log(recorder, CALOR_LOG_WARNING, "sampling with %s instead: %s",
                       plan->sampler->name, plan->reason);
  if (plan->settings.scope == CALOR_SCOPE_SYSTEM && calor_proc_has_own_pids())
    calor_recorder_log(recorder, CALOR_LOG_WARNING,
                       "processes outside this container and kernel threads are left out; collect "
                       "on the host, or share its PID namespace");
  if (plan->program && plan->program->changes_identity
      && plan->settings.scope == CALOR_SCOPE_LAUNCHED)
    calor_recorder_log(recorder, CALOR_LOG_WARNING,
                       "%s, so the kernel hides it from every sampler and its time shows as %s; "
                       "profile a plain copy of it",
                       plan->program->agent_obstacle, CALOR_FRAME_UNSAMPLED);
  else if (agent_obstacle(plan) && plan->settings.features & CALOR_TRACE_EVENTS)
    calor_recorder_log(recorder, CALOR_LOG_WARNING,
                       CALOR_AGENT_TRACED " were not traced: %s, so the agent cannot enter it",
                       agent_obstacle(plan));
  else if (agent_obstacle(plan) && plan->settings.features & CALOR_TRACE_BLOCKS)
    calor_recorder_log(recorder, CALOR_LOG_WARNING,
                       "allocation sites are not known, and show as [Heap] or [Anonymous]: %s, so "
                       "the agent cannot enter it",
                       agent_obstacle(plan));
  else if (agent_obstacle(plan) && plan->insists_on_tasks)
    calor_recorder_log(recorder, CALOR_LOG_WARNING,
                       "tasks and frames were not recorded: %s, so the agent cannot enter it",
                       agent_obstacle(plan));
  if (source->interval_ns > plan->settings.interval_ns && (plan->has_own_interval || !is_sw))
    calor_recorder_log(
        recorder, CALOR_LOG_WARNING, "sampling every %s ms, not %s ms: %s",
        calor_figure_ms(source->interval_ns).text, calor_figure_ms(plan->settings.interval_ns).text,
        is_sw ? "the sw sampler fires on the kernel's tick; the hw sampler does not"
              : "the kernel allows no more; raise kernel.perf_event_max_sample_rate");
  if (is_sw && plan->has_own_stack_size && !plan->settings.has_event_samples)
    calor_recorder_log(recorder, CALOR_LOG_INFO,
                       "-knob stack-size has no effect: the sw sampler copies whole stacks");
}
