#include "result-import.h"

#include "environment.h"
#include "install-paths.h"
#include "late-symbols.h"
#include "result-cache.h"
#include "result-dir.h"
#include "result-name.h"
#include "sandbox.h"
#include "scratch.h"

#include <glib/gstdio.h>

#define ERROR_PREFIX "calor: "

/* Under -quiet, all that it says is its error. */
static gboolean run_collector(const char *const *arguments, GCancellable *cancellable,
                              GError **error)
{
  g_autofree char *collector = calor_install_path(CALOR_PATH_COLLECTOR);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autoptr(GBytes) said = NULL;

  g_strv_builder_add_many(builder, collector, "-quiet", NULL);
  g_strv_builder_addv(builder, (const char **)arguments);
  g_subprocess_launcher_set_environ(launcher, calor_environment_of_user());

  g_auto(GStrv) words = g_strv_builder_end(builder);
  g_auto(GStrv) command = calor_command_on_host((const char *const *)words);
  g_autoptr(GSubprocess) child =
      g_subprocess_launcher_spawnv(launcher, (const char *const *)command, error);
  if (!child)
    return FALSE;
  if (!g_subprocess_communicate(child, NULL, cancellable, NULL, &said, error)) {
    g_subprocess_force_exit(child);
    g_subprocess_wait(child, NULL, NULL);
    return FALSE;
  }
  if (g_subprocess_get_successful(child) || g_bytes_get_size(said) == 0)
    return g_spawn_check_wait_status(g_subprocess_get_status(child), error);

  g_autofree char *text =
      g_strchomp(g_strndup(g_bytes_get_data(said, NULL), g_bytes_get_size(said)));
  g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                      text + (g_str_has_prefix(text, ERROR_PREFIX) ? strlen(ERROR_PREFIX) : 0));
  return FALSE;
}

static gboolean import_into(const char *path, const char *result_dir, GCancellable *cancellable,
                            GError **error)
{
  g_autofree char *cache = g_path_get_dirname(result_dir);
  g_autofree char *draft = calor_scratch_dir(cache, error);
  gboolean is_imported =
      draft
      && run_collector((const char *[]){ "-import", path, "-r", draft, NULL }, cancellable, error);

  /* Another window may have imported it meanwhile. */
  if (draft && !(is_imported && g_rename(draft, result_dir) == 0))
    calor_result_dir_discard(draft);
  return is_imported;
}

char *calor_result_import(const char *path, GCancellable *cancellable, GError **error)
{
  GStatBuf status = { 0 };

  (void)g_stat(path, &status);
  g_autofree char *key = g_strdup_printf("import " CALOR_VERSION " %ld %ld.%ld %s", status.st_size,
                                         status.st_ctim.tv_sec, status.st_ctim.tv_nsec, path);
  g_autofree char *folder = calor_result_cache_path(key);
  g_autofree char *name = g_path_get_basename(path);
  g_autofree char *result_dir = g_build_filename(folder, name, NULL);

  if (calor_result_dir_is_result(result_dir) || import_into(path, result_dir, cancellable, error))
    return g_steal_pointer(&result_dir);
  return NULL;
}

gboolean calor_result_is_deferred(const char *path)
{
  g_autoptr(CalorManifest) manifest = calor_result_read_manifest(path, NULL);

  return manifest && manifest->defers_symbols;
}

void calor_result_finalize(const char *path, GCancellable *cancellable)
{
  g_autoptr(CalorJob) job = calor_result_is_deferred(path) ? calor_job_find(path, NULL) : NULL;

  for (guint i = 0; job && i < job->members->len; i++) {
    if (calor_result_needs_finalizing(calor_job_member(job, i))) {
      run_collector((const char *[]){ "-finalize", "-r", path, NULL }, cancellable, NULL);
      return;
    }
  }
}
