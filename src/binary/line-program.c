#include "line-program.h"

#include "byte-cursor.h"
#include "range-map.h"

#include <dwarf.h>

typedef struct {
  guint64 address;
  guint32 file, line;
  gboolean is_statement;
} Row;

typedef struct {
  CalorByteCursor program;
  guint8 instruction_size, line_range, opcode_base;
  gint8 line_base;
  const guint8 *operand_counts; /* of the opcodes from 1 up to opcode_base */
  Row row, previous;
  gboolean starts_with_statement, has_previous, is_discarded;
  GArray *map; /* or NULL, to find only this: */
  guint64 wanted_address, first_statement;
} Machine;

static gboolean read_header(Machine *machine, CalorByteCursor section)
{
  guint64 length = calor_bytes_fixed(&section, 4);
  gsize offset_size = length == G_MAXUINT32 ? 8 : 4;
  CalorByteCursor unit =
      calor_bytes_take(&section, offset_size == 8 ? calor_bytes_fixed(&section, 8) : length);
  guint64 version = calor_bytes_fixed(&unit, 2);

  calor_bytes_take(&unit, version >= 5 ? 2 : 0); /* the sizes of an address and a selector */
  CalorByteCursor header = calor_bytes_take(&unit, calor_bytes_fixed(&unit, offset_size));
  machine->program = unit;
  machine->instruction_size = calor_bytes_fixed(&header, 1);
  calor_bytes_take(&header, version >= 4 ? 1 : 0); /* operations per instruction */
  machine->starts_with_statement = calor_bytes_fixed(&header, 1) != 0;
  machine->line_base = (gint8)calor_bytes_fixed(&header, 1);
  machine->line_range = calor_bytes_fixed(&header, 1);
  machine->opcode_base = calor_bytes_fixed(&header, 1);
  machine->operand_counts = header.at;
  return version >= 2 && version <= 5 && machine->line_range > 0 && machine->opcode_base > 0
         && calor_bytes_left(&header) >= machine->opcode_base - 1U;
}

static void start_sequence(Machine *machine)
{
  machine->row = (Row){ .file = 1, .line = 1, .is_statement = machine->starts_with_statement };
  machine->has_previous = FALSE;
  machine->is_discarded = TRUE;
}

static guint64 pack(const Row *row)
{
  return (guint64)row->file << 32 | row->line;
}

/* Of several rows at one address, only the last describes the instruction there. */
static void emit_row(Machine *machine)
{
  const Row *previous = &machine->previous;
  gboolean is_live = machine->has_previous && !machine->is_discarded;

  if (is_live && machine->map)
    calor_range_map_add(machine->map, previous->address, machine->row.address, pack(previous));
  else if (is_live && previous->address == machine->wanted_address && previous->is_statement
           && machine->first_statement == 0)
    machine->first_statement = pack(previous);
  machine->previous = machine->row;
  machine->has_previous = TRUE;
}

static void run_extended(Machine *machine)
{
  CalorByteCursor operands =
      calor_bytes_take(&machine->program, calor_bytes_leb128(&machine->program, FALSE));
  guint8 opcode = calor_bytes_fixed(&operands, 1);

  if (opcode == DW_LNE_end_sequence) {
    emit_row(machine);
    start_sequence(machine);
  } else if (opcode == DW_LNE_set_address) {
    machine->row.address = calor_bytes_fixed(&operands, calor_bytes_left(&operands));
    if (!machine->has_previous)
      machine->is_discarded = !calor_dwarf_address_is_live(machine->row.address);
  }
}

static void advance(Machine *machine, guint64 n_instructions)
{
  machine->row.address += n_instructions * machine->instruction_size;
}

static void run_standard(Machine *machine, guint8 opcode)
{
  CalorByteCursor *program = &machine->program;

  switch (opcode) {
  case DW_LNS_copy:
    emit_row(machine);
    break;
  case DW_LNS_advance_pc:
    advance(machine, calor_bytes_leb128(program, FALSE));
    break;
  case DW_LNS_advance_line:
    machine->row.line += (guint32)calor_bytes_leb128(program, TRUE);
    break;
  case DW_LNS_set_file:
    machine->row.file = (guint32)calor_bytes_leb128(program, FALSE);
    break;
  case DW_LNS_negate_stmt:
    machine->row.is_statement = !machine->row.is_statement;
    break;
  case DW_LNS_const_add_pc:
    advance(machine, (G_MAXUINT8 - machine->opcode_base) / machine->line_range);
    break;
  case DW_LNS_fixed_advance_pc:
    machine->row.address += calor_bytes_fixed(program, 2);
    break;
  default:
    for (guint i = 0; i < machine->operand_counts[opcode - 1]; i++)
      calor_bytes_leb128(program, FALSE);
  }
}

static void run_special(Machine *machine, guint8 opcode)
{
  int step = opcode - machine->opcode_base;

  advance(machine, (guint64)(step / machine->line_range));
  machine->row.line += (guint32)(machine->line_base + step % machine->line_range);
  emit_row(machine);
}

static void run(Machine *machine, GBytes *line_programs, guint64 offset)
{
  gsize size = 0;
  const guint8 *section = g_bytes_get_data(line_programs, &size);

  if (offset >= size
      || !read_header(machine, (CalorByteCursor){ section + offset, section + size }))
    return;

  start_sequence(machine);
  while (calor_bytes_left(&machine->program) > 0 && machine->first_statement == 0) {
    guint8 opcode = *machine->program.at++;

    if (opcode >= machine->opcode_base)
      run_special(machine, opcode);
    else if (opcode == 0)
      run_extended(machine);
    else
      run_standard(machine, opcode);
  }
}

GArray *calor_line_program_run(GBytes *line_programs, guint64 offset)
{
  Machine machine = { .map = calor_range_map_new() };

  run(&machine, line_programs, offset);
  calor_range_map_flatten(machine.map);
  return machine.map;
}

guint64 calor_line_program_first_statement(GBytes *line_programs, guint64 offset,
                                           guint64 elf_address)
{
  Machine machine = { .wanted_address = elf_address };

  run(&machine, line_programs, offset);
  return machine.first_statement;
}
