/* Tar files of plain files, with no compression, over streams. */
#pragma once

#include <gio/gio.h>

enum {
  CALOR_TAR_MAX_DEPTH = 8,
  CALOR_TAR_MAX_ENTRIES = 1000 * 1000,
};

/* Stores the file at each of `paths` under its one of `names`. A file that grows meanwhile is
 * stored with the size that it had. */
gboolean calor_tar_write(GOutputStream *tar, const GPtrArray *names, const GPtrArray *paths,
                         GCancellable *cancellable, GError **error);

/* Whether a name leads down from a folder, and not too deep. */
gboolean calor_tar_name_is_safe(const char *name);

/* `folder` is new, and the input is untrusted: it can only make plain files with safe names, no
 * larger than its own bytes. Input that is cut short fails with G_IO_ERROR_PARTIAL_INPUT. */
gboolean calor_tar_unpack(GInputStream *tar, const char *folder, GCancellable *cancellable,
                          GError **error);
