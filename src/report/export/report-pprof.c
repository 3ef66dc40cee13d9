/* pprof's profile.proto, compressed: a sample for each thread, stack and line, with a value for
 * each metric. A message's fields may come in any order, so each is written when it is first used.
 */
#include "export-text.h"
#include "intern-table.h"
#include "protobuf.h"
#include "report-types.h"
#include "selection.h"

enum {
  PROFILE_SAMPLE_TYPE = 1,
  PROFILE_SAMPLE = 2,
  PROFILE_MAPPING = 3,
  PROFILE_LOCATION = 4,
  PROFILE_FUNCTION = 5,
  PROFILE_STRING = 6,
  PROFILE_DURATION = 10,
  PROFILE_COMMENT = 13,
  PROFILE_DEFAULT_SAMPLE_TYPE = 14,
  TYPE_NAME = 1,
  TYPE_UNIT = 2,
  SAMPLE_LOCATIONS = 1,
  SAMPLE_VALUES = 2,
  SAMPLE_LABEL = 3,
  LABEL_KEY = 1,
  LABEL_TEXT = 2,
  FIELD_ID = 1, /* of a mapping, a location or a function */
  MAPPING_FILE = 5,
  MAPPING_HAS_FUNCTIONS = 7, /* and file names, line numbers and inline frames */
  MAPPING_HAS_INLINE_FRAMES = 10,
  LOCATION_MAPPING = 2,
  LOCATION_LINE = 4,
  LINE_FUNCTION = 1,
  LINE_NUMBER = 2,
  FUNCTION_NAME = 2,
  FUNCTION_SYSTEM_NAME = 3,
  FUNCTION_FILE = 4,
};

enum {
  CHUNK_BYTES = 1 << 16
};

typedef struct {
  CalorProfile *profile;
  FILE *stream;
  GConverter *compressor;
  GString *pending; /* whole fields of the profile */
  GArray *metrics;
  GHashTable *strings;
  CalorInternTable mappings, functions, locations;
  CalorInternTable chains; /* of a function and those inlined into it, with their lines */
} Export;

static void flush(Export *export, GConverterFlags flags)
{
  GConverterResult outcome = G_CONVERTER_CONVERTED;
  char packed[CHUNK_BYTES];

  for (gsize done = 0, n_read = 0, n_written = 0;
       outcome == G_CONVERTER_CONVERTED && (flags || done < export->pending->len); done += n_read) {
    outcome = g_converter_convert(export->compressor, export->pending->str + done,
                                  export->pending->len - done, packed, sizeof packed, flags,
                                  &n_read, &n_written, NULL);
    if (outcome == G_CONVERTER_ERROR)
      g_error("out of memory");
    fwrite(packed, 1, n_written, export->stream);
  }
  g_string_truncate(export->pending, 0);
}

static guint64 use_string(Export *export, const char *text)
{
  gpointer index = GUINT_TO_POINTER(g_hash_table_size(export->strings));

  if (!g_hash_table_lookup_extended(export->strings, text, NULL, &index)) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) part = g_string_new(valid);
    index = GUINT_TO_POINTER(g_hash_table_size(export->strings));
    g_hash_table_insert(export->strings, g_strdup(text), index);
    calor_proto_move_part(export->pending, PROFILE_STRING, part);
  }
  return GPOINTER_TO_UINT(index);
}

/* Returns the start of its message if the key is new, and else NULL. */
static GString *intern(CalorInternTable *table, guint64 key, guint32 *id)
{
  guint32 n_keys = table->n_keys;

  *id = calor_intern(table, key, 0);
  if (*id <= n_keys)
    return NULL;
  GString *message = g_string_new(NULL);
  calor_proto_add_number(message, FIELD_ID, *id);
  return message;
}

static guint32 use_mapping(Export *export, guint32 module)
{
  guint32 id;
  g_autoptr(GString) message = intern(&export->mappings, module, &id);

  if (message) {
    calor_proto_add_number(message, MAPPING_FILE,
                           use_string(export, calor_profile_module_name(export->profile, module)));
    for (guint field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINE_FRAMES; field++)
      calor_proto_add_number(message, field, TRUE);
    calor_proto_move_part(export->pending, PROFILE_MAPPING, message);
  }
  return id;
}

/* A line has its file from its function, so a function with lines in two files is there twice. */
static guint32 use_function(Export *export, CalorPlace place)
{
  const CalorFunction *function = calor_profile_function(export->profile, place.function);
  guint32 file = place.line ? calor_profile_line_file(export->profile, place.line) : 0, id;
  g_autoptr(GString) message =
      intern(&export->functions, calor_pack_ids(place.function, file ?: function->file), &id);

  if (!message)
    return id;
  calor_proto_add_number(message, FUNCTION_NAME, use_string(export, function->name));
  /* Where the two are equal, pprof takes the name for a raw one and cuts parts out of it. */
  if (function->full_name && !g_str_equal(function->full_name, function->name))
    calor_proto_add_number(message, FUNCTION_SYSTEM_NAME, use_string(export, function->full_name));
  if (file || function->file)
    calor_proto_add_number(
        message, FUNCTION_FILE,
        use_string(export, calor_profile_file_path(export->profile, file ?: function->file)));
  calor_proto_move_part(export->pending, PROFILE_FUNCTION, message);
  return id;
}

/* The last of the places is the function that the others were inlined into. */
static guint32 use_location(Export *export, const CalorPlace *places, guint n_places)
{
  guint32 chain = 0, id;

  for (guint i = 0; i < n_places; i++)
    chain =
        calor_intern(&export->chains, chain, calor_pack_ids(places[i].function, places[i].line));
  g_autoptr(GString) message = intern(&export->locations, chain, &id);
  if (!message)
    return id;

  g_autoptr(GString) line = g_string_new(NULL);
  guint32 module = calor_profile_function(export->profile, places[n_places - 1].function)->module;
  if (module)
    calor_proto_add_number(message, LOCATION_MAPPING, use_mapping(export, module));
  for (guint i = 0; i < n_places; i++) {
    calor_proto_add_number(line, LINE_FUNCTION, use_function(export, places[i]));
    if (places[i].line && calor_profile_line_file(export->profile, places[i].line))
      calor_proto_add_number(line, LINE_NUMBER,
                             calor_profile_line_number(export->profile, places[i].line, 0));
    calor_proto_move_part(message, LOCATION_LINE, line);
  }
  calor_proto_move_part(export->pending, PROFILE_LOCATION, message);
  return id;
}

/* A query by line charges these to the caller, and so would lose the function that was called. */
static CalorMetricFamily families_of_calls(const CalorFilter *filter)
{
  return filter->call_stack_mode == CALOR_STACKS_USER_PLUS_ONE
             ? CALOR_METRICS_ALL_MPI | CALOR_METRICS_IO | CALOR_METRICS_WAITS
             : 0;
}

static gboolean is_of_library_calls(const CalorFilter *filter, CalorMetric metric)
{
  return calor_metric_info(metric)->family & families_of_calls(filter)
         && metric != CALOR_METRIC_BLAME_TIME;
}

static void add_sample(Export *export, const CalorFilter *filter, const CalorRow *stack,
                       const char *thread, gboolean of_library_calls)
{
  g_autoptr(GString) message = g_string_new(NULL);
  g_autoptr(GString) part = g_string_new(NULL);
  gboolean has_value = FALSE;

  for (guint i = 0; i < export->metrics->len; i++) {
    CalorMetric metric = g_array_index(export->metrics, CalorMetric, i);
    double value = calor_row_value(stack, 0, metric, CALOR_SCOPE_SELF)
                   * (calor_metric_info(metric)->unit == CALOR_UNIT_SECONDS ? 1e9 : 1);
    gint64 whole = isfinite(value) && is_of_library_calls(filter, metric) == of_library_calls
                       ? llround(value)
                       : 0;
    calor_proto_append_varint(part, (guint64)whole);
    has_value |= whole != 0;
  }
  if (!has_value)
    return;
  calor_proto_move_part(message, SAMPLE_VALUES, part);

  g_autoptr(GArray) frames = calor_stack_frames(stack);
  const CalorPlace *places = (const CalorPlace *)frames->data;
  for (guint first = 0, i = 0; i < frames->len; i++) {
    if (places[i].is_inlined && i + 1 < frames->len)
      continue;
    calor_proto_append_varint(part, use_location(export, places + first, i + 1 - first));
    first = i + 1;
  }
  calor_proto_move_part(message, SAMPLE_LOCATIONS, part);

  calor_proto_add_number(part, LABEL_KEY, use_string(export, "thread"));
  calor_proto_add_number(part, LABEL_TEXT, use_string(export, thread));
  calor_proto_move_part(message, SAMPLE_LABEL, part);
  calor_proto_move_part(export->pending, PROFILE_SAMPLE, message);
  if (export->pending->len >= CHUNK_BYTES)
    flush(export, G_CONVERTER_NO_FLAGS);
}

static void add_samples(Export *export, const CalorFilter *filter, gboolean of_library_calls)
{
  const CalorGrouping groupings[] = { CALOR_BY_THREAD,
                                      of_library_calls ? CALOR_BY_FUNCTION : CALOR_BY_SOURCE_LINE };
  g_autoptr(CalorTree) tree =
      calor_query_bottom_up(export->profile, filter, groupings, G_N_ELEMENTS(groupings), FALSE);
  const GPtrArray *rows = calor_tree_table(tree);

  for (guint i = 0; i < rows->len && !ferror(export->stream); i++) {
    g_autofree char *thread = calor_row_label(calor_row_parent(rows->pdata[i]));
    const GPtrArray *stacks = calor_row_stacks(rows->pdata[i]);
    for (guint s = 0; s < stacks->len; s++)
      add_sample(export, filter, stacks->pdata[s], thread, of_library_calls);
  }
}

/* "cpu_time", for a shell. */
static guint64 use_type_name(Export *export, CalorMetric metric)
{
  g_autofree char *name = g_ascii_strdown(calor_metric_info(metric)->title, -1);

  g_autoptr(GString) word = g_string_new(g_strcanon(name, G_CSET_a_2_z G_CSET_DIGITS, '_'));
  g_string_replace(word, "i_o_", "io_", 1);
  return use_string(export, word->str);
}

static void add_types(Export *export, CalorTree *tree)
{
  g_autoptr(GString) type = g_string_new(NULL);
  g_autoptr(GArray) metrics = calor_profile_metrics(calor_tree_profile(tree));

  for (guint i = 0; i < metrics->len; i++) {
    CalorMetric metric = g_array_index(metrics, CalorMetric, i);
    const CalorMetricInfo *info = calor_metric_info(metric);
    if (metric != calor_tree_metric(tree)
        && (!info->can_lead
            || isnan(calor_row_value(calor_tree_root(tree), 0, metric, CALOR_SCOPE_TOTAL))))
      continue;
    g_array_append_val(export->metrics, metric);
    calor_proto_add_number(type, TYPE_NAME, use_type_name(export, metric));
    calor_proto_add_number(type, TYPE_UNIT,
                           use_string(export, info->unit == CALOR_UNIT_SECONDS ? "nanoseconds"
                                              : info->unit == CALOR_UNIT_BYTES ? "bytes"
                                                                               : "count"));
    calor_proto_move_part(export->pending, PROFILE_SAMPLE_TYPE, type);
  }
  calor_proto_add_number(export->pending, PROFILE_DEFAULT_SAMPLE_TYPE,
                         use_type_name(export, calor_tree_metric(tree)));
}

static void add_facts(Export *export, const CalorReport *report)
{
  const CalorResult *result = calor_profile_result(export->profile, 0);
  g_autofree char *description = calor_export_describe(report->request);
  guint64 elapsed_ns = 0;

  for (guint i = 0; i < result->n_runs; i++)
    elapsed_ns += result->runs[i].elapsed_ns / result->n_runs;
  /* pprof shows the total as a share of it. */
  if (report->request->filter->times->len == 0)
    calor_proto_add_number(export->pending, PROFILE_DURATION, elapsed_ns);
  calor_proto_add_number(export->pending, PROFILE_COMMENT, use_string(export, description));
  for (guint i = 0; i < report->warnings->len; i++)
    calor_proto_add_number(export->pending, PROFILE_COMMENT,
                           use_string(export, report->warnings->pdata[i]));
}

static void write_profile(const CalorReport *report, const CalorOutput *output)
{
  g_autoptr(GZlibCompressor) compressor = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, -1);
  g_autoptr(GString) pending = g_string_new(NULL);
  g_autoptr(GArray) metrics = g_array_new(FALSE, FALSE, sizeof(CalorMetric));
  g_autoptr(GHashTable) strings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Export export = {
    report->request->profile, output->stream, G_CONVERTER(compressor), pending, metrics, strings
  };
  CalorRow *root = calor_tree_root(report->data);

  use_string(&export, "");
  add_types(&export, report->data);
  add_facts(&export, report);
  /* pprof names a profile after its first mapping, and a program starts in its own file. */
  for (guint i = 0; i < calor_row_children(root)->len; i++) {
    const CalorFunction *function = calor_profile_function(
        export.profile, calor_row_group(calor_row_children(root)->pdata[i]).id);
    if (g_str_equal(function->name, "_start") || g_str_equal(function->name, "main"))
      use_mapping(&export, function->module);
  }
  add_samples(&export, report->request->filter, FALSE);
  if (calor_profile_result(export.profile, 0)->families
      & families_of_calls(report->request->filter))
    add_samples(&export, report->request->filter, TRUE);
  flush(&export, G_CONVERTER_INPUT_AT_END);

  calor_intern_table_clear(&export.mappings);
  calor_intern_table_clear(&export.functions);
  calor_intern_table_clear(&export.locations);
  calor_intern_table_clear(&export.chains);
}

gboolean calor_pprof_report_prepare(CalorReport *report, GError **error)
{
  if (!calor_export_check_results(report, 1, "export each, and compare them with pprof -diff_base",
                                  error))
    return FALSE;
  calor_select_top_down(report);
  report->write = write_profile;
  return TRUE;
}
