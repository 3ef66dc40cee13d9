/* One file in place of a result's symbol files and source copies. A job would otherwise leave tens
 * of small files for each rank on a shared file system. */
#pragma once

#include <gio/gio.h>

/* For a result that nothing is written to any more. It adds to an earlier pack. On failure the
 * files stay as they were. */
gboolean calor_code_pack_make(const char *result_dir, GError **error);

/* `path` is one that calor_keyed_path() gave for `result_dir`. Reads it from the pack, or else as a
 * file of its own; but first as late-symbols.h says. */
GBytes *calor_code_pack_read(const char *result_dir, const char *path, gsize max_size,
                             GError **error);
