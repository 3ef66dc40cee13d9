#include "fde-ranges.h"

#include "byte-cursor.h"
#include "range-map.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

typedef struct {
  CalorByteCursor bytes;
  guint64 elf_address;
  gsize address_size;
} Table;

/* Linkers use only absolute and self-relative pointers for code addresses. */
static guint64 read_pointer(const Table *table, CalorByteCursor *cursor, guint8 encoding)
{
  guint64 own_address = table->elf_address + (guint64)(cursor->at - table->bytes.at);
  gboolean is_signed = (encoding & DW_EH_PE_signed) != 0;
  guint format = encoding & 0x07;
  guint64 value = 0;

  if (format == DW_EH_PE_uleb128) {
    value = calor_bytes_leb128(cursor, is_signed);
  } else {
    gsize size = format == DW_EH_PE_absptr ? table->address_size : (gsize)1 << (format - 1);
    value = calor_bytes_fixed(cursor, size);
    if (is_signed && size < sizeof value && value >> (8 * size - 1))
      value |= G_MAXUINT64 << (8 * size);
  }
  return (encoding & 0x70) == DW_EH_PE_pcrel ? own_address + value : value;
}

static guint8 read_fde_encoding(const Table *table, const Dwarf_CIE *cie)
{
  if (cie->augmentation[0] != 'z' || !cie->augmentation_data)
    return DW_EH_PE_absptr;

  CalorByteCursor data = { cie->augmentation_data,
                           cie->augmentation_data + cie->augmentation_data_size };
  for (const char *letter = cie->augmentation + 1; *letter; letter++) {
    guint8 encoding = strchr("LPR", *letter) ? calor_bytes_fixed(&data, 1) : 0;

    if (*letter == 'R')
      return encoding;
    if (*letter == 'P')
      read_pointer(table, &data, encoding);
  }
  return DW_EH_PE_absptr;
}

/* Points `table` at the bytes from an address to the end of its segment. */
static gboolean open_at(const CalorSections *sections, guint64 elf_address, Table *table)
{
  GElf_Phdr segment;

  for (int i = 0; gelf_getphdr(sections->elf, i, &segment); i++) {
    guint64 offset = elf_address - segment.p_vaddr, size = segment.p_filesz - offset;
    const guint8 *start = segment.p_type == PT_LOAD && offset < segment.p_filesz
                              ? calor_elf_file_read(sections->file, elf_address, size)
                              : NULL;
    if (start) {
      table->bytes = (CalorByteCursor){ start, start + size };
      table->elf_address = elf_address;
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean find_table(const CalorSections *sections, Table *table)
{
  const CalorSection *section = calor_sections_find(sections, ".eh_frame");
  GElf_Phdr segment;

  if (section) {
    table->bytes = (CalorByteCursor){ section->data, section->data + section->header.sh_size };
    table->elf_address = section->header.sh_addr;
    return TRUE;
  }

  /* With no section headers, the index that the C++ runtime uses still leads to the table. */
  for (int i = 0; gelf_getphdr(sections->elf, i, &segment); i++) {
    if (segment.p_type != PT_GNU_EH_FRAME || !open_at(sections, segment.p_vaddr, table))
      continue;
    CalorByteCursor index = table->bytes;
    guint8 encoding = calor_bytes_fixed(&index, 4) >> 8;
    return open_at(sections, read_pointer(table, &index, encoding), table);
  }
  return FALSE;
}

GArray *calor_fde_ranges_read(const CalorSections *sections)
{
  GArray *map = calor_range_map_new();
  Table table = { .address_size = gelf_fsize(sections->elf, ELF_T_ADDR, 1, EV_CURRENT) };
  const unsigned char *identity = (const unsigned char *)elf_getident(sections->elf, NULL);

  if (!identity || !find_table(sections, &table))
    return map;

  g_autoptr(GHashTable) encodings = g_hash_table_new(NULL, NULL);
  Elf_Data data = { .d_buf = (void *)table.bytes.at, .d_size = calor_bytes_left(&table.bytes) };
  Dwarf_CFI_Entry entry;
  for (Dwarf_Off offset = 0, next = 0;
       dwarf_next_cfi(identity, &data, true, offset, &next, &entry) == 0; offset = next) {
    gpointer encoding = NULL;

    if (dwarf_cfi_cie_p(&entry)) {
      g_hash_table_insert(encodings, GSIZE_TO_POINTER(offset),
                          GUINT_TO_POINTER(read_fde_encoding(&table, &entry.cie)));
    } else if (g_hash_table_lookup_extended(encodings, GSIZE_TO_POINTER(entry.fde.CIE_pointer),
                                            NULL, &encoding)) {
      CalorByteCursor fde = { entry.fde.start, entry.fde.end };
      guint64 start = read_pointer(&table, &fde, GPOINTER_TO_UINT(encoding));
      guint64 size = read_pointer(&table, &fde, GPOINTER_TO_UINT(encoding) & 0x0f);
      calor_range_map_add(map, start, start + size, start);
    }
  }
  calor_range_map_flatten(map);
  return map;
}
