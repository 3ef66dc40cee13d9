/* The result directories that a name stands for: one plain result, or the ranks of a parallel job.
 * The ranks of NAME are in NAME.HOST/rank.N, or in NAME.N. */
#pragma once

#include "manifest.h"

#define CALOR_RANK_DIR_PREFIX "rank."

typedef struct {
  char *path;
  CalorManifest *manifest;
} CalorJobMember;

typedef struct {
  GArray *members;     /* CalorJobMember, by rank; at least one */
  GPtrArray *warnings; /* on what lies under the name and is left out */
  gboolean is_whole;   /* the name is a job's, and not a node's, a rank's or a plain result's */
} CalorJob;

/* Takes a result's or a node's directory, NAME for the newest job of that name, NAME.N for its
 * rank N, or an archive. */
CalorJob *calor_job_find(const char *path, GError **error);
void calor_job_free(CalorJob *job);

/* Before ranks are written or copied: they were found by name, and a link may have any name. */
gboolean calor_job_check_no_links(const CalorJob *job, GError **error);

/* Whether there is anything to find, without reading it. */
gboolean calor_job_exists(const char *path);

/* NAME.N, or the rank's directory where something else has that name. */
char *calor_job_rank_path(const char *name, int rank);

typedef struct {
  char *path;
  int rank;
} CalorRankDir;

/* CalorRankDir by rank, for all jobs of that name. */
GArray *calor_job_list(const char *name);

static inline const CalorJobMember *calor_job_member(const CalorJob *job, guint index)
{
  return &g_array_index(job->members, CalorJobMember, index);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorJob, calor_job_free)
