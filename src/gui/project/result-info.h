/* What lists show of a result, without loading it. It owns every field. */
#pragma once

#include <glib.h>

typedef struct {
  char *path;
  char *name;
  char *program; /* its base name; empty when the manifest cannot be read */
  char *details; /* one line: when it ran, and what */
  char *command;
  gint64 started_us;
} CalorResultInfo;

CalorResultInfo *calor_result_info_new(const char *path);
void calor_result_info_free(CalorResultInfo *info);

/* The results in a folder, oldest first. */
GPtrArray *calor_result_info_list(const char *dir);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorResultInfo, calor_result_info_free)
