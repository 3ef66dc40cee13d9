#include "manifest.h"

#include "chunk-file.h"
#include "stored-names.h"

#include <json-glib/json-glib.h>

#define MAX_SIZE ((gsize)16 << 20)
#define MAX_NESTING 64
/* The parser takes some hundred bytes for each, however short it is. */
#define MAX_VALUES 1000000
#define PRODUCT "calor"

typedef enum {
  FIELD_TEXT,
  FIELD_TEXTS,
  FIELD_TEXT_MAP,
  FIELD_BOOLEAN,
  FIELD_SIZE,
  FIELD_INT,
  FIELD_CPUS,
} FieldType;

typedef struct {
  const char *key;
  FieldType type;
  gsize offset;
} Field;

#define FIELD(key, type, member)                                                                   \
  {                                                                                                \
    key, type, offsetof(CalorManifest, member)                                                     \
  }

static const Field fields[] = {
  FIELD("calor_version", FIELD_TEXT, calor_version),
  FIELD("analysis", FIELD_TEXT, analysis),
  FIELD("knobs", FIELD_TEXT_MAP, knobs),
  FIELD("command", FIELD_TEXTS, command),
  FIELD("calor_arguments", FIELD_TEXTS, calor_arguments),
  FIELD("variables", FIELD_TEXTS, variables),
  FIELD("working_dir", FIELD_TEXT, working_dir),
  FIELD("attached_pid", FIELD_INT, attached_pid),
  FIELD("system_wide", FIELD_BOOLEAN, is_system_wide),
  FIELD("started", FIELD_TEXT, started),
  FIELD("complete", FIELD_BOOLEAN, complete),
  FIELD("sampler", FIELD_TEXT, sampler),
  FIELD("sampler_reason", FIELD_TEXT, sampler_reason),
  FIELD("interval_ns", FIELD_SIZE, interval_ns),
  FIELD("stack_copy_size", FIELD_SIZE, stack_copy_size),
  FIELD("has_stacks", FIELD_BOOLEAN, has_stacks),
  FIELD("host_name", FIELD_TEXT, host.name),
  FIELD("host_os", FIELD_TEXT, host.os),
  FIELD("host_kernel", FIELD_TEXT, host.kernel),
  FIELD("host_cpu_model", FIELD_TEXT, host.cpu_model),
  FIELD("host_cpu_vendor", FIELD_TEXT, host.cpu_vendor),
  FIELD("host_cpu_family", FIELD_INT, host.cpu_family),
  FIELD("host_cpu_model_number", FIELD_INT, host.cpu_model_number),
  FIELD("host_memory_bytes", FIELD_SIZE, host.memory_bytes),
  FIELD("host_cpus", FIELD_CPUS, host.cpus),
  FIELD("host_quota_millicpus", FIELD_SIZE, host.quota_millicpus),
  FIELD("job_id", FIELD_TEXT, job_id),
  FIELD("rank", FIELD_INT, rank),
  FIELD("world_size", FIELD_INT, world_size),
  FIELD("imported_from", FIELD_TEXT, imported_from),
  FIELD("lacks_cpu_time", FIELD_BOOLEAN, lacks_cpu_time),
  FIELD("lacks_timeline", FIELD_BOOLEAN, lacks_timeline),
  FIELD("defers_symbols", FIELD_BOOLEAN, defers_symbols),
  FIELD("omits_sources", FIELD_BOOLEAN, omits_sources),
  FIELD("search_dirs", FIELD_TEXTS, search_dirs),
  FIELD("source_search_dirs", FIELD_TEXTS, source_search_dirs),
  FIELD("folder_id", FIELD_TEXT, folder_id),
};

CalorManifest *calor_manifest_new(void)
{
  CalorManifest *manifest = g_new0(CalorManifest, 1);
  manifest->knobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  manifest->host.cpus = g_array_new(FALSE, FALSE, sizeof(CalorCpu));
  manifest->rank = -1;
  return manifest;
}

void calor_manifest_free(CalorManifest *manifest)
{
  for (guint i = 0; i < G_N_ELEMENTS(fields); i++) {
    gpointer member = G_STRUCT_MEMBER_P(manifest, fields[i].offset);
    if (fields[i].type == FIELD_TEXT)
      g_free(*(char **)member);
    else if (fields[i].type == FIELD_TEXTS)
      g_strfreev(*(char ***)member);
  }
  g_hash_table_unref(manifest->knobs);
  g_array_unref(manifest->host.cpus);
  g_free(manifest);
}

static void add_text(JsonBuilder *builder, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : "", -1);
  json_builder_add_string_value(builder, valid);
}

static void add_text_map(JsonBuilder *builder, GHashTable *map)
{
  g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(map), (GCompareFunc)strcmp);
  json_builder_begin_object(builder);
  for (GList *key = keys; key != NULL; key = key->next)
    add_text(json_builder_set_member_name(builder, key->data), g_hash_table_lookup(map, key->data));
  json_builder_end_object(builder);
}

static void add_cpus(JsonBuilder *builder, GArray *cpus)
{
  json_builder_begin_array(builder);
  for (guint i = 0; i < cpus->len; i++) {
    const CalorCpu *cpu = &g_array_index(cpus, CalorCpu, i);
    json_builder_begin_object(builder);
    json_builder_add_int_value(json_builder_set_member_name(builder, "id"), cpu->id);
    json_builder_add_int_value(json_builder_set_member_name(builder, "core"), cpu->core);
    json_builder_add_int_value(json_builder_set_member_name(builder, "package"), cpu->package);
    json_builder_add_boolean_value(json_builder_set_member_name(builder, "allowed"), cpu->allowed);
    if (cpu->kind != CALOR_CORE_UNIFORM)
      json_builder_add_int_value(json_builder_set_member_name(builder, "kind"), cpu->kind);
    json_builder_end_object(builder);
  }
  json_builder_end_array(builder);
}

static void add_field(JsonBuilder *builder, FieldType type, gconstpointer member)
{
  switch (type) {
  case FIELD_TEXT:
    add_text(builder, *(char *const *)member);
    break;
  case FIELD_TEXTS:
    json_builder_begin_array(builder);
    for (char **text = *(char **const *)member; text != NULL && *text != NULL; text++)
      add_text(builder, *text);
    json_builder_end_array(builder);
    break;
  case FIELD_TEXT_MAP:
    add_text_map(builder, *(GHashTable *const *)member);
    break;
  case FIELD_BOOLEAN:
    json_builder_add_boolean_value(builder, *(const gboolean *)member);
    break;
  case FIELD_SIZE:
    json_builder_add_int_value(builder, *(const gint64 *)member);
    break;
  case FIELD_INT:
    json_builder_add_int_value(builder, *(const int *)member);
    break;
  case FIELD_CPUS:
    add_cpus(builder, *(GArray *const *)member);
    break;
  }
}

char *calor_manifest_format(const CalorManifest *manifest)
{
  g_autoptr(JsonBuilder) builder = json_builder_begin_object(json_builder_new());
  add_text(json_builder_set_member_name(builder, "product"), PRODUCT);
  json_builder_add_int_value(json_builder_set_member_name(builder, "format"), CALOR_FORMAT_VERSION);
  for (guint i = 0; i < G_N_ELEMENTS(fields); i++)
    add_field(json_builder_set_member_name(builder, fields[i].key), fields[i].type,
              G_STRUCT_MEMBER_P(manifest, fields[i].offset));
  g_autoptr(JsonNode) root = json_builder_get_root(json_builder_end_object(builder));
  return json_to_string(root, TRUE);
}

gboolean calor_manifest_write(const CalorManifest *manifest, const char *result_dir, GError **error)
{
  g_autofree char *text = calor_manifest_format(manifest);

  /* GLib's own replacement syncs the disk, which would delay the first report. */
  g_autofree char *path = g_build_filename(result_dir, CALOR_MANIFEST_FILE, NULL);
  g_autofree char *draft = g_build_filename(result_dir, CALOR_MANIFEST_DRAFT, NULL);
  g_autoptr(GFile) from = g_file_new_for_path(draft);
  g_autoptr(GFile) to = g_file_new_for_path(path);
  if (g_file_set_contents_full(draft, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error)
      && g_file_move(from, to, G_FILE_COPY_OVERWRITE, NULL, NULL, NULL, error))
    return TRUE;
  g_file_delete(from, NULL, NULL);
  return FALSE;
}

/* Each of these takes a node of another type, or none, as empty. */

static gboolean holds(JsonNode *node, GType type)
{
  return node != NULL && json_node_get_value_type(node) == type;
}

static JsonNode *get_member(JsonNode *node, const char *key)
{
  return holds(node, JSON_TYPE_OBJECT) ? json_object_get_member(json_node_get_object(node), key)
                                       : NULL;
}

static GList *get_elements(JsonNode *node)
{
  return holds(node, JSON_TYPE_ARRAY) ? json_array_get_elements(json_node_get_array(node)) : NULL;
}

static char *get_text(JsonNode *node)
{
  return g_utf8_make_valid(holds(node, G_TYPE_STRING) ? json_node_get_string(node) : "", -1);
}

static gint64 get_int(JsonNode *node)
{
  return holds(node, G_TYPE_INT64) ? json_node_get_int(node) : 0;
}

static gboolean get_boolean(JsonNode *node)
{
  return holds(node, G_TYPE_BOOLEAN) && json_node_get_boolean(node);
}

static char **get_texts(JsonNode *node)
{
  g_autoptr(GList) elements = get_elements(node);
  GPtrArray *texts = g_ptr_array_new();
  for (GList *element = elements; element != NULL; element = element->next)
    g_ptr_array_add(texts, get_text(element->data));
  g_ptr_array_add(texts, NULL);
  return (char **)g_ptr_array_free(texts, FALSE);
}

static void get_map_entry(JsonObject *object, const char *key, JsonNode *node, gpointer map)
{
  g_hash_table_insert(map, g_utf8_make_valid(key, -1), get_text(node));
}

static void get_cpus(JsonNode *node, GArray *cpus)
{
  g_autoptr(GList) elements = get_elements(node);
  for (GList *element = elements; element != NULL; element = element->next) {
    guint64 kind = get_int(get_member(element->data, "kind"));
    CalorCpu cpu = {
      get_int(get_member(element->data, "id")),
      get_int(get_member(element->data, "core")),
      get_int(get_member(element->data, "package")),
      get_boolean(get_member(element->data, "allowed")),
      kind <= CALOR_CORE_EFFICIENT ? kind : CALOR_CORE_UNIFORM,
    };
    g_array_append_val(cpus, cpu);
  }
}

static void get_field(JsonNode *node, FieldType type, gpointer member)
{
  switch (type) {
  case FIELD_TEXT:
    *(char **)member = get_text(node);
    break;
  case FIELD_TEXTS:
    *(char ***)member = get_texts(node);
    break;
  case FIELD_TEXT_MAP:
    if (holds(node, JSON_TYPE_OBJECT))
      json_object_foreach_member(json_node_get_object(node), get_map_entry, *(GHashTable **)member);
    break;
  case FIELD_BOOLEAN:
    *(gboolean *)member = get_boolean(node);
    break;
  case FIELD_SIZE:
    *(guint64 *)member = MAX(get_int(node), 0);
    break;
  case FIELD_INT:
    if (holds(node, G_TYPE_INT64))
      *(int *)member = (int)get_int(node);
    break;
  case FIELD_CPUS:
    get_cpus(node, *(GArray **)member);
    break;
  }
}

/* json-glib's parser recurses with no bound, and also takes comments and single quotes, in which
 * this scan could be lost. Of several values at the top, it keeps the first and leaks the rest. */
static gboolean is_safe_to_parse(const char *text, gsize size)
{
  guint depth = 0, n_values = 0, n_roots = 0;
  gboolean in_string = FALSE;
  for (gsize i = 0; i < size; i++) {
    n_roots += depth == 0 && g_ascii_isgraph(text[i]);
    if (text[i] == '"')
      in_string = !in_string;
    else if (in_string)
      i += text[i] == '\\';
    else if (strchr("'/#", text[i]) != NULL || (strchr("[{", text[i]) && ++depth > MAX_NESTING))
      return FALSE;
    else if (strchr("]}", text[i]) != NULL && depth > 0)
      depth--;
    else
      n_values += strchr("[{,", text[i]) != NULL;
  }
  return n_values <= MAX_VALUES && n_roots == 1;
}

static void explain_missing(const char *result_dir, const GError *cause, GError **error)
{
  const char *fault = "is not a Calor result, as it has no " CALOR_MANIFEST_FILE;
  if (cause->code != G_IO_ERROR_NOT_FOUND && cause->code != G_IO_ERROR_NOT_DIRECTORY) {
    g_set_error(error, G_IO_ERROR, cause->code, "%s; get a copy of the result that you can read",
                cause->message);
    return;
  }
  g_autofree char *draft = g_build_filename(result_dir, CALOR_MANIFEST_DRAFT, NULL);
  if (g_file_test(draft, G_FILE_TEST_EXISTS)) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                "%s holds nothing yet, as the calor that makes it has just started or was killed; "
                "wait for it, or remove the folder",
                result_dir);
    return;
  }
  if (!g_file_test(result_dir, G_FILE_TEST_IS_DIR))
    fault = g_file_test(result_dir, G_FILE_TEST_EXISTS)
                ? "is a file, and neither a Calor result nor an uncompressed archive"
                : "does not exist";
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
              "%s %s; choose a folder that calor -collect made, such as r000hs", result_dir, fault);
}

static JsonNode *parse_manifest(const char *result_dir, GError **error)
{
  g_autofree char *path = g_build_filename(result_dir, CALOR_MANIFEST_FILE, NULL);
  g_autoptr(GError) cause = NULL;
  g_autoptr(GBytes) bytes = calor_read_regular_file(path, MAX_SIZE, &cause);
  if (bytes == NULL) {
    explain_missing(result_dir, cause, error);
    return NULL;
  }
  gsize size = 0;
  const char *text = g_bytes_get_data(bytes, &size);
  g_autoptr(JsonParser) parser = json_parser_new_immutable();
  if (size == 0 || !is_safe_to_parse(text, size)
      || !json_parser_load_from_data(parser, text, (gssize)size, NULL)
      || json_parser_get_root(parser) == NULL) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                "%s is damaged; copy the result again, or collect a new one", path);
    return NULL;
  }
  return json_node_copy(json_parser_get_root(parser));
}

CalorManifest *calor_manifest_read(const char *result_dir, GError **error)
{
  g_autoptr(JsonNode) root = parse_manifest(result_dir, error);
  if (root == NULL)
    return NULL;
  g_autofree char *product = get_text(get_member(root, "product"));
  gint64 format = get_int(get_member(root, "format"));
  if (!g_str_equal(product, PRODUCT) || format < 1) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                "%s is not a Calor result, as its " CALOR_MANIFEST_FILE
                " is another program's; choose a folder that calor -collect made",
                result_dir);
    return NULL;
  }
  if (format > CALOR_FORMAT_VERSION) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                "cannot open %s: it was written by a newer Calor (format %" G_GINT64_FORMAT
                "); update Calor",
                result_dir, format);
    return NULL;
  }
  CalorManifest *manifest = calor_manifest_new();
  for (guint i = 0; i < G_N_ELEMENTS(fields); i++)
    get_field(get_member(root, fields[i].key), fields[i].type,
              G_STRUCT_MEMBER_P(manifest, fields[i].offset));
  return manifest;
}
