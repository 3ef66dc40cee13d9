#include "resolver.h"

#include "debug-file.h"
#include "file-root.h"
#include "module-output.h"
#include "symbol-types.h"
#include "work-queue.h"

enum {
  /* Each flush compresses on its own, so fewer of them make a smaller file. */
  FLUSH_INTERVAL_US = 500 * 1000,
  DOWNLOAD_WAIT_US = 5 * G_USEC_PER_SEC,
  MAX_LOADED_MODULES = 64,
};

typedef enum {
  DOWNLOAD_NOT_TRIED,
  DOWNLOAD_RUNNING,
  DOWNLOAD_ARRIVED,  /* and the symbol file is still to be written again */
  DOWNLOAD_GIVEN_UP, /* and the user is still to be told */
  DOWNLOAD_OVER,
} DownloadState;

struct CalorResolverModule {
  CalorTask task, download_task;
  CalorElfFile *file; /* NULL for the kernel */
  char *kallsyms;     /* of a kernel that is not the running one */
  char *key;
  gint64 modified_ns;
  gboolean is_deferred;

  /* Under the resolver's lock. */
  GArray *pending; /* of CalorRequest */
  DownloadState download_state;
  CalorDebugFiles arrived;
  GList parked; /* in the resolver's list while its data is the module's tables */
  guint64 size;

  /* Only for the thread whose turn it is. */
  CalorModuleOutput *output;
  CalorDebugFiles downloaded;
  GArray *history; /* the requests that are made again if a debug file arrives */
  gint64 flush_due_us;
};

struct CalorResolver {
  char *result_dir;
  GStrv search_dirs;
  gboolean defers, is_offline;
  CalorSourceFinder *sources;
  CalorWorkQueue *work, *downloads;
  GCancellable *stop_downloads;

  GMutex lock;
  GHashTable *modules;
  GQueue parked; /* the tables that no thread is using, oldest first */
  guint64 size;
  GError *error;
};

static GArray *new_request_array(void)
{
  return g_array_new(FALSE, FALSE, sizeof(CalorRequest));
}

static void free_module(gpointer data)
{
  CalorResolverModule *module = data;

  g_clear_pointer(&module->parked.data, calor_module_tables_free);
  g_clear_pointer(&module->output, calor_module_output_free);
  g_clear_pointer(&module->history, g_array_unref);
  g_array_unref(module->pending);
  calor_debug_files_clear(&module->arrived);
  calor_debug_files_clear(&module->downloaded);
  g_clear_pointer(&module->file, calor_elf_file_unref);
  g_free(module->kallsyms);
  g_free(module->key);
  g_free(module);
}

static gint64 download(CalorTask *task, gpointer data)
{
  CalorResolver *resolver = data;
  CalorResolverModule *module =
      (gpointer)((char *)task - offsetof(CalorResolverModule, download_task));
  CalorDebugFiles files;
  DownloadState state = DOWNLOAD_ARRIVED;

  if (!calor_debug_files_download(&files, module->file, (const char *const *)resolver->search_dirs,
                                  resolver->stop_downloads)) {
    calor_debug_files_clear(&files);
    state =
        g_cancellable_is_cancelled(resolver->stop_downloads) ? DOWNLOAD_GIVEN_UP : DOWNLOAD_OVER;
  }

  g_mutex_lock(&resolver->lock);
  module->arrived = files;
  module->download_state = state;
  g_mutex_unlock(&resolver->lock);
  calor_work_queue_wake(resolver->work, &module->task);
  return CALOR_NEVER_US;
}

/* One turn of one module. */
typedef struct {
  CalorResolver *resolver;
  CalorResolverModule *module;
  GArray *requests;
  CalorModuleTables *tables; /* NULL until they are needed */
  DownloadState download_state;
} Turn;

static Turn begin_turn(CalorResolver *resolver, CalorResolverModule *module)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&resolver->lock);
  Turn turn = { resolver, module, module->pending, g_steal_pointer(&module->parked.data),
                module->download_state };

  module->pending = new_request_array();
  if (turn.tables)
    g_queue_unlink(&resolver->parked, &module->parked);
  if (turn.download_state == DOWNLOAD_ARRIVED)
    module->downloaded = module->arrived;
  if (turn.download_state > DOWNLOAD_RUNNING) {
    module->arrived = (CalorDebugFiles){ 0 };
    module->download_state = DOWNLOAD_OVER;
  }
  return turn;
}

/* Takes back the requests from `n_done` on, and the tables. */
static void end_turn(Turn *turn, guint n_done)
{
  CalorResolver *resolver = turn->resolver;
  CalorResolverModule *module = turn->module;
  guint64 size = calor_module_output_size(module->output);
  CalorModuleTables *evicted = NULL;

  g_mutex_lock(&resolver->lock);
  if (n_done < turn->requests->len)
    g_array_append_vals(module->pending, &g_array_index(turn->requests, CalorRequest, n_done),
                        turn->requests->len - n_done);
  resolver->size += size - module->size;
  module->size = size;
  module->parked.data = turn->tables;
  if (turn->tables)
    g_queue_push_tail_link(&resolver->parked, &module->parked);
  if (resolver->parked.length > MAX_LOADED_MODULES)
    evicted = g_steal_pointer(&g_queue_pop_head_link(&resolver->parked)->data);
  g_mutex_unlock(&resolver->lock);

  g_clear_pointer(&evicted, calor_module_tables_free);
  g_array_unref(turn->requests);
}

static void start_output(Turn *turn)
{
  CalorResolverModule *module = turn->module;

  g_clear_pointer(&module->output, calor_module_output_free);
  module->output = calor_module_output_new(turn->resolver->result_dir, module->key,
                                           turn->resolver->sources, module->modified_ns);
  module->flush_due_us = CALOR_NEVER_US;
}

static void conclude_download(Turn *turn)
{
  CalorResolverModule *module = turn->module;
  g_autoptr(GArray) history = g_steal_pointer(&module->history);

  if (turn->download_state == DOWNLOAD_ARRIVED) {
    g_clear_pointer(&turn->tables, calor_module_tables_free);
    g_array_prepend_vals(turn->requests, history->data, history->len);
    start_output(turn);
  } else if (turn->download_state == DOWNLOAD_GIVEN_UP) {
    g_autofree char *warning = g_strdup_printf(
        "the debuginfod server had not sent the debug file of %s by the end of the run; fetch it "
        "with \"debuginfod-find debuginfo %s\" and collect again, or unset DEBUGINFOD_URLS",
        calor_elf_file_path(module->file), module->key);
    calor_module_output_warn(module->output, warning);
  }
}

static void load_tables(Turn *turn)
{
  CalorResolver *resolver = turn->resolver;
  CalorResolverModule *module = turn->module;

  turn->tables = module->file ? calor_module_tables_load(
                     module->file, (const char *const *)resolver->search_dirs, &module->downloaded)
                              : calor_module_tables_load_kernel(module->kallsyms);
  if (turn->download_state != DOWNLOAD_NOT_TRIED)
    return;

  gboolean should_download =
      turn->tables->is_incomplete && !resolver->is_offline && calor_debug_file_can_download();
  g_mutex_lock(&resolver->lock);
  module->download_state = should_download ? DOWNLOAD_RUNNING : DOWNLOAD_OVER;
  g_mutex_unlock(&resolver->lock);
  if (should_download) {
    module->history = new_request_array();
    calor_work_queue_wake(resolver->downloads, &module->download_task);
  }
}

static void keep_first_error(CalorResolver *resolver, const GError *error)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&resolver->lock);

  if (!resolver->error)
    resolver->error = g_error_copy(error);
}

static void flush(Turn *turn)
{
  g_autoptr(GError) error = NULL;

  turn->module->flush_due_us = CALOR_NEVER_US;
  if (!calor_module_output_flush(turn->module->output, &error))
    keep_first_error(turn->resolver, error);
}

static void resolve(Turn *turn, CalorRequest request)
{
  CalorResolverModule *module = turn->module;

  if (!calor_module_output_covers(module->output, request)) {
    module->flush_due_us = MIN(module->flush_due_us, g_get_monotonic_time() + FLUSH_INTERVAL_US);
    if (!turn->tables)
      load_tables(turn);
    calor_module_output_add(module->output, turn->tables, request);
    /* A file that replaces an earlier one must first hold all that the earlier one did. */
    if (turn->download_state != DOWNLOAD_ARRIVED && g_get_monotonic_time() >= module->flush_due_us)
      flush(turn);
  }
  if (module->history)
    g_array_append_val(module->history, request);
}

static gint64 take_turn(CalorTask *task, gpointer data)
{
  CalorResolver *resolver = data;
  CalorResolverModule *module = (CalorResolverModule *)task;
  Turn turn = begin_turn(resolver, module);
  guint n_done = 0;

  if (!module->output)
    start_output(&turn);
  if (turn.download_state > DOWNLOAD_RUNNING)
    conclude_download(&turn);
  if (!module->file && !turn.tables && !calor_work_queue_is_hurried(resolver->work))
    load_tables(&turn);
  while (n_done < turn.requests->len && !calor_work_queue_should_yield(resolver->work))
    resolve(&turn, g_array_index(turn.requests, CalorRequest, n_done++));

  gboolean is_complete = n_done == turn.requests->len;
  if (is_complete && !calor_module_output_is_flushed(module->output)
      && (calor_work_queue_is_hurried(resolver->work) || module->flush_due_us == CALOR_NEVER_US
          || g_get_monotonic_time() >= module->flush_due_us))
    flush(&turn);
  end_turn(&turn, n_done);
  return is_complete ? module->flush_due_us : 0;
}

CalorResolver *calor_resolver_new(const char *result_dir, const CalorResolverOptions *options)
{
  CalorResolver *resolver = g_new0(CalorResolver, 1);

  resolver->result_dir = g_strdup(result_dir);
  resolver->search_dirs = g_strdupv((char **)options->search_dirs);
  resolver->defers = options->defers;
  resolver->is_offline = options->is_offline;
  resolver->sources =
      calor_source_finder_new(result_dir, options->source_search_dirs, options->embed_sources);
  if (options->confines_sources)
    calor_source_finder_confine(resolver->sources);
  resolver->work = calor_work_queue_new(take_turn, resolver);
  resolver->downloads = calor_work_queue_new(download, resolver);
  resolver->stop_downloads = g_cancellable_new();
  resolver->modules = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_module);
  g_mutex_init(&resolver->lock);
  return resolver;
}

void calor_resolver_free(CalorResolver *resolver)
{
  g_cancellable_cancel(resolver->stop_downloads);
  calor_work_queue_stop(resolver->work);
  calor_work_queue_free(resolver->downloads);
  calor_work_queue_free(resolver->work);
  g_hash_table_unref(resolver->modules);
  calor_source_finder_free(resolver->sources);
  g_object_unref(resolver->stop_downloads);
  g_clear_error(&resolver->error);
  g_mutex_clear(&resolver->lock);
  g_strfreev(resolver->search_dirs);
  g_free(resolver->result_dir);
  g_free(resolver);
}

static CalorResolverModule *get_module(CalorResolver *resolver, const char *key, CalorElfFile *file)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&resolver->lock);
  CalorResolverModule *module = g_hash_table_lookup(resolver->modules, key);

  if (module)
    return module;

  g_autofree char *path =
      file ? calor_root_locate(calor_elf_file_root(file), calor_elf_file_path(file)) : NULL;
  gint64 modified_ns = calor_file_modified_ns(path);
  module = g_new0(CalorResolverModule, 1);
  module->file = file ? calor_elf_file_ref(file) : NULL;
  module->key = g_strdup(key);
  module->modified_ns = modified_ns >= 0 ? modified_ns : g_get_real_time() * 1000;
  module->is_deferred = resolver->defers && modified_ns >= 0 && !calor_elf_file_root(file);
  module->pending = new_request_array();
  g_hash_table_insert(resolver->modules, module->key, module);
  return module;
}

CalorResolverModule *calor_resolver_add_file(CalorResolver *resolver, CalorElfFile *file)
{
  return get_module(resolver, calor_elf_file_key(file), file);
}

/* The kernel's addresses differ on each boot, whatever its build id. */
CalorResolverModule *calor_resolver_add_kernel(CalorResolver *resolver)
{
  g_autofree char *boot_id = NULL;

  g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot_id, NULL, NULL);

  g_autofree char *identity = g_strconcat(g_get_host_name(), boot_id, NULL);
  g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_MD5, identity, -1);
  CalorResolverModule *module = get_module(resolver, key, NULL);

  calor_work_queue_wake(resolver->work, &module->task);
  return module;
}

CalorResolverModule *calor_resolver_add_kernel_list(CalorResolver *resolver, char *kallsyms)
{
  g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_MD5, kallsyms, -1);
  CalorResolverModule *module = get_module(resolver, key, NULL);

  if (module->kallsyms)
    g_free(kallsyms);
  else
    module->kallsyms = kallsyms;
  return module;
}

const char *calor_resolver_module_key(const CalorResolverModule *module)
{
  return module->key;
}

void calor_resolver_request(CalorResolver *resolver, CalorResolverModule *module,
                            guint64 elf_address, gboolean is_return_address)
{
  CalorRequest request = { calor_frame_lookup_address(elf_address, is_return_address),
                           .has_self_time = !is_return_address };

  /* No routine can hold the last address, since its end would not be a number. */
  if (request.elf_address == G_MAXUINT64 || module->is_deferred)
    return;

  g_mutex_lock(&resolver->lock);
  gboolean is_first = g_array_append_val(module->pending, request)->len == 1;
  g_mutex_unlock(&resolver->lock);
  if (is_first)
    calor_work_queue_wake(resolver->work, &module->task);
}

void calor_resolver_fetch_script(CalorResolver *resolver, const char *root, const char *path,
                                 CalorFoundSource *found)
{
  g_autoptr(GError) error = NULL;

  if (!calor_source_finder_fetch_script(resolver->sources, root, path, found, &error))
    keep_first_error(resolver, error);
}

static void pass_on_cancellation(GCancellable *source, gpointer target)
{
  g_cancellable_cancel(target);
}

static void finish_downloads(CalorResolver *resolver, GCancellable *cancellable)
{
  gulong handler = cancellable
                       ? g_cancellable_connect(cancellable, G_CALLBACK(pass_on_cancellation),
                                               resolver->stop_downloads, NULL)
                       : 0;

  calor_work_queue_hurry(resolver->downloads);
  if (!calor_work_queue_drain(resolver->downloads, g_get_monotonic_time() + DOWNLOAD_WAIT_US)) {
    g_cancellable_cancel(resolver->stop_downloads);
    calor_work_queue_drain(resolver->downloads, CALOR_NEVER_US);
  }
  g_cancellable_disconnect(cancellable, handler);
}

gboolean calor_resolver_finish(CalorResolver *resolver, GCancellable *cancellable, GError **error)
{
  calor_work_queue_hurry(resolver->work);
  calor_work_queue_drain(resolver->work, CALOR_NEVER_US);
  finish_downloads(resolver, cancellable);
  calor_work_queue_drain(resolver->work, CALOR_NEVER_US);
  if (!resolver->error)
    return TRUE;
  g_propagate_error(error, g_error_copy(resolver->error));
  return FALSE;
}

guint64 calor_resolver_size(CalorResolver *resolver)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&resolver->lock);

  return resolver->size + calor_source_finder_size(resolver->sources);
}

guint64 calor_resolver_cpu_time_ns(CalorResolver *resolver)
{
  return calor_work_queue_cpu_time_ns(resolver->work)
         + calor_work_queue_cpu_time_ns(resolver->downloads);
}
