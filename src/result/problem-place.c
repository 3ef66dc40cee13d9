#include "problem-place.h"

/* Wrappers nest a few calls deep, and a hostile stack may have millions of frames. */
enum {
  MAX_SKIPPED_FRAMES = 32
};

static gboolean is_system_header(const CalorSourceFileInfo *file)
{
  return file
         && (g_str_has_prefix(file->path, "/usr/include/") || strstr(file->path, "/include/c++/"));
}

static void set_line(CalorProblemPlace *place, const CalorSymbolTable *table,
                     const CalorRoutine *routine, CalorLineRow row)
{
  guint32 function =
      row.inline_call ? routine->calls[row.inline_call - 1].function : routine->function;

  place->function = g_array_index(table->functions, CalorFunctionInfo, function).name ?: "";
  place->file = row.file ? &g_array_index(table->files, CalorSourceFileInfo, row.file) : NULL;
  place->line = row.line;
}

static CalorProblemPlace place_frame(const CalorStream *stream, guint32 id,
                                     const CalorSymbolFinder *symbols)
{
  const CalorFrame *frame = &g_array_index(stream->frames, CalorFrame, id);
  const CalorModuleInfo *module = &g_array_index(stream->modules, CalorModuleInfo, frame->module);
  const CalorSymbolTable *table = symbols->find(module, symbols->user_data);
  guint64 address = calor_frame_lookup_address(frame->elf_address, frame->is_return_address);
  const CalorRoutine *routine = table ? calor_symbol_table_routine(table, address) : NULL;
  CalorProblemPlace place = { id, module->path, "", address };

  if (!routine)
    return place;

  const CalorLineRow *found = calor_routine_row(routine, address);
  CalorLineRow row = found ? *found : (CalorLineRow){ 0 };
  set_line(&place, table, routine, row);
  while (row.inline_call && is_system_header(place.file)) {
    const CalorInlineCall *call = &routine->calls[row.inline_call - 1];
    row = (CalorLineRow){ 0, call->call_file, call->call_line, call->parent };
    set_line(&place, table, routine, row);
  }
  return place;
}

CalorProblemPlace calor_problem_place_find(const CalorStream *stream, guint32 stack,
                                           const CalorSymbolFinder *symbols)
{
  CalorProblemPlace leaf = { 0, "", "" };

  for (guint depth = 0; stack != 0 && depth < MAX_SKIPPED_FRAMES; depth++) {
    const CalorStack *node = &g_array_index(stream->stacks, CalorStack, stack);
    if (g_array_index(stream->frames, CalorFrame, node->frame).name)
      break;

    CalorProblemPlace place = place_frame(stream, node->frame, symbols);
    /* Above a header's code, a caller with no line or in another module is a library's. */
    if (depth == 0)
      leaf = place;
    else if (!place.file || !g_str_equal(place.module_path, leaf.module_path))
      break;
    if (!is_system_header(place.file))
      return place;
    stack = node->parent;
  }
  return leaf;
}
