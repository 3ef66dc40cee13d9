#include "routine-map.h"

#include "disassembler.h"
#include "fde-ranges.h"
#include "linkage.h"

/* A larger function is stored in pieces. */
#define MAX_ROUTINE_SIZE ((guint64)4 << 20)

struct CalorRoutineMap {
  CalorSymbolList *symbols;
  CalorSections *sections; /* NULL for the kernel */
  GArray *code_sections;   /* a range map of section indexes */
  /* These are read on first use. */
  GArray *fdes, *stubs, *slots;
  GHashTable *starters;        /* from the address of an outlined body to one that refers to it */
  GHashTable *outline_parents; /* made on first use */
  GHashTable *divided_gaps;    /* from the start of a gap to a range map */
};

CalorRoutineMap *calor_routine_map_new(CalorElfFile *file, CalorSymbolList *symbols)
{
  CalorRoutineMap *map = g_new0(CalorRoutineMap, 1);

  map->symbols = symbols;
  map->sections = file ? calor_sections_new(file) : NULL;
  map->code_sections = calor_range_map_new();
  map->divided_gaps = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  for (gsize i = 0; file && i < map->sections->n_items; i++) {
    const GElf_Shdr *header = &map->sections->items[i].header;

    if (calor_section_is_code(&map->sections->items[i]))
      calor_range_map_add(map->code_sections, header->sh_addr, header->sh_addr + header->sh_size,
                          i);
  }
  calor_range_map_flatten(map->code_sections);
  return map;
}

void calor_routine_map_free(CalorRoutineMap *map)
{
  g_hash_table_unref(map->divided_gaps);
  g_clear_pointer(&map->starters, g_hash_table_unref);
  g_clear_pointer(&map->outline_parents, g_hash_table_unref);
  g_clear_pointer(&map->slots, g_array_unref);
  g_clear_pointer(&map->stubs, g_array_unref);
  g_clear_pointer(&map->fdes, g_array_unref);
  g_array_unref(map->code_sections);
  g_clear_pointer(&map->sections, calor_sections_free);
  g_free(map);
}

static const CalorSlot *find_slot(CalorRoutineMap *map, guint64 elf_address)
{
  if (!map->slots)
    map->slots = calor_linkage_read_slots(map->sections);
  return calor_linkage_find_slot(map->slots, elf_address);
}

static void limit_size(CalorRange *bounds, guint64 elf_address)
{
  if (bounds->end - bounds->start <= MAX_ROUTINE_SIZE)
    return;

  guint64 block = elf_address - elf_address % MAX_ROUTINE_SIZE;
  bounds->start = MAX(bounds->start, block);
  if (bounds->end - block > MAX_ROUTINE_SIZE)
    bounds->end = block + MAX_ROUTINE_SIZE;
}

static gboolean is_in_stub_section(const CalorRoutineMap *map, guint64 elf_address,
                                   CalorRange *bounds)
{
  const CalorRange *section = calor_range_map_narrow(map->code_sections, elf_address, bounds);

  return section && calor_linkage_has_stubs(&map->sections->items[section->value]);
}

static CalorExtent find_stub(CalorRoutineMap *map, guint64 elf_address, CalorRange *bounds)
{
  if (!map->stubs)
    map->stubs = calor_linkage_read_stubs(map->sections);

  const CalorRange *stub = calor_range_map_narrow(map->stubs, elf_address, bounds);
  return (CalorExtent){ .kind = CALOR_EXTENT_STUB, .origin = stub ? stub->value : 0 };
}

/* With neither symbol nor FDE, all that is certain is that a function starts where a call goes. */
static GArray *divide_gap(const CalorRoutineMap *map, const CalorRange *gap)
{
  CalorElfFile *file = map->sections->file;
  gsize size = gap->end - gap->start;
  const guint8 *code = calor_elf_file_read(file, gap->start, size);
  g_autoptr(GArray) calls = calor_disassemble_targets(calor_elf_file_architecture(file), code,
                                                      code ? size : 0, gap->start, TRUE);
  GArray *pieces = calor_range_map_new();

  for (guint i = 0; i < calls->len; i++) {
    guint64 target = g_array_index(calls, guint64, i);
    if (target > gap->start)
      calor_range_map_add(pieces, target, gap->end, 0);
  }
  calor_range_map_flatten(pieces);
  return pieces;
}

static void narrow_gap(CalorRoutineMap *map, guint64 elf_address, CalorRange *gap)
{
  limit_size(gap, elf_address);

  GArray *pieces = g_hash_table_lookup(map->divided_gaps, GSIZE_TO_POINTER(gap->start));
  if (!pieces) {
    pieces = divide_gap(map, gap);
    g_hash_table_insert(map->divided_gaps, GSIZE_TO_POINTER(gap->start), pieces);
  }
  calor_range_map_narrow(pieces, elf_address, gap);
}

static CalorExtent name_by(const CalorSymbol *symbol)
{
  return (CalorExtent){ .kind = CALOR_EXTENT_SYMBOL, .symbol = symbol };
}

static CalorExtent find_outside_symbols(CalorRoutineMap *map, guint64 elf_address,
                                        CalorRange *bounds)
{
  if (!map->fdes)
    map->fdes = calor_fde_ranges_read(map->sections);

  const CalorRange *fde = calor_range_map_narrow(map->fdes, elf_address, bounds);
  const CalorSymbol *unsized = NULL;
  if (fde) {
    unsized = calor_symbol_list_find_unsized(map->symbols, bounds->start, &(CalorRange){ 0 });
    if (unsized && unsized->elf_address == bounds->start)
      return name_by(unsized);
    return (CalorExtent){ .kind = CALOR_EXTENT_UNNAMED, .origin = bounds->start };
  }

  /* Only a table that lists every function can tell that no other one starts in between. */
  unsized = calor_symbol_list_find_unsized(map->symbols, elf_address, bounds);
  if (unsized && unsized->elf_address == bounds->start && unsized->is_from_full_table)
    return name_by(unsized);
  narrow_gap(map, elf_address, bounds);
  return (CalorExtent){ .kind = CALOR_EXTENT_UNNAMED, .origin = bounds->start };
}

static CalorExtent identify(CalorRoutineMap *map, guint64 elf_address, CalorRange *bounds)
{
  if (is_in_stub_section(map, elf_address, bounds))
    return find_stub(map, elf_address, bounds);

  const CalorSymbol *symbol = calor_symbol_list_find(map->symbols, elf_address, bounds);
  if (symbol)
    return name_by(symbol);
  if (!map->sections)
    return (CalorExtent){ .kind = CALOR_EXTENT_UNNAMED };
  return find_outside_symbols(map, elf_address, bounds);
}

CalorExtent calor_routine_map_find(CalorRoutineMap *map, guint64 elf_address)
{
  CalorRange bounds = { .end = G_MAXUINT64 };
  CalorExtent extent = identify(map, elf_address, &bounds);

  limit_size(&bounds, elf_address);
  extent.start = bounds.start;
  extent.end = bounds.end;
  return extent;
}

/* A recursive task may start itself, so code that is not outlined comes first. */
static GHashTable *find_starters(const CalorRoutineMap *map)
{
  g_autoptr(GHashTable) bodies = calor_symbol_list_find_outlined(map->symbols);
  g_autoptr(GArray) references = calor_linkage_find_references(map->sections, bodies);
  GHashTable *starters = g_hash_table_new(NULL, NULL);

  for (guint i = references->len; i-- > 0;) {
    CalorReference reference = g_array_index(references, CalorReference, i);
    gpointer body = GSIZE_TO_POINTER(reference.to_address);
    const CalorSymbol *from =
        calor_symbol_list_find(map->symbols, reference.from_address, &(CalorRange){ 0 });

    if (from && from->elf_address != reference.to_address
        && (calor_symbol_outline(from->name) == CALOR_OUTLINE_NONE
            || !g_hash_table_contains(starters, body)))
      g_hash_table_insert(starters, body, GSIZE_TO_POINTER(reference.from_address));
  }
  return starters;
}

guint64 calor_routine_map_find_starter(CalorRoutineMap *map, const CalorSymbol *body)
{
  if (!map->sections)
    return 0;
  if (!map->starters)
    map->starters = find_starters(map);
  return GPOINTER_TO_SIZE(g_hash_table_lookup(map->starters, GSIZE_TO_POINTER(body->elf_address)));
}

static CalorName name_symbol(const CalorRoutineMap *map, const char *symbol)
{
  CalorName name;

  calor_name_from_symbol(&name, symbol, calor_symbol_list_is_fortran(map->symbols));
  return name;
}

GHashTable *calor_routine_map_outline_parents(CalorRoutineMap *map)
{
  if (map->outline_parents)
    return map->outline_parents;

  g_autoptr(GHashTable) bodies = calor_symbol_list_find_outlined(map->symbols);
  GHashTableIter iterator;
  gpointer address;

  map->outline_parents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (g_hash_table_iter_init(&iterator, bodies);
       g_hash_table_iter_next(&iterator, &address, NULL);) {
    const CalorSymbol *body =
        calor_symbol_list_find(map->symbols, GPOINTER_TO_SIZE(address), &(CalorRange){ 0 });
    if (body && calor_symbol_outline(body->name) == CALOR_OUTLINE_NAMED) {
      g_auto(CalorName) parent = name_symbol(map, body->name);
      g_hash_table_add(map->outline_parents, g_steal_pointer(&parent.name));
    }
  }
  return map->outline_parents;
}

static CalorName name_plainly(char *text)
{
  return (CalorName){ text, g_strdup(text) };
}

static CalorName name_address(guint64 elf_address)
{
  return name_plainly(g_strdup_printf("func@0x%" G_GINT64_MODIFIER "x", elf_address));
}

static CalorName name_slot(const CalorRoutineMap *map, const CalorSlot *slot, const char *suffix)
{
  const CalorSymbol *own =
      calor_symbol_list_find(map->symbols, slot->target_address, &(CalorRange){ 0 });
  const char *symbol = slot->symbol ? slot->symbol : own ? own->name : NULL;
  CalorName name = symbol ? name_symbol(map, symbol) : name_address(slot->target_address);

  calor_name_append(&name, suffix);
  return name;
}

CalorName calor_routine_map_name(CalorRoutineMap *map, const CalorExtent *extent)
{
  if (extent->kind == CALOR_EXTENT_SYMBOL)
    return name_symbol(map, extent->symbol->name);
  if (extent->kind == CALOR_EXTENT_STUB) {
    const CalorSlot *slot = find_slot(map, extent->origin);
    return slot ? name_slot(map, slot, "@plt") : name_plainly(g_strdup("[PLT]"));
  }
  return map->sections ? name_address(extent->origin)
                       : name_plainly(g_strdup("[Unknown kernel code]"));
}

char *calor_routine_map_label(CalorRoutineMap *map, guint64 elf_address)
{
  CalorRange bounds = { .end = G_MAXUINT64 };
  const CalorSymbol *symbol = calor_symbol_list_find(map->symbols, elf_address, &bounds);
  const CalorSlot *slot = NULL;
  g_auto(CalorName) name = { 0 };

  if (is_in_stub_section(map, elf_address, &bounds)) {
    CalorExtent stub = find_stub(map, elf_address, &bounds);
    name = calor_routine_map_name(map, &stub);
  } else if (symbol) {
    name = name_symbol(map, symbol->name);
  } else if (map->sections && (slot = find_slot(map, elf_address))) {
    name = name_slot(map, slot, "@got");
  }
  return g_steal_pointer(&name.name);
}
