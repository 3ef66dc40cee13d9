#include "debug-info.h"

#include "dwarf-image.h"
#include "line-program.h"
#include "range-map.h"

#include <dwarf.h>

struct CalorDebugInfo {
  CalorElfFile *file;
  CalorDwarfImage *image, *supplement;
  Dwarf *in_place;
  gboolean has_tried_in_place;
  CalorDwarfUnits *units;
  /* Range maps of units: those in .debug_aranges, and the rest, which is indexed on first use. */
  GArray *listed_units, *other_units;
  GHashTable *code_units; /* by Dwarf_CU */
  GHashTable *functions;  /* by the position of the entry */
  const char *missing_split_file;
};

typedef struct {
  Dwarf_CU *handle, *full;
  GArray *line_map;
} CodeUnit;

/* The inlined calls of one routine, while they are collected. */
typedef struct {
  CalorDebugInfo *info;
  CalorRoutineSource *source;
  guint64 start, end;
  GArray *call_map; /* a range map of CalorSourceRow.call */
} CallWalk;

/* When several units have a copy of an inline function, the linker keeps the first and may point
 * the others at it. So the unit with the lowest offset gets the highest value. */
static guint64 flip(guint64 unit_offset)
{
  return ~unit_offset;
}

static GArray *read_listed_units(Dwarf *dwarf)
{
  GArray *map = calor_range_map_new();
  Dwarf_Aranges *listed = NULL;
  gsize count = 0;

  if (dwarf_getaranges(dwarf, &listed, &count) != 0)
    return map;
  for (gsize i = 0; i < count; i++) {
    Dwarf_Addr start = 0;
    Dwarf_Word size = 0;
    Dwarf_Off offset = 0;

    if (dwarf_getarangeinfo(dwarf_onearange(listed, i), &start, &size, &offset) == 0
        && calor_dwarf_address_is_live(start))
      calor_range_map_add(map, start, start + size, flip(offset));
  }
  calor_range_map_flatten(map);
  return map;
}

static GArray *index_other_units(const CalorDebugInfo *info)
{
  GArray *map = calor_range_map_new();
  g_autoptr(GHashTable) listed = g_hash_table_new(g_int64_hash, g_int64_equal);
  Dwarf_Die die;
  guint8 type = 0;

  for (guint i = 0; i < info->listed_units->len; i++)
    g_hash_table_add(listed, &g_array_index(info->listed_units, CalorRange, i).value);
  for (Dwarf_CU *unit = NULL;
       dwarf_get_units(info->image->dwarf, unit, &unit, NULL, &type, &die, NULL) == 0;) {
    if (type != DW_UT_compile && type != DW_UT_skeleton)
      continue;
    guint64 value = flip(dwarf_dieoffset(&die));
    if (!g_hash_table_contains(listed, &value))
      calor_die_add_ranges(&die, map, value);
  }
  calor_range_map_flatten(map);
  return map;
}

static void free_code_unit(gpointer data)
{
  CodeUnit *unit = data;

  g_array_unref(unit->line_map);
  g_free(unit);
}

static void free_function(gpointer data)
{
  CalorSourceFunction *function = data;

  calor_name_clear(&function->names);
  g_free(function);
}

CalorDebugInfo *calor_debug_info_new(CalorElfFile *file, CalorElfFile *supplement)
{
  CalorDwarfImage *image = calor_dwarf_image_new(file);

  if (!image)
    return NULL;

  CalorDebugInfo *info = g_new0(CalorDebugInfo, 1);
  info->file = calor_elf_file_ref(file);
  info->image = image;
  info->supplement = supplement ? calor_dwarf_image_new(supplement) : NULL;
  if (info->supplement)
    dwarf_setalt(image->dwarf, info->supplement->dwarf);
  info->units = calor_dwarf_units_new();
  info->listed_units = read_listed_units(image->dwarf);
  info->code_units = g_hash_table_new_full(NULL, NULL, NULL, free_code_unit);
  info->functions = g_hash_table_new_full(NULL, NULL, NULL, free_function);
  return info;
}

void calor_debug_info_free(CalorDebugInfo *info)
{
  g_hash_table_unref(info->functions);
  g_hash_table_unref(info->code_units);
  g_clear_pointer(&info->other_units, g_array_unref);
  g_array_unref(info->listed_units);
  calor_dwarf_units_free(info->units);
  dwarf_end(info->in_place);
  calor_dwarf_image_free(info->image);
  g_clear_pointer(&info->supplement, calor_dwarf_image_free);
  calor_elf_file_unref(info->file);
  g_free(info);
}

static gboolean find_unit(CalorDebugInfo *info, guint64 elf_address, Dwarf_Die *unit)
{
  const CalorRange *range = calor_range_map_find(info->listed_units, elf_address);

  if (!range) {
    if (!info->other_units)
      info->other_units = index_other_units(info);
    range = calor_range_map_find(info->other_units, elf_address);
  }
  return range && dwarf_offdie(info->image->dwarf, flip(range->value), unit);
}

static Dwarf_CU *open_split_unit(Dwarf_Die *skeleton)
{
  Dwarf_Die split = { 0 };

  if (skeleton)
    dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
  return split.cu;
}

static Dwarf_CU *open_moved_split_unit(CalorDebugInfo *info, Dwarf_Die *skeleton)
{
  if (!info->has_tried_in_place)
    info->in_place = calor_dwarf_open_in_place(info->file);
  info->has_tried_in_place = TRUE;
  return open_split_unit(
      dwarf_offdie(info->in_place, dwarf_dieoffset(skeleton), &(Dwarf_Die){ 0 }));
}

/* The unit that holds the functions of `unit`, which for a skeleton is in a .dwo file. */
static Dwarf_CU *find_full_unit(CalorDebugInfo *info, Dwarf_Die *unit)
{
  guint8 type = 0;

  dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL);
  if (type != DW_UT_skeleton)
    return unit->cu;

  Dwarf_CU *split = open_split_unit(unit);
  if (!split)
    split = open_moved_split_unit(info, unit);
  if (split) {
    calor_dwarf_detach_from_file(dwarf_cu_getdwarf(split));
    calor_dwarf_units_set_skeleton(info->units, split, unit);
    return split;
  }
  if (!info->missing_split_file)
    info->missing_split_file = calor_die_string(
        unit, dwarf_hasattr(unit, DW_AT_dwo_name) ? DW_AT_dwo_name : DW_AT_GNU_dwo_name);
  return unit->cu;
}

/* Returns NULL for a function with no name. */
static const CalorSourceFunction *get_function(CalorDebugInfo *info, Dwarf_Die *die)
{
  Dwarf_Attribute attribute;
  Dwarf_Die origin;

  if (!dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin))
    origin = *die;

  CalorSourceFunction *function = g_hash_table_lookup(info->functions, origin.addr);
  if (!function) {
    function = g_new(CalorSourceFunction, 1);
    *function = calor_dwarf_function_describe(info->units, die);
    g_hash_table_insert(info->functions, origin.addr, function);
  }
  return function->names.name ? function : NULL;
}

/* GCC splits a function, inlines the part back, and records that as a call from its first line. */
static gboolean is_rejoined_part(Dwarf_Die *die, const CalorSourceCall *call,
                                 const CalorSourceFunction *caller)
{
  return caller && g_str_equal(caller->names.full_name, call->function->names.full_name)
         && (call->line == 0
             || (call->line == caller->line
                 && calor_die_number(die, DW_AT_call_column)
                        == calor_die_number(die, DW_AT_decl_column)));
}

/* Returns whether any of the entry's code is in the routine. */
static gboolean add_call_ranges(CallWalk *walk, Dwarf_Die *die)
{
  GArray *map = walk->call_map;
  guint first = map->len, n_kept = first;

  calor_die_add_ranges(die, map, walk->source->calls->len + 1);
  for (guint i = first; i < map->len; i++) {
    CalorRange range = g_array_index(map, CalorRange, i);
    if (range.start < walk->end && range.end > walk->start)
      g_array_index(map, CalorRange, n_kept++) = range;
  }
  g_array_set_size(map, n_kept);
  return n_kept > first;
}

static gboolean visit_call(Dwarf_Die *die, gpointer *parent, gpointer data)
{
  CallWalk *walk = data;
  GArray *calls = walk->source->calls;
  int tag = dwarf_tag(die);

  if (tag != DW_TAG_inlined_subroutine)
    return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;

  CalorSourceCall call = {
    .parent = GPOINTER_TO_UINT(*parent),
    .function = get_function(walk->info, die),
    .line = (guint32)calor_die_number(die, DW_AT_call_line),
  };
  const CalorSourceFunction *caller =
      call.parent ? g_array_index(calls, CalorSourceCall, call.parent - 1).function
                  : walk->source->function;
  if (!call.function || call.function->is_outlined || is_rejoined_part(die, &call, caller))
    return TRUE;
  if (!add_call_ranges(walk, die))
    return FALSE;
  if (call.line > 0)
    call.file = calor_dwarf_units_file_of(walk->info->units, die, DW_AT_call_file);
  g_array_append_val(calls, call);
  *parent = GUINT_TO_POINTER(calls->len);
  return TRUE;
}

static const CodeUnit *get_code_unit(CalorDebugInfo *info, Dwarf_Die *die)
{
  CodeUnit *unit = g_hash_table_lookup(info->code_units, die->cu);
  GBytes *programs = info->image->line_programs;

  if (!unit) {
    unit = g_new(CodeUnit, 1);
    unit->handle = die->cu;
    unit->full = find_full_unit(info, die);
    unit->line_map = programs && dwarf_hasattr(die, DW_AT_stmt_list)
                         ? calor_line_program_run(programs, calor_die_number(die, DW_AT_stmt_list))
                         : calor_range_map_new();
    g_hash_table_insert(info->code_units, die->cu, unit);
  }
  return unit;
}

static void add_rows(const CallWalk *walk, const CodeUnit *unit)
{
  CalorSourceRow previous = { 0 };

  for (guint64 address = walk->start; address < walk->end;) {
    CalorRange bounds = { address, walk->end };
    const CalorRange *line = calor_range_map_narrow(unit->line_map, address, &bounds);
    const CalorRange *call = calor_range_map_narrow(walk->call_map, address, &bounds);
    CalorSourceRow row = { .offset = address - walk->start, .call = call ? call->value : 0 };

    if (line && (guint32)line->value != 0)
      row.file = calor_dwarf_units_file(walk->info->units, unit->handle, line->value >> 32);
    if (row.file)
      row.line = (guint32)line->value;
    if (row.offset == 0 || row.file != previous.file || row.line != previous.line
        || row.call != previous.call)
      g_array_append_val(walk->source->rows, row);
    previous = row;
    address = bounds.end;
  }
}

/* The first byte of an OpenMP body names its region. It gets the line of the directive, which has
 * no code of its own in a body with no prologue. */
static void start_at_directive(const CallWalk *walk, const CodeUnit *unit, Dwarf_Die *unit_die)
{
  GArray *rows = walk->source->rows;
  CalorSourceRow *first = &g_array_index(rows, CalorSourceRow, 0);
  guint64 value = calor_line_program_first_statement(
      walk->info->image->line_programs, calor_die_number(unit_die, DW_AT_stmt_list), walk->start);
  CalorSourceRow row = { .line = (guint32)value };

  if (row.line != 0)
    row.file = calor_dwarf_units_file(walk->info->units, unit->handle, value >> 32);
  if (!row.file || (row.file == first->file && row.line == first->line && first->call == 0))
    return;
  if ((rows->len > 1 ? first[1].offset : walk->end - walk->start) == 1) {
    *first = row;
  } else {
    first->offset = 1;
    g_array_prepend_val(rows, row);
  }
}

CalorRoutineSource calor_debug_info_describe(CalorDebugInfo *info, guint64 start, guint64 end)
{
  CalorRoutineSource source = {
    .calls = g_array_new(FALSE, FALSE, sizeof(CalorSourceCall)),
    .rows = g_array_new(FALSE, FALSE, sizeof(CalorSourceRow)),
  };
  Dwarf_Die die;

  if (!info || !find_unit(info, start, &die))
    return source;

  const CodeUnit *unit = get_code_unit(info, &die);
  g_autoptr(GArray) call_map = calor_range_map_new();
  CallWalk walk = { info, &source, start, end, call_map };
  CalorScope *function = calor_dwarf_units_find_function(info->units, unit->full, start);
  if (function) {
    source.function = get_function(info, &function->die);
    calor_die_walk(&function->die, NULL, visit_call, &walk);
    calor_range_map_flatten(call_map);
  }
  add_rows(&walk, unit);
  if (source.function && source.function->is_outlined && start < end && unit->line_map->len > 0)
    start_at_directive(&walk, unit, &die);
  return source;
}

void calor_routine_source_clear(CalorRoutineSource *source)
{
  g_clear_pointer(&source->calls, g_array_unref);
  g_clear_pointer(&source->rows, g_array_unref);
}

const char *calor_debug_info_missing_split_file(const CalorDebugInfo *info)
{
  return info->missing_split_file;
}
