/* What the window has the collector do before it can show a result. Both calls wait for it, so they
 * belong in a worker. */
#pragma once

#include <gio/gio.h>

/* Imports a file into the user's cache, unless it is there already, and returns the result. */
char *calor_result_import(const char *path, GCancellable *cancellable, GError **error);

/* Whether a result or a job has deferred its symbols. It reads one manifest. */
gboolean calor_result_is_deferred(const char *path);
/* Has those resolved. If that fails, the result says what it lacks when it is opened. */
void calor_result_finalize(const char *path, GCancellable *cancellable);
