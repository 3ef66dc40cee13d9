/* Files and folders that are filled under a passing name, and then renamed or discarded. The name
 * tells which process made one, so that the next one removes what a killed process has left. */
#pragma once

#include <gio/gio.h>

/* A hidden path in `parent` at which there is nothing. */
char *calor_scratch_path(const char *parent);

/* Makes such a folder, and its parent. */
char *calor_scratch_dir(const char *parent, GError **error);

gboolean calor_scratch_is_name(const char *name);

/* Replaces whatever is at `path`, a link too, in one step. `parent` is on the same file system. */
gboolean calor_scratch_replace(const char *parent, const char *path, const char *bytes, gssize size,
                               GError **error);

/* For a family of names that others use too, and whose members may outlive their maker: one that
 * `is_in_use` stays. */
char *calor_scratch_path_full(const char *parent, const char *prefix,
                              gboolean (*is_in_use)(const char *path));
