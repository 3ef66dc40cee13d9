#include "symbol-writer.h"

#include "chunk-file.h"
#include "intern-table.h"
#include "manifest.h"
#include "stored-names.h"

struct CalorSymbolWriter {
  char *path;
  guint64 size;
  GByteArray *records, *fields;
  guint32 n_files;
  GHashTable *functions; /* the fields of its record to its id */
  CalorInternTable labels;
};

static void end_record(CalorSymbolWriter *writer, guint tag)
{
  calor_put_record(writer->records, tag, writer->fields);
}

CalorSymbolWriter *calor_symbol_writer_new(const char *result_dir, const char *key)
{
  CalorSymbolWriter *writer = g_new0(CalorSymbolWriter, 1);
  writer->path = calor_keyed_path(result_dir, CALOR_SYMBOLS_DIR, key, CALOR_SYMBOLS_SUFFIX);
  g_assert(writer->path != NULL);
  writer->records = g_byte_array_new();
  writer->fields = g_byte_array_new();
  writer->functions =
      g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
  calor_put_text(writer->fields, CALOR_SYMBOLS_MAGIC);
  calor_put_number(writer->fields, CALOR_FORMAT_VERSION);
  end_record(writer, CALOR_SYMBOLS_HEADER);
  return writer;
}

void calor_symbol_writer_free(CalorSymbolWriter *writer)
{
  g_free(writer->path);
  g_byte_array_unref(writer->records);
  g_byte_array_unref(writer->fields);
  g_hash_table_unref(writer->functions);
  calor_intern_table_clear(&writer->labels);
  g_free(writer);
}

guint32 calor_symbol_writer_add_file(CalorSymbolWriter *writer, const CalorSourceFileInfo *file)
{
  calor_put_text(writer->fields, file->path);
  calor_put_text(writer->fields, file->hash);
  calor_put_number(writer->fields, file->is_newer_than_module != 0);
  end_record(writer, CALOR_SYMBOLS_FILE);
  return ++writer->n_files;
}

guint32 calor_symbol_writer_add_function(CalorSymbolWriter *writer,
                                         const CalorFunctionInfo *function)
{
  gboolean is_same = g_strcmp0(function->name, function->full_name) == 0;
  calor_put_text(writer->fields, function->name);
  calor_put_text(writer->fields, is_same ? "" : function->full_name);
  calor_put_number(writer->fields, function->file);
  calor_put_number(writer->fields, function->line);
  calor_put_number(writer->fields, function->discriminator);
  g_autoptr(GBytes) key = g_bytes_new(writer->fields->data, writer->fields->len);
  guint32 id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->functions, key));
  if (id != 0) {
    g_byte_array_set_size(writer->fields, 0);
    return id;
  }
  end_record(writer, CALOR_SYMBOLS_FUNCTION);
  id = g_hash_table_size(writer->functions) + 1;
  g_hash_table_insert(writer->functions, g_steal_pointer(&key), GUINT_TO_POINTER(id));
  return id;
}

void calor_symbol_writer_add_routine(CalorSymbolWriter *writer, const CalorRoutine *routine)
{
  GByteArray *fields = writer->fields;
  calor_put_number(fields, routine->elf_address);
  calor_put_number(fields, routine->size);
  calor_put_number(fields, routine->function);
  calor_put_number(fields, routine->n_calls);
  for (guint32 i = 0; i < routine->n_calls; i++) {
    const CalorInlineCall *call = &routine->calls[i];
    calor_put_number(fields, call->parent);
    calor_put_number(fields, call->function);
    calor_put_number(fields, call->call_file);
    calor_put_number(fields, call->call_line);
  }
  calor_put_number(fields, routine->n_rows);
  CalorLineRow last = { 0 };
  for (guint32 i = 0; i < routine->n_rows; i++) {
    const CalorLineRow *row = &routine->rows[i];
    calor_put_number(fields, row->offset - last.offset);
    calor_put_number(fields, row->file);
    calor_put_signed(fields, (gint64)row->line - last.line);
    calor_put_number(fields, row->inline_call);
    last = *row;
  }
  end_record(writer, CALOR_SYMBOLS_ROUTINE);
}

void calor_symbol_writer_add_code(CalorSymbolWriter *writer, guint64 elf_address,
                                  const guint8 *code, gsize size)
{
  calor_put_number(writer->fields, elf_address);
  calor_put_bytes(writer->fields, code, size);
  end_record(writer, CALOR_SYMBOLS_CODE);
}

void calor_symbol_writer_add_label(CalorSymbolWriter *writer, guint64 elf_address, const char *name)
{
  guint32 n_before = writer->labels.n_keys;
  if (calor_intern(&writer->labels, elf_address, 0) <= n_before)
    return;
  calor_put_number(writer->fields, elf_address);
  calor_put_text(writer->fields, name);
  end_record(writer, CALOR_SYMBOLS_LABEL);
}

void calor_symbol_writer_warn(CalorSymbolWriter *writer, const char *text)
{
  calor_put_text(writer->fields, text);
  end_record(writer, CALOR_SYMBOLS_WARNING);
}

gboolean calor_symbol_writer_flush(CalorSymbolWriter *writer, GError **error)
{
  if (writer->records->len == 0)
    return TRUE;
  if (writer->size == 0) {
    g_autofree char *folder = g_path_get_dirname(writer->path);
    g_mkdir_with_parents(folder, 0777);
  }
  return calor_chunk_file_append(writer->path, writer->records, &writer->size, error);
}

guint64 calor_symbol_writer_size(const CalorSymbolWriter *writer)
{
  return writer->size;
}
