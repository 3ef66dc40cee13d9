#include "linkage.h"

#include "disassembler.h"
#include "range-map.h"

enum {
  STUB_SIZE = 16,
  MAX_STUB_SECTION_SIZE = 4 << 20,
};

static int compare_slots(gconstpointer first, gconstpointer second)
{
  const CalorSlot *a = first, *b = second;

  return (a->elf_address > b->elf_address) - (a->elf_address < b->elf_address);
}

static const char *find_symbol_name(const CalorSections *sections, gsize table_index, gsize index)
{
  GElf_Sym symbol;

  if (table_index >= sections->n_items)
    return NULL;

  const CalorSection *table = &sections->items[table_index];
  if (!gelf_getsym(calor_sections_table(sections, table), (int)index, &symbol))
    return NULL;
  return calor_sections_string(sections, table, symbol.st_name);
}

static void read_relocations(GArray *slots, const CalorSections *sections,
                             const CalorSection *table)
{
  const CalorSection *got = calor_sections_find(sections, ".got");
  Elf_Data *entries = calor_sections_table(sections, table);
  GElf_Rela entry;

  for (int i = 0; gelf_getrela(entries, i, &entry); i++) {
    guint type = GELF_R_TYPE(entry.r_info);
    CalorSlot slot = { .elf_address = entry.r_offset };
    gboolean is_in_got = got && entry.r_offset - got->header.sh_addr < got->header.sh_size;

    if (type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT)
      slot.symbol = find_symbol_name(sections, table->header.sh_link, GELF_R_SYM(entry.r_info));
    else if (type == R_X86_64_IRELATIVE || (type == R_X86_64_RELATIVE && is_in_got))
      slot.target_address = (guint64)entry.r_addend;
    if (slot.symbol || slot.target_address)
      g_array_append_val(slots, slot);
  }
}

GArray *calor_linkage_read_slots(const CalorSections *sections)
{
  GArray *slots = g_array_new(FALSE, FALSE, sizeof(CalorSlot));
  GElf_Ehdr header;

  if (!gelf_getehdr(sections->elf, &header) || header.e_machine != EM_X86_64)
    return slots;
  for (gsize i = 0; i < sections->n_items; i++) {
    const CalorSection *section = &sections->items[i];

    if (section->header.sh_type == SHT_RELA && (section->header.sh_flags & SHF_ALLOC))
      read_relocations(slots, sections, section);
  }
  g_array_sort(slots, compare_slots);
  return slots;
}

const CalorSlot *calor_linkage_find_slot(const GArray *slots, guint64 elf_address)
{
  CalorSlot wanted = { .elf_address = elf_address };

  if (slots->len == 0)
    return NULL;
  return bsearch(&wanted, slots->data, slots->len, sizeof wanted, compare_slots);
}

gboolean calor_linkage_has_stubs(const CalorSection *section)
{
  return section->data && calor_section_is_code(section)
         && (g_str_has_prefix(section->name, ".plt") || g_str_equal(section->name, ".iplt"));
}

/* Linkers differ in the size and order of stubs, and few state an entry size. But each stub has one
 * jump through its slot, which comes first unless the stub starts with endbr64. */
static void read_stub_section(GArray *map, const CalorSection *section, const char *architecture)
{
  static const guint8 endbr64[] = { 0xf3, 0x0f, 0x1e, 0xfa };
  guint64 base = section->header.sh_addr, size = section->header.sh_size;
  g_autoptr(GArray) code = calor_disassemble(architecture, section->data, size, base, FALSE);

  for (guint i = 0; code && i < code->len; i++) {
    const CalorInstruction *jump = &g_array_index(code, CalorInstruction, i);
    guint64 offset = jump->elf_address - base, entry = offset - offset % STUB_SIZE;

    if (jump->flow != CALOR_FLOW_JUMP || jump->target_address <= base + size)
      continue;
    if (entry + sizeof endbr64 <= offset
        && memcmp(section->data + entry, endbr64, sizeof endbr64) == 0)
      offset = entry;
    calor_range_map_add(map, base + offset, base + MIN(entry + STUB_SIZE, size),
                        jump->target_address);
  }
}

GArray *calor_linkage_read_stubs(const CalorSections *sections)
{
  GArray *map = calor_range_map_new();

  for (gsize i = 0; i < sections->n_items; i++) {
    const CalorSection *section = &sections->items[i];

    if (calor_linkage_has_stubs(section) && section->header.sh_size <= MAX_STUB_SECTION_SIZE)
      read_stub_section(map, section, calor_elf_file_architecture(sections->file));
  }
  calor_range_map_flatten(map);
  return map;
}

/* The address in the four bytes at `offset`, or 0. Decoding a whole module would take seconds, and
 * other bytes hardly ever match both an opcode and a wanted address. */
static guint64 read_operand(const CalorSection *code, gsize offset)
{
  const guint8 *at = code->data + offset;
  gboolean is_relative = at[-1] == 0xe8 || at[-1] == 0xe9                /* call, jmp */
                         || (at[-2] == 0x8d && (at[-1] & 0xc7) == 0x05); /* lea */
  gboolean is_absolute = (at[-1] & 0xf8) == 0xb8 || (at[-2] == 0xc7 && at[-1] >= 0xc0); /* mov */
  gint32 operand = 0;

  memcpy(&operand, at, sizeof operand);
  if (is_relative)
    return code->header.sh_addr + offset + sizeof operand + (guint64)operand;
  return is_absolute ? (guint32)operand : 0;
}

GArray *calor_linkage_find_references(const CalorSections *sections, GHashTable *addresses)
{
  GArray *references = g_array_new(FALSE, FALSE, sizeof(CalorReference));

  for (gsize i = 0; i < sections->n_items; i++) {
    const CalorSection *code = &sections->items[i];
    gsize size = calor_section_is_code(code) && code->data ? code->header.sh_size : 0;

    for (gsize offset = 2; offset + sizeof(gint32) <= size; offset++) {
      CalorReference reference = { code->header.sh_addr + offset, read_operand(code, offset) };
      if (reference.to_address
          && g_hash_table_contains(addresses, GSIZE_TO_POINTER(reference.to_address)))
        g_array_append_val(references, reference);
    }
  }
  return references;
}
