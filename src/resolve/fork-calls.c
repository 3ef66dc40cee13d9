#include "fork-calls.h"

#include "disassembler.h"

static gboolean is_fork(const CalorModuleTables *tables, const CalorInstruction *instruction)
{
  g_autofree char *target =
      instruction->flow == CALOR_FLOW_CALL && instruction->target_address != 0
          ? calor_routine_map_label(tables->routines, instruction->target_address)
          : NULL;

  return target && g_str_has_prefix(target, "GOMP_parallel");
}

static CalorSourceRow leave_strangers(const CalorRoutineSource *source, CalorSourceRow row,
                                      GHashTable *parents)
{
  while (row.call != 0) {
    const CalorSourceCall *call = &g_array_index(source->calls, CalorSourceCall, row.call - 1);
    if (g_hash_table_contains(parents, call->function->names.name))
      break;
    row = (CalorSourceRow){ row.offset, call->file, call->line, call->parent };
  }
  return row;
}

void calor_fork_calls_repair(const CalorModuleTables *tables, guint64 start, guint64 end,
                             CalorRoutineSource *source)
{
  GHashTable *parents =
      source->calls->len > 0 ? calor_routine_map_outline_parents(tables->routines) : NULL;
  const guint8 *code = parents && g_hash_table_size(parents) > 0
                           ? calor_elf_file_read(tables->file, start, end - start)
                           : NULL;
  g_autoptr(GArray) instructions =
      code ? calor_disassemble(calor_elf_file_architecture(tables->file), code, end - start, start,
                               FALSE)
           : NULL;
  GArray *rows = source->rows;

  for (guint i = 0, at = 0; instructions && i < instructions->len; i++) {
    const CalorInstruction *instruction = &g_array_index(instructions, CalorInstruction, i);
    guint32 offset = instruction->elf_address - start;

    while (at + 1 < rows->len && g_array_index(rows, CalorSourceRow, at + 1).offset <= offset)
      at++;

    CalorSourceRow old = g_array_index(rows, CalorSourceRow, at);
    if (old.call == 0 || !is_fork(tables, instruction))
      continue;

    /* The rest of the row has no position of its own either. */
    CalorSourceRow repaired = leave_strangers(source, old, parents);
    repaired.offset = offset;
    if (old.offset == offset)
      g_array_index(rows, CalorSourceRow, at) = repaired;
    else if (repaired.call != old.call)
      g_array_insert_val(rows, at + 1, repaired);
  }
}
