/* What lists show of a result, without loading it. It owns every field. */
#pragma once

#include <glib.h>

typedef enum {
  CALOR_RESULT_PLAIN,
  CALOR_RESULT_JOB,
  CALOR_RESULT_ARCHIVE,
  CALOR_RESULT_REMOTE,
  CALOR_RESULT_BATCH,
} CalorResultKind;

typedef struct {
  CalorResultKind kind;
  char *path; /* as in result-name.h */
  char *name;
  char *program; /* its base name; empty when the manifest cannot be read */
  char *details; /* one line: when it ran, and what */
  char *command;
  gint64 started_us;
  gboolean is_check; /* for threading errors */
  guint n_ranks;     /* these three are a job's */
  int first_rank, last_rank;
} CalorResultInfo;

CalorResultInfo *calor_result_info_new(const char *path);
void calor_result_info_free(CalorResultInfo *info);

/* What a folder holds, oldest first, with one entry for all the directories of a job. */
GPtrArray *calor_result_info_list(const char *dir);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorResultInfo, calor_result_info_free)
