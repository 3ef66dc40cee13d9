/* The content of a file that someone else may truncate or rewrite while we hold it. No descriptor
 * is kept. Small files are copied. The rest are mapped, and read as zeros where they were cut. */
#pragma once

#include <gio/gio.h>

/* Refuses anything but a regular file, without blocking. Messages call the file `path`. */
GBytes *calor_file_bytes_load(const char *open_path, const char *path, GError **error);
/* Whether the file under mapped bytes was seen to change since it was loaded. */
gboolean calor_file_bytes_have_changed(GBytes *bytes);
