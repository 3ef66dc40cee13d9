#include "outline-parent.h"

/* Each nested construct takes two steps at most; made-up code could go round in circles. */
#define MAX_STEPS 32

gboolean calor_outline_needs_parent(const CalorExtent *extent, const CalorRoutineSource *source)
{
  CalorOutline outline =
      extent->symbol ? calor_symbol_outline(extent->symbol->name) : CALOR_OUTLINE_NONE;

  if (outline == CALOR_OUTLINE_NONE)
    return FALSE;
  if (source->function)
    return source->function->is_orphan;
  return outline == CALOR_OUTLINE_ANONYMOUS || source->rows->len > 0;
}

/* The row that stands for the directive. */
static CalorSourceRow find_first_line(const CalorRoutineSource *body)
{
  if (body->function && body->function->file)
    return (CalorSourceRow){ .file = body->function->file, .line = body->function->line };
  for (guint i = 0; i < body->rows->len; i++) {
    CalorSourceRow row = g_array_index(body->rows, CalorSourceRow, i);
    if (row.file && row.call == 0)
      return row;
  }
  return (CalorSourceRow){ 0 };
}

/* Minimal debug information names a function without its scope. */
static gboolean may_be_named(const CalorRoutineSource *source, guint32 call, const char *name)
{
  return !name || call == 0
         || g_str_has_suffix(
             name, g_array_index(source->calls, CalorSourceCall, call - 1).function->names.name);
}

/* Compilers take an address early, even outside the inlined function that wants it. So this looks
 * for the directive's line, or the last before it, from the reference onwards. `parent_name`
 * may be NULL. */
static guint32 find_starting_call(const CalorRoutineSource *starter, guint64 offset,
                                  CalorSourceRow directive, const char *parent_name)
{
  const CalorSourceRow *rows = (const CalorSourceRow *)starter->rows->data;
  CalorSourceRow best = { 0 };
  guint first = 0;

  while (first + 1 < starter->rows->len && rows[first + 1].offset <= offset)
    first++;
  for (guint i = 0; i < starter->rows->len; i++) {
    CalorSourceRow row = rows[(first + i) % starter->rows->len];
    if (row.file == directive.file && row.line <= directive.line && row.line > best.line
        && may_be_named(starter, row.call, parent_name))
      best = row;
  }
  return best.call;
}

void calor_outline_find_parent(const CalorModuleTables *tables, CalorExtent *extent,
                               CalorRoutineSource *source)
{
  for (guint step = 0; step < MAX_STEPS && calor_outline_needs_parent(extent, source); step++) {
    guint64 starter_address = calor_routine_map_find_starter(tables->routines, extent->symbol);
    if (starter_address == 0)
      return;

    CalorSourceRow directive = find_first_line(source);
    g_auto(CalorName) parent = { 0 };
    if (calor_symbol_outline(extent->symbol->name) == CALOR_OUTLINE_NAMED)
      parent = calor_routine_map_name(tables->routines, extent);
    calor_routine_source_clear(source);
    *extent = calor_routine_map_find(tables->routines, starter_address);
    *source = calor_debug_info_describe(tables->debug_info, extent->start, extent->end);
    guint32 call =
        find_starting_call(source, starter_address - extent->start, directive, parent.name);
    if (call != 0) {
      source->function = g_array_index(source->calls, CalorSourceCall, call - 1).function;
      *extent = (CalorExtent){ .kind = CALOR_EXTENT_UNNAMED };
    }
  }
}
