#include "entry-point.h"

#include "disassembler.h"

static const char *const prefixes[] = { "GOMP_", "omp_", "__kmpc_" };

/* Of a direct call, and of one through a slot. */
static const guint call_sizes[] = { 5, 6 };

static const char *label_of_call(const CalorAddress *caller, const guint8 *code, guint size)
{
  const CalorImage *image = caller->image;
  guint64 end = caller->elf_address - caller->routine->elf_address;
  if (end < size)
    return NULL;
  g_autoptr(GArray) targets = calor_disassemble_targets(image->info.architecture, code + end - size,
                                                        size, caller->elf_address - size, TRUE);
  return targets->len == 1
             ? calor_symbol_table_label(image->symbols, g_array_index(targets, guint64, 0))
             : NULL;
}

char *calor_called_entry_point(const CalorAddress *caller)
{
  const guint8 *code = caller->routine != NULL && caller->is_return_address
                           ? calor_symbol_table_code(caller->image->symbols, caller->routine)
                           : NULL;
  const char *label = NULL;
  for (guint i = 0; code != NULL && label == NULL && i < G_N_ELEMENTS(call_sizes); i++)
    label = label_of_call(caller, code, call_sizes[i]);
  for (guint i = 0; label != NULL && i < G_N_ELEMENTS(prefixes); i++) {
    if (g_str_has_prefix(label, prefixes[i]))
      return g_strndup(label, strcspn(label, "@"));
  }
  return NULL;
}
