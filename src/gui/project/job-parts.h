/* The entries of a folder that make up a result. A job has one for each node or rank, and none
 * under its own name. Paths are absolute. */
#pragma once

#include <gio/gio.h>

/* The job of which this is a node's directory, or a rank's in the layout NAME.N; else NULL. */
char *calor_job_of_part(const char *path);
/* Whether the name stands for some of a job's ranks only. */
gboolean calor_job_is_partial(const char *path);

/* These take a plain result, an archive or a whole job, and are for a worker. A rename that fails
 * is undone. */
gboolean calor_result_rename(const char *path, const char *new_path, GError **error);
gboolean calor_result_trash(const char *path, GError **error);
