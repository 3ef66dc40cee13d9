#include "run-history.h"

#include "result-name.h"

#include <glib/gstdio.h>

static char *record_path(const char *identity)
{
  g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);

  return g_build_filename(g_get_user_state_dir(), "calor", "runs", name, NULL);
}

static char *path_of_result(const CalorManifest *manifest)
{
  g_autofree char *arguments = g_strjoinv("\n", manifest->calor_arguments);
  g_autofree char *identity =
      g_strjoin("\n", manifest->started, manifest->host.name, arguments, NULL);

  return record_path(identity);
}

static char *path_of_job(const CalorBatchJob *job)
{
  g_autofree char *identity = g_strjoin("\n", job->id, job->submitted, job->result_path,
                                        job->output_path, job->system, NULL);

  return record_path(identity);
}

/* A record that cannot be written costs no more than a review before the next run. */
static void write_record(const char *path, const CalorRunConfig *config)
{
  g_autofree char *dir = g_path_get_dirname(path);
  g_autoptr(GKeyFile) file = g_key_file_new();

  calor_run_config_write(config, file);
  g_mkdir_with_parents(dir, 0700);
  g_key_file_save_to_file(file, path, NULL);
}

static CalorRunConfig *read_record(const char *path)
{
  g_autoptr(GKeyFile) file = g_key_file_new();

  if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL))
    return NULL;
  return calor_run_config_read(file, NULL);
}

void calor_run_history_add(const char *result_dir, const CalorRunConfig *config)
{
  g_autoptr(CalorManifest) manifest = calor_result_read_manifest(result_dir, NULL);
  g_autofree char *path = manifest ? path_of_result(manifest) : NULL;

  if (path)
    write_record(path, config);
}

CalorRunConfig *calor_run_history_find(const CalorManifest *manifest)
{
  g_autofree char *path = path_of_result(manifest);

  return read_record(path);
}

void calor_run_history_add_job(const CalorBatchJob *job, const CalorRunConfig *config)
{
  g_autofree char *path = path_of_job(job);

  write_record(path, config);
}

CalorRunConfig *calor_run_history_find_job(const CalorBatchJob *job)
{
  g_autofree char *path = path_of_job(job);

  return read_record(path);
}

void calor_run_history_remove_job(const CalorBatchJob *job)
{
  g_autofree char *path = path_of_job(job);

  (void)g_unlink(path);
}
