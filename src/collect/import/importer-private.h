/* What the importer gives to the reader of each format. */
#pragma once

#include "importer.h"
#include "manifest.h"
#include "recorder/recording.h"

typedef struct {
  const CalorImportOptions *options;
  GInputStream *input;
  gint64 modified_ns; /* of the file, or -1 */
  CalorManifest *manifest;
  CalorStreamWriter *writer;
  CalorResolver *resolver;
  CalorModuleCache *modules;
  CalorRecorder *recorder;
  guint64 start_ns, end_ns; /* in the stream; the reader moves the end on */
  guint64 n_events;
} CalorImport;

/* Unlike the recorder's log, this is never full. */
void calor_import_warn(CalorImport *import, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Call it after each sample or line. Now and then it writes, which voids the ids of stacks. */
gboolean calor_import_advance(CalorImport *import, GError **error);

/* Their errors are clauses about "it". */
gboolean calor_import_perf_data(CalorImport *import, GError **error);
gboolean calor_import_folded(CalorImport *import, GError **error);
