/* What the window calls a result: the absolute path of a result, a job, an archive or a file
 * to import, or ssh:HOST:PATH. A batch job goes by the name that its result will have. */
#pragma once

#include "manifest.h"

/* After a result's name, it names the record of the batch job that is making it. */
#define CALOR_BATCH_SUFFIX ".calor-batch"

gboolean calor_result_is_remote(const char *name);
/* An archive, a file to import or a remote result, which is read from a copy. */
gboolean calor_result_needs_copy(const char *name);
gboolean calor_result_is_batch(const char *name);
/* A host is not asked. */
gboolean calor_result_exists(const char *name);

/* For people: its last part, and where that is. */
char *calor_result_short_name(const char *name);
char *calor_result_place(const char *name);

/* The path that the analysis reads. It may fetch, unpack, import or finalize, so call it in a
 * worker. */
char *calor_result_localize(const char *name, GCancellable *cancellable, GError **error);

/* Of a job, that of its lowest rank, without reading the others. */
CalorManifest *calor_result_read_manifest(const char *path, GError **error);
