/* One module's symbol file, read. Every id in it is checked, and indexes its table; entry 0 of
 * `files` and `functions` is empty. The table owns every field. */
#pragma once

#include "chunk-file.h"
#include "symbol-types.h"

typedef struct {
  GArray *files;       /* CalorSourceFileInfo */
  GArray *functions;   /* CalorFunctionInfo */
  GArray *routines;    /* CalorRoutine, by address */
  GPtrArray *warnings; /* const char * */
  CalorChunkFaults faults;
  /* The reader's own. */
  GArray *codes, *labels;
  GPtrArray *chunks, *absorbed_texts;
  GStringChunk *texts;
  GHashTable *defined; /* the ids of those functions, by line and name */
} CalorSymbolTable;

/* An empty one, for code that has no symbol file. */
CalorSymbolTable *calor_symbol_table_new(void);
/* Adds a function to such a table, unless it has one of that name and line. Texts are borrowed. */
void calor_symbol_table_define(CalorSymbolTable *table, const CalorFunctionInfo *function);
/* The id of a function that was added so, or 0. */
guint32 calor_symbol_table_find(const CalorSymbolTable *table, const char *name, guint32 line);

/* A cut or damaged file is read up to the fault. */
CalorSymbolTable *calor_symbol_table_read(const char *result_dir, const char *key, GError **error);
/* The same, for one of several files that share a budget. */
CalorSymbolTable *calor_symbol_table_read_within(const char *result_dir, const char *key,
                                                 CalorReadBudget *budget, GError **error);
void calor_symbol_table_free(CalorSymbolTable *table);

/* Adds what only the other table of the same module has, and takes that over. Earlier pointers to
 * the table's entries become invalid. */
void calor_symbol_table_absorb(CalorSymbolTable *table, CalorSymbolTable *other);

/* Each returns NULL when there is none. */
const CalorRoutine *calor_symbol_table_routine(const CalorSymbolTable *table, guint64 elf_address);
const CalorLineRow *calor_routine_row(const CalorRoutine *routine, guint64 elf_address);
/* As many bytes as the routine's size. */
const guint8 *calor_symbol_table_code(const CalorSymbolTable *table, const CalorRoutine *routine);
const char *calor_symbol_table_label(const CalorSymbolTable *table, guint64 elf_address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorSymbolTable, calor_symbol_table_free)
