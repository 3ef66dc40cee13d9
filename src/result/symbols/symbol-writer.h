/* Appends to one module's symbol file as its functions are resolved. For one thread at a time. It
 * holds no descriptor between flushes, and copies what it is given. */
#pragma once

#include "symbol-types.h"

typedef struct CalorSymbolWriter CalorSymbolWriter;

/* The first flush replaces any file with this key. */
CalorSymbolWriter *calor_symbol_writer_new(const char *result_dir, const char *key);
void calor_symbol_writer_free(CalorSymbolWriter *writer);

/* Each call makes a new id. */
guint32 calor_symbol_writer_add_file(CalorSymbolWriter *writer, const CalorSourceFileInfo *file);
/* Equal functions get the same id. */
guint32 calor_symbol_writer_add_function(CalorSymbolWriter *writer,
                                         const CalorFunctionInfo *function);
/* The routines of a module do not overlap. */
void calor_symbol_writer_add_routine(CalorSymbolWriter *writer, const CalorRoutine *routine);
/* The bytes of a routine that was added, now or earlier. */
void calor_symbol_writer_add_code(CalorSymbolWriter *writer, guint64 elf_address,
                                  const guint8 *code, gsize size);
/* Names the target of a call or jump that leaves a routine. Repeats are ignored. */
void calor_symbol_writer_add_label(CalorSymbolWriter *writer, guint64 elf_address,
                                   const char *name);
/* Says, with the remedy, why something of this module could not be resolved. */
void calor_symbol_writer_warn(CalorSymbolWriter *writer, const char *text);

gboolean calor_symbol_writer_flush(CalorSymbolWriter *writer, GError **error);
guint64 calor_symbol_writer_size(const CalorSymbolWriter *writer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorSymbolWriter, calor_symbol_writer_free)
