#include "collector.h"

#include "code-pack.h"
#include "fd.h"
#include "host.h"
#include "result-dir.h"
#include "run-input.h"
#include "run.h"
#include "signals.h"
#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/statvfs.h>

#define NO_ROOM_REMEDY "make room, or collect onto another disk"

enum {
  MIN_RESERVE_SIZE = 32 << 10,
  MAX_RESERVE_SIZE = 512 << 10,
};

typedef struct {
  CalorRunContext context;
  CalorProgram *program;       /* or NULL */
  CalorAttachment *attachment; /* or NULL */
  CalorManifest *manifest;
  char *job_name;
  GError *control_error;
  int reserve_fd; /* holds room on the disk for completing the result */
  CalorRun *run;  /* the latest that has started */
} Collection;

static void tell(const Collection *collection, CalorLogLevel level, const char *text)
{
  const CalorCollectOptions *options = collection->context.options;

  if (options->status)
    options->status(level, text, options->status_data);
}

/* The file has no name, so nothing is left of it however the collector ends. */
static gboolean reserve_room(Collection *collection, GError **error)
{
  const char *result_dir = collection->context.result_dir;
  int fd = collection->reserve_fd = open(result_dir, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
  struct statvfs disk;

  if (fd < 0 || fstatvfs(fd, &disk) != 0)
    return TRUE;

  guint64 size = CLAMP(disk.f_bavail * disk.f_frsize / 4, MIN_RESERVE_SIZE, MAX_RESERVE_SIZE);
  int code = fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, (off_t)size) == 0 ? 0 : errno;
  if (code != ENOSPC && code != EDQUOT)
    return TRUE;
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_NO_SPACE, "cannot write to %s: %s; " NO_ROOM_REMEDY,
              result_dir, g_strerror(code));
  return FALSE;
}

static void replace_list(char ***field, const char *const *list)
{
  g_strfreev(*field);
  *field = list ? g_strdupv((char **)list) : g_new0(char *, 1);
}

/* The result may be finalized from any folder. */
static void store_folders(char ***field, const char *const *folders)
{
  replace_list(field, folders);
  for (char **folder = *field; *folder; folder++)
    calor_text_replace(folder, g_canonicalize_filename(*folder, NULL));
}

static void copy_knob(gpointer name, gpointer value, gpointer knobs)
{
  g_hash_table_insert(knobs, g_strdup(name), g_strdup(value));
}

static CalorManifest *describe(const CalorCollectOptions *options, const CalorProgram *program)
{
  CalorManifest *manifest = calor_manifest_new();
  g_autoptr(GDateTime) now = g_date_time_new_now_local();

  calor_text_replace(&manifest->calor_version, g_strdup(CALOR_VERSION));
  calor_text_replace(&manifest->analysis, g_strdup(options->analysis->name));
  calor_text_replace(&manifest->started, g_date_time_format_iso8601(now));
  calor_text_replace(&manifest->working_dir, program && program->working_dir
                                                 ? g_strdup(program->working_dir)
                                                 : g_get_current_dir());
  replace_list(&manifest->command, options->command);
  replace_list(&manifest->variables, options->variables);
  replace_list(&manifest->calor_arguments, options->calor_arguments);
  if (options->knobs)
    g_hash_table_foreach(options->knobs, copy_knob, manifest->knobs);
  manifest->is_system_wide = options->analyze_system;
  manifest->omits_sources = !options->embed_sources;
  manifest->defers_symbols = options->defers_symbols;
  if (options->defers_symbols) {
    store_folders(&manifest->search_dirs, options->search_dirs);
    store_folders(&manifest->source_search_dirs, options->source_search_dirs);
  }
  if (options->seat) {
    calor_text_replace(&manifest->job_id, g_strdup(options->seat->job_id));
    manifest->rank = options->seat->rank;
    manifest->world_size = options->seat->world_size;
  }
  return manifest;
}

static void describe_target(CalorManifest *manifest, const CalorAttachment *attachment)
{
  if (attachment) {
    manifest->attached_pid = attachment->pid;
    replace_list(&manifest->command, (const char *const *)attachment->entry->command);
    calor_text_replace(&manifest->working_dir, g_strdup(attachment->working_dir));
  }
  calor_host_describe(&manifest->host);
  if (!manifest->is_system_wide)
    calor_host_confine(&manifest->host, attachment ? attachment->pid : 0);
}

static gboolean find_target(Collection *collection, GError **error)
{
  const CalorCollectOptions *options = collection->context.options;

  if (options->command[0])
    collection->program = calor_program_find(options->command, options->working_dir, error);
  else if (options->analyze_system)
    return TRUE;
  else
    collection->attachment =
        calor_attachment_find(options->target_pid, options->target_process, error);
  return collection->program || collection->attachment;
}

static gboolean write_first_manifest(Collection *collection, const CalorEventSource *source,
                                     GError **error)
{
  const CalorSamplerPlan *plan = collection->context.plan;
  CalorManifest *manifest = collection->manifest;
  g_autoptr(GError) failure = NULL;

  calor_text_replace(&manifest->sampler, g_strdup(plan->sampler->name));
  calor_text_replace(&manifest->sampler_reason, g_strdup(plan->reason));
  manifest->interval_ns = source->interval_ns;
  manifest->stack_copy_size = source->stack_copy_size;
  manifest->has_stacks = plan->settings.with_stacks;
  if (calor_manifest_write(manifest, collection->context.result_dir, &failure))
    return TRUE;
  g_set_error(error, failure->domain, failure->code, "%s; " NO_ROOM_REMEDY, failure->message);
  return FALSE;
}

static char *create_result_dir(Collection *collection, GError **error)
{
  const CalorCollectOptions *options = collection->context.options;

  if (!options->seat)
    return calor_result_dir_create(options->result_pattern, options->analysis, error);
  collection->job_name =
      calor_job_dir_name(options->result_pattern, options->analysis, options->seat);
  return calor_job_dir_create(collection->job_name, options->seat, error);
}

static gboolean prepare(Collection *collection, GError **error)
{
  CalorRunContext *context = &collection->context;
  const CalorCollectOptions *options = context->options;
  const CalorResolverOptions resolver_options = {
    .search_dirs = options->search_dirs,
    .source_search_dirs = options->source_search_dirs,
    .embed_sources = options->embed_sources,
    .defers = options->defers_symbols,
  };

  if (!find_target(collection, error))
    return FALSE;
  context->plan =
      calor_sampler_plan_new(options, collection->program, collection->attachment, error);
  if (!context->plan)
    return FALSE;
  context->result_dir = create_result_dir(collection, error);
  if (!context->result_dir)
    return FALSE;

  collection->manifest = describe(options, collection->program);
  describe_target(collection->manifest, collection->attachment);
  calor_text_replace(&collection->manifest->folder_id,
                     calor_result_dir_identify(context->result_dir));
  if (!reserve_room(collection, error))
    return FALSE;
  context->control = calor_control_server_new(context->result_dir, &collection->control_error);
  context->resolver = calor_resolver_new(context->result_dir, &resolver_options);
  context->modules = calor_module_cache_new(context->resolver, options->search_dirs);
  return TRUE;
}

static CalorRun *start_run(Collection *collection, guint number, GError **error)
{
  g_autoptr(CalorRun) run = calor_run_new(&collection->context, number, error);

  if (!run || (number == 0 && !write_first_manifest(collection, calor_run_source(run), error))
      || !calor_run_start(run, error))
    return NULL;
  if (number == 0) {
    CalorRecorder *recorder = calor_run_recorder(run);
    calor_sampler_plan_log_shortfalls(collection->context.plan, calor_run_source(run), recorder);
    if (collection->control_error)
      calor_recorder_log(recorder, CALOR_LOG_INFO, "%s", collection->control_error->message);
  }
  return g_steal_pointer(&run);
}

/* A signal handler may not cancel, so a thread does it. Ctrl-C is a usual way to end a run and has
 * to come again; any other signal means that time is short. */
static gpointer cancel_on_interrupt(gpointer data)
{
  GCancellable *cancellable = data;
  guint n_before = calor_signals_interrupts().count;
  struct pollfd fds[] = {
    { calor_signals_fd(), POLLIN },
    { g_cancellable_get_fd(cancellable), POLLIN },
  };

  while (!g_cancellable_is_cancelled(cancellable)) {
    calor_signals_clear();
    CalorInterrupts interrupts = calor_signals_interrupts();
    if (interrupts.count > n_before || (interrupts.count > 0 && interrupts.number != SIGINT))
      g_cancellable_cancel(cancellable);
    poll(fds, G_N_ELEMENTS(fds), -1);
  }
  g_cancellable_release_fd(cancellable);
  return NULL;
}

static void finish_symbols(Collection *collection)
{
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  GThread *watcher = g_thread_try_new("calor-interrupt", cancel_on_interrupt, cancellable, NULL);
  g_autoptr(GError) error = NULL;

  if (!calor_resolver_finish(collection->context.resolver, cancellable, &error)) {
    if (collection->run)
      calor_recorder_log(calor_run_recorder(collection->run), CALOR_LOG_WARNING,
                         "symbols are missing: %s; calor -finalize adds them", error->message);
    else
      tell(collection, CALOR_LOG_WARNING, error->message);
  }
  g_cancellable_cancel(cancellable);
  if (watcher)
    g_thread_join(watcher);
}

static void complete(Collection *collection)
{
  g_autoptr(GError) error = NULL;

  finish_symbols(collection);
  calor_fd_clear(&collection->reserve_fd);
  if (collection->run)
    calor_run_close(collection->run);
  /* Where this fails, the files are as good unpacked. */
  if (collection->context.options->seat)
    calor_code_pack_make(collection->context.result_dir, NULL);
  collection->manifest->complete = TRUE;
  if (!calor_manifest_write(collection->manifest, collection->context.result_dir, &error))
    tell(collection, CALOR_LOG_WARNING, error->message);
}

static gboolean allows_another_run(const CalorCollectOutcome *outcome)
{
  return (outcome->reason == CALOR_END_EXITED || outcome->reason == CALOR_END_DURATION)
         && outcome->target_status == 0 && calor_signals_interrupts().count == 0;
}

/* Leaves the last run open, for the time that its symbols take. Returns how many have started. */
static guint collect_runs(Collection *collection, CalorCollectOutcome *outcome, GError **error)
{
  guint n_runs = MAX(collection->context.options->n_runs, 1);
  CalorRunInput input = calor_run_input_note();
  gboolean has_same_input = TRUE;

  for (guint number = 0;; number++) {
    collection->run = start_run(collection, number, error);
    if (!collection->run)
      return number;
    outcome->reason = calor_run_collect(collection->run);
    outcome->target_status = calor_run_target_status(collection->run);
    if (number + 1 == n_runs || !allows_another_run(outcome))
      return number + 1;

    if (has_same_input && !calor_run_input_restore(&input)) {
      has_same_input = FALSE;
      calor_recorder_log(calor_run_recorder(collection->run), CALOR_LOG_WARNING,
                         "standard input cannot be rewound, so the runs after run %u do not get "
                         "the same input; redirect it from a file, with <",
                         number + 1);
    }
    gboolean is_written = calor_run_close(collection->run);
    g_clear_pointer(&collection->run, calor_run_free);
    if (!is_written)
      return number + 1;
  }
}

static void finish(Collection *collection, guint n_started, CalorCollectOutcome *outcome)
{
  guint n_runs = collection->context.options->n_runs;

  if (collection->run && n_started < n_runs)
    calor_recorder_log(calor_run_recorder(collection->run), CALOR_LOG_WARNING,
                       "the series ended with run %u of %u, which failed or was cut short",
                       n_started, n_runs);
  tell(collection, CALOR_LOG_INFO, "Collection stopped");
  complete(collection);
  if (collection->run) {
    calor_run_wait(collection->run);
    outcome->target_status = calor_run_target_status(collection->run);
  }
}

/* Freeing the tables of a large program piece by piece takes a tenth of a second, which the user
 * would wait for the report. They go with the process, and stay reachable for a leak checker. */
static void retire_tables(CalorRunContext *context)
{
  static GSList *retired;

  retired = g_slist_prepend(retired, g_steal_pointer(&context->resolver));
  retired = g_slist_prepend(retired, g_steal_pointer(&context->modules));
}

static void clear_collection(Collection *collection)
{
  CalorRunContext *context = &collection->context;

  g_clear_pointer(&collection->run, calor_run_free);
  g_clear_pointer(&context->control, calor_control_server_free);
  g_clear_pointer(&context->resolver, calor_resolver_free);
  g_clear_pointer(&context->modules, calor_module_cache_free);
  g_clear_pointer(&context->plan, calor_sampler_plan_free);
  g_clear_pointer(&collection->program, calor_program_free);
  g_clear_pointer(&collection->attachment, calor_attachment_free);
  g_clear_pointer(&collection->manifest, calor_manifest_free);
  g_clear_error(&collection->control_error);
  calor_fd_clear(&collection->reserve_fd);
}

gboolean calor_collect(const CalorCollectOptions *options, CalorCollectOutcome *outcome,
                       GError **error)
{
  Collection collection = { .context.options = options, .reserve_fd = -1 };
  g_autoptr(GError) failure = NULL;
  g_autoptr(GPtrArray) new_parents = calor_result_dir_missing_parents(options->result_pattern);
  guint n_started = 0;

  *outcome = (CalorCollectOutcome){ 0 };
  calor_signals_take_over();
  if (prepare(&collection, &failure))
    n_started = collect_runs(&collection, outcome, &failure);
  if (n_started > 0) {
    finish(&collection, n_started, outcome);
    retire_tables(&collection.context);
  }
  clear_collection(&collection);

  g_autofree char *result_dir = collection.context.result_dir;
  g_autofree char *job_name = collection.job_name;
  if (n_started == 0 && result_dir)
    calor_result_dir_discard(result_dir);
  for (guint i = 0; n_started == 0 && i < new_parents->len; i++)
    rmdir(new_parents->pdata[i]);
  calor_signals_release();

  if (!failure) {
    outcome->result_dir = job_name ? g_steal_pointer(&job_name) : g_steal_pointer(&result_dir);
    return TRUE;
  }
  if (n_started > 0)
    g_prefix_error(&failure, "%s holds %u of %u runs: ", result_dir, n_started, options->n_runs);
  g_propagate_error(error, g_steal_pointer(&failure));
  return FALSE;
}
