/* Makes the directory of one rank. Ranks share nothing but a file system, and take no lock. */
#pragma once

#include "analysis-type.h"

typedef enum {
  CALOR_LAYOUT_NODE,   /* NAME.HOST/rank.N */
  CALOR_LAYOUT_RANK,   /* NAME.N */
  CALOR_LAYOUT_SINGLE, /* NAME, as if there were no job */
} CalorLayout;

typedef struct {
  CalorLayout layout;
  int rank, world_size;
  const char *job_id, *host;
} CalorJobSeat;

/* The name that a pattern gives a job; the same for all its ranks, whenever each asks. A number is
 * reserved by a hidden link beside it, which names the job. */
char *calor_job_dir_name(const char *pattern, const CalorAnalysisType *type,
                         const CalorJobSeat *seat);
/* As calor_result_dir_create(). */
char *calor_job_dir_create(const char *name, const CalorJobSeat *seat, GError **error);

/* Whether no lower rank of the job has a directory, so that this one speaks for it. */
gboolean calor_job_dir_is_first(const char *name, const CalorJobSeat *seat);
/* Waits until the job's ranks have all completed their results, or for that long. */
void calor_job_dir_await(const char *name, const CalorJobSeat *seat, double timeout_s);
