/* Writes the routines of one module to its symbol file, each once, with their code, labels and
 * source files. It outlives the module's tables. For one thread at a time. */
#pragma once

#include "module-tables.h"
#include "source-finder.h"

typedef struct CalorModuleOutput CalorModuleOutput;

typedef struct {
  guint64 elf_address; /* inside the instruction */
  gboolean has_self_time;
} CalorRequest;

/* Borrows `sources`. `modified_ns` is when the module's file was written. */
CalorModuleOutput *calor_module_output_new(const char *result_dir, const char *key,
                                           CalorSourceFinder *sources, gint64 modified_ns);
void calor_module_output_free(CalorModuleOutput *output);

/* Whether the request is met already, which needs no tables. */
gboolean calor_module_output_covers(const CalorModuleOutput *output, CalorRequest request);
void calor_module_output_add(CalorModuleOutput *output, CalorModuleTables *tables,
                             CalorRequest request);
/* Repeats are ignored. */
void calor_module_output_warn(CalorModuleOutput *output, const char *text);

gboolean calor_module_output_is_flushed(const CalorModuleOutput *output);
/* Also fails when a source file could not be stored since the last flush. */
gboolean calor_module_output_flush(CalorModuleOutput *output, GError **error);
guint64 calor_module_output_size(const CalorModuleOutput *output);
