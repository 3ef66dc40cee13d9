#include "run-history.h"

static char *record_path(const CalorManifest *manifest)
{
  g_autofree char *arguments = g_strjoinv("\n", manifest->calor_arguments);
  g_autofree char *identity =
      g_strjoin("\n", manifest->started, manifest->host.name, arguments, NULL);
  g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);

  return g_build_filename(g_get_user_state_dir(), "calor", "runs", name, NULL);
}

/* A record that cannot be written costs no more than a review before the next run. */
void calor_run_history_add(const char *result_dir, const CalorRunConfig *config)
{
  g_autoptr(CalorManifest) manifest = calor_manifest_read(result_dir, NULL);

  if (!manifest)
    return;

  g_autofree char *path = record_path(manifest);
  g_autofree char *dir = g_path_get_dirname(path);
  g_autoptr(GKeyFile) file = g_key_file_new();
  calor_run_config_write(config, file);
  g_mkdir_with_parents(dir, 0700);
  g_key_file_save_to_file(file, path, NULL);
}

CalorRunConfig *calor_run_history_find(const CalorManifest *manifest)
{
  g_autofree char *path = record_path(manifest);
  g_autoptr(GKeyFile) file = g_key_file_new();

  if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL))
    return NULL;
  return calor_run_config_read(file, NULL);
}
