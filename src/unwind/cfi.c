#include "cfi.h"

#include "debug-file.h"
#include "elf-sections.h"
#include "processor.h"

#include <dwarf.h>
#include <stdlib.h>

typedef struct {
  gboolean is_opened;
  GBytes *image;
  Elf *elf;
  Dwarf *dwarf; /* owns `rows` where it is set */
  Dwarf_CFI *rows;
} Source;

static void open_eh_frame(CalorCfi *cfi, Source *source);
static void open_debug_frame(CalorCfi *cfi, Source *source);
static void open_debug_file(CalorCfi *cfi, Source *source);

static void (*const openers[])(CalorCfi *, Source *) = {
  open_eh_frame,
  open_debug_frame,
  open_debug_file,
};

struct CalorCfi {
  CalorElfFile *file;
  GStrv search_dirs;
  Source sources[G_N_ELEMENTS(openers)];
};

static Elf *begin_elf(GBytes *image)
{
  return elf_memory((char *)g_bytes_get_data(image, NULL), g_bytes_get_size(image));
}

static void open_eh_frame(CalorCfi *cfi, Source *source)
{
  source->elf = begin_elf(calor_elf_file_bytes(cfi->file));
  source->rows = dwarf_getcfi_elf(source->elf);
}

/* libdw inflates every debug section of a file that it opens, which can take seconds. So it is
 * given a file that has this section alone. */
static GBytes *wrap_debug_frame(GBytes *content)
{
  typedef struct {
    Elf64_Ehdr file;
    Elf64_Shdr sections[3];
    char names[16];
  } Head;
  gsize size = g_bytes_get_size(content);
  const Head head = {
    .file = { { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
              .e_type = ET_DYN,
              .e_machine = CALOR_PROCESSOR_MACHINE,
              .e_version = EV_CURRENT,
              .e_shoff = offsetof(Head, sections),
              .e_shentsize = sizeof(Elf64_Shdr),
              .e_shnum = 3,
              .e_shstrndx = 1 },
    .sections[1] = { 0, SHT_STRTAB, .sh_offset = offsetof(Head, names),
                     .sh_size = sizeof head.names },
    .sections[2] = { 1, SHT_PROGBITS, .sh_offset = sizeof head, .sh_size = size },
    .names = "\0.debug_frame",
  };
  GString *image = g_string_new_len((const char *)&head, sizeof head);

  g_string_append_len(image, g_bytes_get_data(content, NULL), (gssize)size);
  return g_string_free_to_bytes(image);
}

static void load_debug_frame(CalorElfFile *file, Source *source)
{
  g_autoptr(CalorSections) sections = calor_sections_new(file);
  const CalorSection *section = calor_sections_find(sections, ".debug_frame");
  g_autoptr(GBytes) content = section ? calor_sections_load(sections, section) : NULL;

  if (!content)
    return;
  source->image = wrap_debug_frame(content);
  source->elf = begin_elf(source->image);
  source->dwarf = dwarf_begin_elf(source->elf, DWARF_C_READ, NULL);
  source->rows = dwarf_getcfi(source->dwarf);
}

static void open_debug_frame(CalorCfi *cfi, Source *source)
{
  load_debug_frame(cfi->file, source);
}

static void open_debug_file(CalorCfi *cfi, Source *source)
{
  g_autoptr(CalorElfFile) file =
      calor_debug_file_find(cfi->file, (const char *const *)cfi->search_dirs);

  if (file)
    load_debug_frame(file, source);
}

CalorCfi *calor_cfi_new(CalorElfFile *file, const char *const *search_dirs)
{
  CalorCfi *cfi = g_new0(CalorCfi, 1);

  cfi->file = calor_elf_file_ref(file);
  cfi->search_dirs = g_strdupv((GStrv)search_dirs);
  return cfi;
}

void calor_cfi_free(CalorCfi *cfi)
{
  for (gsize i = 0; i < G_N_ELEMENTS(cfi->sources); i++) {
    Source *source = &cfi->sources[i];
    if (source->dwarf)
      dwarf_end(source->dwarf);
    else
      dwarf_cfi_end(source->rows);
    elf_end(source->elf);
    g_clear_pointer(&source->image, g_bytes_unref);
  }
  g_strfreev(cfi->search_dirs);
  calor_elf_file_unref(cfi->file);
  g_free(cfi);
}

/* Registers with no rule count as unchanged: libdw calls some callee-saved ones undefined. */
static gint16 reduce_register(Dwarf_Frame *row, int number)
{
  Dwarf_Op storage[3], *ops;
  size_t n_ops;

  if (dwarf_frame_register(row, number, storage, &ops, &n_ops) != 0)
    return CALOR_SLOT_LOST;
  if (n_ops == 0)
    return CALOR_SLOT_UNCHANGED;
  if (n_ops == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst)
    return calor_unwind_rule_slot((gint64)ops[1].number);
  return CALOR_SLOT_LOST;
}

static gboolean is_undefined(Dwarf_Frame *row, int number)
{
  Dwarf_Op storage[3], *ops;
  size_t n_ops;

  return dwarf_frame_register(row, number, storage, &ops, &n_ops) == 0 && n_ops == 0 && ops;
}

/* It is not in longjmp and its kin, which move to another frame. */
static gboolean is_stack_pointer_the_cfa(Dwarf_Frame *row)
{
  Dwarf_Op storage[3], *ops;
  size_t n_ops;

  return dwarf_frame_register(row, CALOR_REGISTER_SP, storage, &ops, &n_ops) == 0
         && (n_ops == 0 || (n_ops == 2 && ops == storage && ops[1].atom == DW_OP_stack_value));
}

static gboolean reduce_to_slots(Dwarf_Frame *row, CalorUnwindRule *rule)
{
  Dwarf_Op *ops;
  size_t n_ops;

  if (dwarf_frame_cfa(row, &ops, &n_ops) != 0 || n_ops != 1 || ops->atom != DW_OP_bregx
      || ops->number >= CALOR_N_REGISTERS || !is_stack_pointer_the_cfa(row))
    return FALSE;
  rule->cfa_register = (guint8)ops->number;
  rule->cfa_offset = (gint64)ops->number2;
  for (guint i = 0; i < CALOR_N_SAVED_REGISTERS; i++) {
    rule->slots[i] = reduce_register(row, calor_saved_registers[i]);
    if (rule->slots[i] == CALOR_SLOT_LOST)
      return FALSE;
  }
  return rule->slots[CALOR_SAVED_IP] != CALOR_SLOT_UNCHANGED;
}

static CalorUnwindRule take_row(Dwarf_Frame *row)
{
  bool is_signal_frame = false;
  int return_column = dwarf_frame_info(row, NULL, NULL, &is_signal_frame);
  CalorUnwindRule rule = { .is_from_cfi = TRUE, .is_trampoline = is_signal_frame };

  if (return_column != CALOR_REGISTER_IP) {
    rule = (CalorUnwindRule){ .kind = CALOR_RULE_NONE };
  } else if (is_undefined(row, return_column)) {
    rule.kind = CALOR_RULE_ROOT;
  } else if (reduce_to_slots(row, &rule)) {
    rule.kind = CALOR_RULE_SLOTS;
  } else {
    rule.kind = CALOR_RULE_ROW;
    rule.row = g_steal_pointer(&row);
  }
  free(row);
  return rule;
}

CalorUnwindRule calor_cfi_find_rule(CalorCfi *cfi, guint64 elf_address)
{
  for (gsize i = 0; i < G_N_ELEMENTS(openers); i++) {
    Source *source = &cfi->sources[i];
    Dwarf_Frame *row;

    if (!source->is_opened)
      openers[i](cfi, source);
    source->is_opened = TRUE;
    if (source->rows && dwarf_cfi_addrframe(source->rows, elf_address, &row) == 0)
      return take_row(row);
  }
  return (CalorUnwindRule){ .kind = CALOR_RULE_NONE };
}
