#include "importer-private.h"

#include "import-format.h"
#include "result-dir.h"
#include "source-finder.h"

#include <unistd.h>

enum {
  EVENTS_PER_CHUNK = 1 << 16
};

void calor_import_warn(CalorImport *import, const char *format, ...)
{
  const CalorImportOptions *options = import->options;
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  calor_stream_writer_log(import->writer, import->start_ns, CALOR_LOG_WARNING, text);
  if (options->status)
    options->status(CALOR_LOG_WARNING, text, options->status_data);
}

gboolean calor_import_advance(CalorImport *import, GError **error)
{
  return ++import->n_events % EVENTS_PER_CHUNK != 0
         || calor_recorder_flush(import->recorder, import->end_ns, error);
}

static gboolean is_standard_input(const CalorImportOptions *options)
{
  return g_str_equal(options->path, "-");
}

static const char *name_of(const CalorImportOptions *options)
{
  return is_standard_input(options) ? "standard input" : options->path;
}

static const char *open_path_of(const CalorImportOptions *options)
{
  return is_standard_input(options) ? "/dev/stdin" : options->path;
}

static gboolean start(CalorImport *import, const char *result_dir, GError **error)
{
  const CalorImportOptions *options = import->options;
  const CalorResolverOptions resolver_options = { options->search_dirs, options->source_search_dirs,
                                                  options->embed_sources };
  CalorManifest *manifest = import->manifest = calor_manifest_new();

  manifest->calor_version = g_strdup(CALOR_VERSION);
  manifest->analysis = g_strdup("hotspots");
  manifest->calor_arguments = g_strdupv((char **)options->calor_arguments);
  manifest->imported_from = g_strdup(name_of(options));
  manifest->omits_sources = !options->embed_sources;
  manifest->folder_id = calor_result_dir_identify(result_dir);
  import->modified_ns = calor_file_modified_ns(open_path_of(options));
  import->start_ns = import->end_ns = calor_monotonic_ns();
  import->writer = calor_stream_writer_new(result_dir, 0, import->start_ns, error);
  if (!import->writer)
    return FALSE;
  import->resolver = calor_resolver_new(result_dir, &resolver_options);
  import->modules = calor_module_cache_new(import->resolver, options->search_dirs);
  import->recorder = calor_recorder_new(&(CalorRecorderOptions){
      .writer = import->writer,
      .modules = import->modules,
      .with_stacks = TRUE,
      .status = options->status,
      .status_data = options->status_data,
      .start_ns = import->start_ns,
      .is_replay = TRUE,
  });
  return TRUE;
}

/* Only now is there a manifest: half an import would pass for a short recording. */
static gboolean finish(CalorImport *import, const char *result_dir, GError **error)
{
  calor_recorder_end_all(import->recorder, import->end_ns);
  import->manifest->complete = TRUE;
  return calor_stream_writer_finish(import->writer, import->end_ns, CALOR_END_EXITED, 0, error)
         && calor_resolver_finish(import->resolver, NULL, error)
         && calor_manifest_write(import->manifest, result_dir, error);
}

static gboolean convert(const CalorImportOptions *options, GInputStream *input,
                        CalorImportFormat format, const char *result_dir, GError **error)
{
  CalorImport import = { options, input };
  gboolean is_done = start(&import, result_dir, error)
                     && (format == CALOR_IMPORT_PERF ? calor_import_perf_data(&import, error)
                                                     : calor_import_folded(&import, error))
                     && finish(&import, result_dir, error);

  g_clear_pointer(&import.recorder, calor_recorder_free);
  g_clear_pointer(&import.resolver, calor_resolver_free);
  g_clear_pointer(&import.modules, calor_module_cache_free);
  g_clear_pointer(&import.writer, calor_stream_writer_free);
  calor_manifest_free(import.manifest);
  return is_done;
}

static CalorImportFormat peek_format(GBufferedInputStream *input, GError **error)
{
  gssize n_read = 1;
  gsize size = 0;

  while (n_read > 0 && g_buffered_input_stream_get_available(input) < CALOR_IMPORT_HEAD_SIZE)
    n_read = g_buffered_input_stream_fill(input, -1, NULL, error);

  const char *head = g_buffered_input_stream_peek_buffer(input, &size);
  return n_read < 0 ? CALOR_IMPORT_NONE : calor_import_format_of(head, size, error);
}

static char *import_stream(const CalorImportOptions *options, GInputStream *base, GError **error)
{
  g_autoptr(GInputStream) input = g_buffered_input_stream_new_sized(base, CALOR_IMPORT_HEAD_SIZE);
  CalorImportFormat format = peek_format(G_BUFFERED_INPUT_STREAM(input), error);

  if (format == CALOR_IMPORT_NONE)
    return NULL;
  if (format == CALOR_IMPORT_PERF && options->count_ns > 0) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                "it is a recording of perf, which says what it counts; leave out -count-unit");
    return NULL;
  }

  g_autoptr(GPtrArray) new_parents = calor_result_dir_missing_parents(options->result_pattern);
  g_autofree char *result_dir =
      calor_result_dir_create(options->result_pattern, calor_analysis_type_find("hotspots"), error);
  if (result_dir && convert(options, input, format, result_dir, error))
    return g_steal_pointer(&result_dir);
  if (result_dir)
    calor_result_dir_discard(result_dir);
  for (guint i = 0; i < new_parents->len; i++)
    rmdir(new_parents->pdata[i]);
  return NULL;
}

char *calor_import_stream(const CalorImportOptions *options, GInputStream *input, GError **error)
{
  char *result_dir = import_stream(options, input, error);

  if (!result_dir)
    g_prefix_error(error, "cannot import %s: ", name_of(options));
  return result_dir;
}

char *calor_import(const CalorImportOptions *options, GError **error)
{
  /* The folder of perf record --threads is refused by what its first part says. */
  g_autofree char *first_part = g_build_filename(options->path, "data", NULL);
  g_autoptr(GFile) file = g_vfs_get_file_for_path(
      g_vfs_get_local(),
      g_file_test(first_part, G_FILE_TEST_IS_REGULAR) ? first_part : open_path_of(options));
  g_autoptr(GError) failure = NULL;
  g_autoptr(GFileInputStream) input = g_file_read(file, NULL, &failure);

  if (input)
    return calor_import_stream(options, G_INPUT_STREAM(input), error);
  g_set_error(error, failure->domain, failure->code,
              "%s; name a readable file of perf record, or of folded stacks", failure->message);
  return NULL;
}
