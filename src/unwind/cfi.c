#include "cfi.h"

#include "debug-file.h"
#include "dwarf-image.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
  EH_FRAME,
  DEBUG_FRAME,
  SEPARATE_DEBUG_FRAME,
  N_SOURCES,
};

struct CalorCfi {
  CalorElfFile *file;
  GStrv search_dirs;
  Elf *elf;
  CalorDwarfImage *images[N_SOURCES]; /* each owns its rows; there is none for .eh_frame */
  Dwarf_CFI *rows[N_SOURCES];
  guint n_opened;
};

static void open_source(CalorCfi *cfi, guint source)
{
  if (source == EH_FRAME) {
    GBytes *bytes = calor_elf_file_bytes(cfi->file);
    cfi->elf = elf_memory((char *)g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    cfi->rows[source] = dwarf_getcfi_elf(cfi->elf);
    return;
  }

  g_autoptr(CalorElfFile) file =
      source == DEBUG_FRAME
          ? calor_elf_file_ref(cfi->file)
          : calor_debug_file_find(cfi->file, (const char *const *)cfi->search_dirs);
  cfi->images[source] = file ? calor_dwarf_image_new_for_frames(file) : NULL;
  if (cfi->images[source])
    cfi->rows[source] = dwarf_getcfi(cfi->images[source]->dwarf);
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
  for (guint source = 0; source < N_SOURCES; source++)
    g_clear_pointer(&cfi->images[source], calor_dwarf_image_free);
  dwarf_cfi_end(cfi->rows[EH_FRAME]);
  elf_end(cfi->elf);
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
    rule.row = calor_cfi_row_new(row);
  }
  free(row);
  return rule;
}

CalorUnwindRule calor_cfi_find_rule(CalorCfi *cfi, guint64 elf_address)
{
  for (guint source = 0; source < N_SOURCES; source++) {
    Dwarf_Frame *row;

    if (source == cfi->n_opened)
      open_source(cfi, cfi->n_opened++);
    if (cfi->rows[source] && dwarf_cfi_addrframe(cfi->rows[source], elf_address, &row) == 0)
      return take_row(row);
  }
  return (CalorUnwindRule){ .kind = CALOR_RULE_NONE };
}
