#include "symbol-table.h"

#include "bisect.h"
#include "code-pack.h"
#include "manifest.h"
#include "stored-names.h"

#define ANY G_MAXUINT64

/* Code or a label. Like a routine it starts with its address, so one search serves all three. */
typedef struct {
  guint64 elf_address;
  const void *bytes;
  gsize size;
} Blob;

static void read_header(gpointer data, CalorCursor *fields)
{
  CalorSymbolTable *table = data;
  fields->failed |= !g_str_equal(calor_get_text(fields, table->texts), CALOR_SYMBOLS_MAGIC);
  calor_get_below(fields, CALOR_FORMAT_VERSION + 1);
}

static void read_file(gpointer data, CalorCursor *fields)
{
  CalorSymbolTable *table = data;
  CalorSourceFileInfo file;
  file.path = calor_get_text(fields, table->texts);
  file.hash = calor_get_text(fields, table->texts);
  file.is_newer_than_module = calor_get_number(fields) != 0;
  g_array_append_val(table->files, file);
}

static void read_function(gpointer data, CalorCursor *fields)
{
  CalorSymbolTable *table = data;
  CalorFunctionInfo function;
  function.name = calor_get_text(fields, table->texts);
  function.full_name = calor_get_text(fields, table->texts);
  if (function.full_name[0] == '\0')
    function.full_name = function.name;
  function.file = calor_get_below(fields, table->files->len);
  function.line = calor_get_below(fields, ANY);
  function.discriminator = calor_get_number(fields);
  g_array_append_val(table->functions, function);
}

static guint32 get_function(const CalorSymbolTable *table, CalorCursor *fields)
{
  guint32 function = calor_get_below(fields, table->functions->len);
  fields->failed |= function == 0;
  return function;
}

static void read_calls(const CalorSymbolTable *table, CalorCursor *fields, CalorRoutine *routine)
{
  routine->n_calls = calor_get_count(fields, 4);
  CalorInlineCall *calls = g_new(CalorInlineCall, routine->n_calls);
  for (guint32 i = 0; i < routine->n_calls; i++) {
    calls[i].parent = calor_get_below(fields, i + 1);
    calls[i].function = get_function(table, fields);
    calls[i].call_file = calor_get_below(fields, table->files->len);
    calls[i].call_line = calor_get_below(fields, ANY);
  }
  routine->calls = calls;
}

static void read_rows(const CalorSymbolTable *table, CalorCursor *fields, CalorRoutine *routine)
{
  routine->n_rows = calor_get_count(fields, 4);
  CalorLineRow *rows = g_new(CalorLineRow, routine->n_rows);
  CalorLineRow row = { 0 };
  for (guint32 i = 0; i < routine->n_rows; i++) {
    row.offset += calor_get_below(fields, G_MAXUINT32 - row.offset);
    row.file = calor_get_below(fields, table->files->len);
    row.line += (guint32)calor_get_signed(fields);
    row.inline_call = calor_get_below(fields, (guint64)routine->n_calls + 1);
    rows[i] = row;
  }
  routine->rows = rows;
}

static void routine_clear(gpointer data)
{
  CalorRoutine *routine = data;
  g_free((gpointer)routine->rows);
  g_free((gpointer)routine->calls);
}

static void read_routine(gpointer data, CalorCursor *fields)
{
  CalorSymbolTable *table = data;
  CalorRoutine routine;
  routine.elf_address = calor_get_number(fields);
  routine.size = calor_get_below(fields, ANY);
  routine.function = get_function(table, fields);
  read_calls(table, fields, &routine);
  read_rows(table, fields, &routine);
  if (fields->failed)
    routine_clear(&routine);
  else
    g_array_append_val(table->routines, routine);
}

static void read_code(gpointer data, CalorCursor *fields)
{
  Blob code = { calor_get_number(fields) };
  CalorCursor bytes = calor_get_bytes(fields);
  code.bytes = bytes.next;
  code.size = bytes.end - bytes.next;
  g_array_append_val(((CalorSymbolTable *)data)->codes, code);
}

static void read_label(gpointer data, CalorCursor *fields)
{
  CalorSymbolTable *table = data;
  Blob label = { calor_get_number(fields) };
  label.bytes = calor_get_text(fields, table->texts);
  g_array_append_val(table->labels, label);
}

static void read_warning(gpointer data, CalorCursor *fields)
{
  CalorSymbolTable *table = data;
  g_ptr_array_add(table->warnings, (gpointer)calor_get_text(fields, table->texts));
}

static const CalorRecordReader readers[] = {
  { CALOR_SYMBOLS_HEADER, read_header, 0, 3 },
  { CALOR_SYMBOLS_FILE, read_file, 256, 3 },
  { CALOR_SYMBOLS_FUNCTION, read_function, 384, 3 },
  { CALOR_SYMBOLS_ROUTINE, read_routine, 128, 4 },
  { CALOR_SYMBOLS_CODE, read_code, 48 },
  { CALOR_SYMBOLS_LABEL, read_label, 48, 3 },
  { CALOR_SYMBOLS_WARNING, read_warning, 16, 3 },
  { 0 },
};

static int compare_addresses(gconstpointer a, gconstpointer b)
{
  guint64 first = *(const guint64 *)a;
  guint64 second = *(const guint64 *)b;
  return (first > second) - (first < second);
}

static void sort_table(CalorSymbolTable *table)
{
  g_array_sort(table->routines, compare_addresses);
  g_array_sort(table->codes, compare_addresses);
  g_array_sort(table->labels, compare_addresses);
}

CalorSymbolTable *calor_symbol_table_new(void)
{
  CalorSymbolTable *table = g_new0(CalorSymbolTable, 1);
  table->files = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(CalorSourceFileInfo)), 1);
  table->functions = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(CalorFunctionInfo)), 1);
  table->routines = g_array_new(FALSE, FALSE, sizeof(CalorRoutine));
  g_array_set_clear_func(table->routines, routine_clear);
  table->warnings = g_ptr_array_new();
  table->codes = g_array_new(FALSE, FALSE, sizeof(Blob));
  table->labels = g_array_new(FALSE, FALSE, sizeof(Blob));
  table->chunks = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  table->absorbed_texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_string_chunk_free);
  table->texts = g_string_chunk_new(4096);
  table->defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return table;
}

static char *definition_key(const char *name, guint32 line)
{
  return g_strdup_printf("%u %s", line, name);
}

guint32 calor_symbol_table_find(const CalorSymbolTable *table, const char *name, guint32 line)
{
  g_autofree char *key = definition_key(name, line);
  return GPOINTER_TO_UINT(g_hash_table_lookup(table->defined, key));
}

void calor_symbol_table_define(CalorSymbolTable *table, const CalorFunctionInfo *function)
{
  if (calor_symbol_table_find(table, function->name, function->line) != 0)
    return;
  g_hash_table_insert(table->defined, definition_key(function->name, function->line),
                      GUINT_TO_POINTER(table->functions->len));
  g_array_append_vals(table->functions, function, 1);
}

CalorSymbolTable *calor_symbol_table_read(const char *result_dir, const char *key, GError **error)
{
  return calor_symbol_table_read_within(result_dir, key, &(CalorReadBudget){ 0 }, error);
}

CalorSymbolTable *calor_symbol_table_read_within(const char *result_dir, const char *key,
                                                 CalorReadBudget *budget, GError **error)
{
  g_autofree char *path =
      calor_keyed_path(result_dir, CALOR_SYMBOLS_DIR, key, CALOR_SYMBOLS_SUFFIX);
  if (path == NULL) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "the name of its symbols is damaged");
    return NULL;
  }
  g_autoptr(CalorSymbolTable) table = calor_symbol_table_new();
  g_autoptr(GBytes) file = calor_code_pack_read(result_dir, path, CALOR_MAX_CHUNK_FILE_SIZE, error);
  if (file == NULL
      || !calor_chunk_file_read(file, path, readers, table, table->chunks, budget, &table->faults,
                                error))
    return NULL;
  sort_table(table);
  return g_steal_pointer(&table);
}

void calor_symbol_table_free(CalorSymbolTable *table)
{
  GArray *arrays[] = { table->files, table->functions, table->routines, table->codes,
                       table->labels };
  for (guint i = 0; i < G_N_ELEMENTS(arrays); i++)
    g_array_unref(arrays[i]);
  g_hash_table_unref(table->defined);
  g_ptr_array_unref(table->warnings);
  g_ptr_array_unref(table->chunks);
  g_ptr_array_unref(table->absorbed_texts);
  g_clear_pointer(&table->texts, g_string_chunk_free);
  g_free(table);
}

static gconstpointer last_at_or_before(GArray *array, guint64 elf_address)
{
  gsize size = g_array_get_element_size(array);
  guint n_begun =
      CALOR_BISECT(i, array->len, compare_addresses(array->data + i * size, &elf_address) <= 0);
  return n_begun > 0 ? array->data + (n_begun - 1) * size : NULL;
}

const CalorRoutine *calor_symbol_table_routine(const CalorSymbolTable *table, guint64 elf_address)
{
  const CalorRoutine *routine = last_at_or_before(table->routines, elf_address);
  return routine != NULL && elf_address - routine->elf_address < routine->size ? routine : NULL;
}

const CalorLineRow *calor_routine_row(const CalorRoutine *routine, guint64 elf_address)
{
  guint64 offset = elf_address - routine->elf_address;
  guint32 n_begun = CALOR_BISECT(i, routine->n_rows, routine->rows[i].offset <= offset);
  return n_begun > 0 ? &routine->rows[n_begun - 1] : NULL;
}

const guint8 *calor_symbol_table_code(const CalorSymbolTable *table, const CalorRoutine *routine)
{
  const Blob *code = last_at_or_before(table->codes, routine->elf_address);
  if (code == NULL || code->elf_address != routine->elf_address || code->size < routine->size)
    return NULL;
  return code->bytes;
}

const char *calor_symbol_table_label(const CalorSymbolTable *table, guint64 elf_address)
{
  const Blob *label = last_at_or_before(table->labels, elf_address);
  return label != NULL && label->elf_address == elf_address ? label->bytes : NULL;
}

/* The other table's ids in the first, or 0 for what has not been needed yet. */
typedef struct {
  CalorSymbolTable *table;
  const CalorSymbolTable *other;
  guint32 *files, *functions;
} Absorption;

static guint32 take_file(Absorption *absorption, guint32 file)
{
  if (file != 0 && absorption->files[file] == 0)
    absorption->files[file] =
        g_array_append_vals(absorption->table->files,
                            &g_array_index(absorption->other->files, CalorSourceFileInfo, file), 1)
            ->len
        - 1;
  return absorption->files[file];
}

static guint32 take_function(Absorption *absorption, guint32 function)
{
  if (absorption->functions[function] == 0) {
    CalorFunctionInfo info =
        g_array_index(absorption->other->functions, CalorFunctionInfo, function);
    info.file = take_file(absorption, info.file);
    absorption->functions[function] =
        g_array_append_val(absorption->table->functions, info)->len - 1;
  }
  return absorption->functions[function];
}

static CalorRoutine take_routine(Absorption *absorption, CalorRoutine *routine)
{
  CalorRoutine taken = *routine;
  CalorLineRow *rows = (CalorLineRow *)g_steal_pointer(&routine->rows);
  CalorInlineCall *calls = (CalorInlineCall *)g_steal_pointer(&routine->calls);
  taken.function = take_function(absorption, taken.function);
  for (guint32 i = 0; i < taken.n_rows; i++)
    rows[i].file = take_file(absorption, rows[i].file);
  for (guint32 i = 0; i < taken.n_calls; i++) {
    calls[i].function = take_function(absorption, calls[i].function);
    calls[i].call_file = take_file(absorption, calls[i].call_file);
  }
  return taken;
}

static void take_blobs(GArray *blobs, const GArray *others)
{
  g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(Blob));
  for (guint i = 0; i < others->len; i++) {
    const Blob *blob = &g_array_index(others, Blob, i);
    const Blob *known = last_at_or_before(blobs, blob->elf_address);
    if (known == NULL || known->elf_address != blob->elf_address)
      g_array_append_vals(missing, blob, 1);
  }
  g_array_append_vals(blobs, missing->data, missing->len);
}

void calor_symbol_table_absorb(CalorSymbolTable *table, CalorSymbolTable *other)
{
  g_autofree guint32 *files = g_new0(guint32, other->files->len);
  g_autofree guint32 *functions = g_new0(guint32, other->functions->len);
  Absorption absorption = { table, other, files, functions };
  g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(CalorRoutine));
  for (guint i = 0; i < other->routines->len; i++) {
    CalorRoutine *routine = &g_array_index(other->routines, CalorRoutine, i);
    if (calor_symbol_table_routine(table, routine->elf_address) == NULL) {
      CalorRoutine taken = take_routine(&absorption, routine);
      g_array_append_val(missing, taken);
    }
  }
  g_array_append_vals(table->routines, missing->data, missing->len);
  take_blobs(table->codes, other->codes);
  take_blobs(table->labels, other->labels);
  sort_table(table);
  for (guint i = 0; i < other->chunks->len; i++)
    g_ptr_array_add(table->chunks, g_bytes_ref(other->chunks->pdata[i]));
  g_ptr_array_add(table->absorbed_texts, g_steal_pointer(&other->texts));
  calor_symbol_table_free(other);
}
