#include "result-info.h"

#include "analysis-type.h"
#include "batch-job.h"
#include "import-format.h"
#include "job-parts.h"
#include "result-archive.h"
#include "result-dir.h"
#include "result-name.h"
#include "shell-words.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

static void set_details(CalorResultInfo *info, const char *what, GDateTime *time)
{
  g_autoptr(GDateTime) local = time ? g_date_time_to_local(time) : NULL;
  /* Translators: when a result was collected, as g_date_time_format() takes it. */
  g_autofree char *when = local ? g_date_time_format(local, _("%b %-e, %H:%M")) : NULL;

  info->details = g_strjoin(" · ", what, when, NULL);
  if (time)
    info->started_us =
        g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time);
}

static GDateTime *parse_time(const char *text)
{
  g_autoptr(GTimeZone) zone = g_time_zone_new_local();

  return g_date_time_new_from_iso8601(text, zone);
}

static void count_ranks(CalorResultInfo *info)
{
  g_autoptr(GArray) ranks = calor_job_list(info->path);

  for (guint i = 0; i < ranks->len; i++) {
    int rank = g_array_index(ranks, CalorRankDir, i).rank;

    info->kind = CALOR_RESULT_JOB;
    info->n_ranks += i == 0 || rank != info->last_rank;
    info->first_rank = i == 0 ? rank : info->first_rank;
    info->last_rank = rank;
  }
}

static void describe_result(CalorResultInfo *info)
{
  g_autoptr(CalorManifest) manifest = calor_result_read_manifest(info->path, NULL);

  if (!calor_result_dir_is_result(info->path))
    count_ranks(info);
  if (!manifest)
    return;

  const CalorAnalysisType *type = calor_analysis_type_find(manifest->analysis);
  g_autoptr(GDateTime) started = parse_time(manifest->started);
  g_autofree char *command = calor_words_join((const char *const *)manifest->command);
  info->is_check = type && type->features & CALOR_CHECKS_THREADS;
  info->program = manifest->command[0] ? g_filename_display_basename(manifest->command[0])
                                       : g_strdup(manifest->is_system_wide ? _("System") : "?");
  info->command = g_utf8_make_valid(command, MIN((gssize)strlen(command), 500));

  g_autofree char *ranks = g_strdup_printf("%s ×%u", info->program, info->n_ranks);
  set_details(info, info->n_ranks > 0 ? ranks : info->program, started);
}

static void describe_archive(CalorResultInfo *info)
{
  GStatBuf status;
  g_autoptr(GDateTime) written =
      g_stat(info->path, &status) == 0 ? g_date_time_new_from_unix_utc(status.st_mtime) : NULL;

  info->kind = CALOR_RESULT_ARCHIVE;
  set_details(info, calor_is_importable(info->path) ? _("Imported") : _("Archive"), written);
}

static void describe_batch(CalorResultInfo *info)
{
  g_autofree char *record = g_strconcat(info->path, CALOR_BATCH_SUFFIX, NULL);
  g_autoptr(CalorBatchJob) job = calor_batch_job_load(record, NULL);

  info->kind = CALOR_RESULT_BATCH;
  if (!job)
    return;

  g_autoptr(GDateTime) submitted = parse_time(job->submitted);
  g_autofree char *what = g_strdup_printf(_("Job %s"), job->id);
  info->command = g_utf8_make_valid(job->system ? job->system : "", -1);
  set_details(info, what, submitted);
}

CalorResultInfo *calor_result_info_new(const char *path)
{
  CalorResultInfo *info = g_new0(CalorResultInfo, 1);

  info->path = g_strdup(path);
  info->name = calor_result_short_name(path);
  if (calor_result_is_remote(path)) {
    info->kind = CALOR_RESULT_REMOTE;
    info->details = calor_result_place(path);
  } else if (calor_result_is_batch(path)) {
    describe_batch(info);
  } else if (calor_result_needs_copy(path)) {
    describe_archive(info);
  } else {
    describe_result(info);
  }
  info->program = info->program ? info->program : g_strdup("");
  info->command = info->command ? info->command : g_strdup("");
  info->details = info->details ? info->details : g_strdup(_("Cannot be read"));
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

/* The result to which an entry of a folder belongs, or NULL. */
static char *name_of_entry(const char *path)
{
  char *job = calor_job_of_part(path);

  if (job)
    return job;
  if (g_str_has_suffix(path, CALOR_BATCH_SUFFIX))
    return g_strndup(path, strlen(path) - strlen(CALOR_BATCH_SUFFIX));
  if (calor_result_dir_is_result(path)
      || (g_str_has_suffix(path, CALOR_ARCHIVE_SUFFIX) && calor_result_needs_copy(path)))
    return g_strdup(path);
  return NULL;
}

GPtrArray *calor_result_info_list(const char *dir)
{
  GPtrArray *results = g_ptr_array_new_with_free_func((GDestroyNotify)calor_result_info_free);
  g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GDir) entries = g_dir_open(dir, 0, NULL);

  for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
    g_autofree char *path = g_build_filename(dir, entry, NULL);
    g_autofree char *name = name_of_entry(path);

    if (name && g_hash_table_add(listed, g_strdup(name)))
      g_ptr_array_add(results, calor_result_info_new(name));
  }
  g_ptr_array_sort(results, compare_ages);
  return results;
}
