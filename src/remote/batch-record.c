/* The file by which a job is found again. */
#include "batch-job.h"

#define GROUP "Batch Job"
#define TEXT_OF(job, i) G_STRUCT_MEMBER(char *, job, texts[i].field)

static const struct {
  const char *key;
  gsize field;
  gboolean is_optional;
} texts[] = {
  { "System", G_STRUCT_OFFSET(CalorBatchJob, system), TRUE },
  { "Id", G_STRUCT_OFFSET(CalorBatchJob, id) },
  { "Submitted", G_STRUCT_OFFSET(CalorBatchJob, submitted) },
  { "Result", G_STRUCT_OFFSET(CalorBatchJob, result_path) },
  { "Output", G_STRUCT_OFFSET(CalorBatchJob, output_path) },
  { "Detail", G_STRUCT_OFFSET(CalorBatchJob, detail) },
};

static const char *const state_names[] = {
  [CALOR_BATCH_PENDING] = "pending",     [CALOR_BATCH_RUNNING] = "running",
  [CALOR_BATCH_COMPLETED] = "completed", [CALOR_BATCH_FAILED] = "failed",
  [CALOR_BATCH_CANCELLED] = "cancelled", [CALOR_BATCH_TIMED_OUT] = "timed-out",
  [CALOR_BATCH_ENDED] = "ended",
};

void calor_batch_job_free(CalorBatchJob *job)
{
  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
    g_free(TEXT_OF(job, i));
  g_free(job);
}

/* A key file holds UTF-8, and a path need not be that. */
gboolean calor_batch_job_save(const CalorBatchJob *job, const char *path, GError **error)
{
  g_autoptr(GKeyFile) file = g_key_file_new();

  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
    if (!TEXT_OF(job, i))
      continue;
    g_autofree char *text = g_uri_escape_string(TEXT_OF(job, i), "/:@[]+, ", TRUE);
    g_key_file_set_string(file, GROUP, texts[i].key, text);
  }
  g_key_file_set_string(file, GROUP, "State", state_names[job->state]);
  return g_key_file_save_to_file(file, path, error);
}

CalorBatchJob *calor_batch_job_load(const char *path, GError **error)
{
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_autoptr(CalorBatchJob) job = g_new0(CalorBatchJob, 1);
  gboolean is_whole = TRUE;

  if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, error)) {
    g_prefix_error(error, "cannot read %s: ", path);
    return NULL;
  }
  for (gsize i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autofree char *text = g_key_file_get_string(file, GROUP, texts[i].key, NULL);
    TEXT_OF(job, i) = g_uri_unescape_string(text, NULL);
    is_whole &= TEXT_OF(job, i) || (texts[i].is_optional && !text);
  }

  g_autofree char *state = g_key_file_get_string(file, GROUP, "State", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(state_names); i++) {
    if (g_strcmp0(state, state_names[i]) == 0)
      job->state = i;
  }
  if (is_whole && calor_batch_id_is_valid(job->id) && g_path_is_absolute(job->result_path)
      && g_path_is_absolute(job->output_path))
    return g_steal_pointer(&job);
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
              "%s is no whole record of a batch job; remove it, and open the result by its path",
              path);
  return NULL;
}
