#include "cfi.h"

#include "debug-file.h"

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
static GBytes *isolate_section(Elf *elf, Elf_Scn *section, const char *name)
{
  Elf_Data *content = elf_rawdata(section, NULL);
  struct {
    Elf64_Ehdr file;
    Elf64_Shdr sections[3];
    char names[16];
  } head = { .file = *elf64_getehdr(elf) };

  if (!content || !content->d_buf || content->d_size > G_MAXINT)
    return NULL;
  g_strlcpy(head.names + 1, name, sizeof head.names - 1);
  head.file.e_phoff = head.file.e_phnum = 0;
  head.file.e_shoff = offsetof(__typeof__(head), sections);
  head.file.e_shnum = G_N_ELEMENTS(head.sections);
  head.file.e_shstrndx = 1;
  head.sections[1] = (Elf64_Shdr){
    .sh_type = SHT_STRTAB,
    .sh_offset = offsetof(__typeof__(head), names),
    .sh_size = sizeof head.names,
  };
  head.sections[2] = *elf64_getshdr(section);
  head.sections[2].sh_name = 1;
  head.sections[2].sh_offset = sizeof head;

  GString *image = g_string_new_len((const char *)&head, sizeof head);
  return g_string_free_to_bytes(
      g_string_append_len(image, content->d_buf, (gssize)content->d_size));
}

static void load_debug_frame(CalorElfFile *file, Source *source)
{
  static const char *const wanted[] = { ".debug_frame", ".zdebug_frame", NULL };
  Elf *elf = begin_elf(calor_elf_file_bytes(file));
  size_t names = 0;

  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn *section = NULL; !source->image && (section = elf_nextscn(elf, section));) {
    const Elf64_Shdr *header = elf64_getshdr(section);
    const char *name = header ? elf_strptr(elf, names, header->sh_name) : NULL;
    if (name && g_strv_contains(wanted, name))
      source->image = isolate_section(elf, section, name);
  }
  elf_end(elf);
  if (!source->image)
    return;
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
