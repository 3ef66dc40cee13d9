/* One file that holds a result, or all the ranks of a job: a tar file with no compression, since
 * what is in it is compressed already. */
#pragma once

#include "job.h"

#define CALOR_ARCHIVE_SUFFIX ".calor"

/* It overwrites nothing, and leaves nothing behind when it fails. */
gboolean calor_archive_write(const CalorJob *job, const char *path, GCancellable *cancellable,
                             GError **error);

/* By its contents, whatever its name. */
gboolean calor_archive_is_archive(const char *path);

/* Unpacks it into the user's cache, unless it is there already, and returns the name to open. */
char *calor_archive_unpack(const char *path, GError **error);
