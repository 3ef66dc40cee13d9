#include "result-info.h"

#include "manifest.h"
#include "result-dir.h"
#include "shell-words.h"

#include <glib/gi18n.h>

static void describe(CalorResultInfo *info, const CalorManifest *manifest)
{
  g_autoptr(GTimeZone) zone = g_time_zone_new_local();
  g_autoptr(GDateTime) started = g_date_time_new_from_iso8601(manifest->started, zone);
  g_autoptr(GDateTime) local = started ? g_date_time_to_local(started) : NULL;
  /* Translators: when a result was collected, as g_date_time_format() takes it. */
  g_autofree char *when = local ? g_date_time_format(local, _("%b %-e, %H:%M")) : NULL;
  g_autofree char *command = calor_words_join((const char *const *)manifest->command);

  info->program = g_filename_display_basename(manifest->command[0] ? manifest->command[0] : "?");
  info->command = g_utf8_make_valid(command, MIN((gssize)strlen(command), 500));
  info->details = g_strjoin(" · ", info->program, when, NULL);
  if (started)
    info->started_us =
        g_date_time_to_unix(started) * G_USEC_PER_SEC + g_date_time_get_microsecond(started);
}

CalorResultInfo *calor_result_info_new(const char *path)
{
  CalorResultInfo *info = g_new0(CalorResultInfo, 1);
  g_autoptr(CalorManifest) manifest = calor_manifest_read(path, NULL);

  info->path = g_strdup(path);
  info->name = g_filename_display_basename(path);
  if (manifest) {
    describe(info, manifest);
  } else {
    info->program = g_strdup("");
    info->command = g_strdup("");
    info->details = g_strdup(_("Cannot be read"));
  }
  return info;
}

void calor_result_info_free(CalorResultInfo *info)
{
  g_free(info->path);
  g_free(info->name);
  g_free(info->program);
  g_free(info->details);
  g_free(info->command);
  g_free(info);
}

static int compare_ages(gconstpointer a, gconstpointer b)
{
  const CalorResultInfo *first = *(CalorResultInfo *const *)a;
  const CalorResultInfo *second = *(CalorResultInfo *const *)b;

  if (first->started_us != second->started_us)
    return first->started_us < second->started_us ? -1 : 1;
  return strcmp(first->name, second->name);
}

GPtrArray *calor_result_info_list(const char *dir)
{
  GPtrArray *results = g_ptr_array_new_with_free_func((GDestroyNotify)calor_result_info_free);
  g_autoptr(GDir) entries = g_dir_open(dir, 0, NULL);

  for (const char *name; entries && (name = g_dir_read_name(entries));) {
    g_autofree char *path = g_build_filename(dir, name, NULL);

    if (calor_result_dir_is_result(path))
      g_ptr_array_add(results, calor_result_info_new(path));
  }
  g_ptr_array_sort(results, compare_ages);
  return results;
}
