#include "elf-sections.h"

#include <libdeflate.h>
#include <zstd.h>

enum {
  COMPRESS_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which glibc 2.36 lacks */
  GNU_HEADER_SIZE = 12,
  /* Beyond what zlib can reach, so a larger claim is damage and not worth an allocation. */
  MAX_COMPRESSION_RATIO = 2048,
};

typedef struct {
  guint32 format;
  gsize header_size;
  guint64 inflated_size;
} Compression;

static void read_section(CalorSections *sections, gsize index, gsize names_index)
{
  CalorSection *section = &sections->items[index];
  const GElf_Shdr *header = &section->header;
  gsize size = 0;
  const guint8 *content = g_bytes_get_data(calor_elf_file_bytes(sections->file), &size);

  section->name = "";
  if (!gelf_getshdr(elf_getscn(sections->elf, index), &section->header))
    return;

  const char *name = elf_strptr(sections->elf, names_index, header->sh_name);
  if (name)
    section->name = name;
  if (header->sh_type != SHT_NOBITS && header->sh_size > 0 && header->sh_offset < size
      && header->sh_size <= size - header->sh_offset)
    section->data = content + header->sh_offset;
}

CalorSections *calor_sections_new(CalorElfFile *file)
{
  CalorSections *sections = g_new0(CalorSections, 1);
  gsize size = 0, count = 0, names_index = 0;
  char *content = (char *)g_bytes_get_data(calor_elf_file_bytes(file), &size);

  sections->file = calor_elf_file_ref(file);
  sections->elf = elf_memory(content, size);
  if (elf_getshdrnum(sections->elf, &count) != 0
      || elf_getshdrstrndx(sections->elf, &names_index) != 0)
    return sections;

  sections->items = g_new0(CalorSection, count);
  sections->n_items = count;
  for (gsize i = 0; i < count; i++)
    read_section(sections, i, names_index);
  return sections;
}

void calor_sections_free(CalorSections *sections)
{
  elf_end(sections->elf);
  calor_elf_file_unref(sections->file);
  g_free(sections->items);
  g_free(sections);
}

static gboolean has_gnu_compression(const CalorSection *section)
{
  return g_str_has_prefix(section->name, ".zdebug");
}

const CalorSection *calor_sections_find(const CalorSections *sections, const char *name)
{
  for (gsize i = 0; i < sections->n_items; i++) {
    const CalorSection *section = &sections->items[i];

    if (section->data
        && (has_gnu_compression(section) ? g_str_equal(section->name + 2, name + 1)
                                         : g_str_equal(section->name, name)))
      return section;
  }
  return NULL;
}

static Elf_Scn *find_handle(const CalorSections *sections, const CalorSection *section)
{
  return elf_getscn(sections->elf, (gsize)(section - sections->items));
}

Elf_Data *calor_sections_table(const CalorSections *sections, const CalorSection *section)
{
  return section->data ? elf_getdata(find_handle(sections, section), NULL) : NULL;
}

const char *calor_sections_string(const CalorSections *sections, const CalorSection *table,
                                  gsize offset)
{
  if (table->header.sh_link >= sections->n_items)
    return NULL;

  const CalorSection *strings = &sections->items[table->header.sh_link];
  gsize size = strings->header.sh_size;
  if (!strings->data || offset >= size || strings->data[size - 1] != 0)
    return NULL;
  return (const char *)strings->data + offset;
}

CalorSymbolWalk calor_symbol_walk_start(const CalorSections *sections, const CalorSection *table)
{
  return (CalorSymbolWalk){ .sections = sections,
                            .table = table,
                            .entries = table ? calor_sections_table(sections, table) : NULL };
}

gboolean calor_symbol_walk_next(CalorSymbolWalk *walk)
{
  while (walk->entries && gelf_getsym(walk->entries, walk->next++, &walk->entry)) {
    walk->name = calor_sections_string(walk->sections, walk->table, walk->entry.st_name);
    if (walk->name)
      return TRUE;
  }
  return FALSE;
}

gboolean calor_section_is_code(const CalorSection *section)
{
  return (section->header.sh_flags & SHF_EXECINSTR) != 0;
}

gboolean calor_section_is_compressed(const CalorSection *section)
{
  return (section->header.sh_flags & SHF_COMPRESSED) || has_gnu_compression(section);
}

static gboolean read_compression(const CalorSections *sections, const CalorSection *section,
                                 Compression *compression)
{
  GElf_Chdr header;
  guint64 big_endian_size = 0;

  if (has_gnu_compression(section)) {
    if (section->header.sh_size < GNU_HEADER_SIZE)
      return FALSE;
    memcpy(&big_endian_size, section->data + strlen("ZLIB"), sizeof big_endian_size);
    *compression =
        (Compression){ ELFCOMPRESS_ZLIB, GNU_HEADER_SIZE, GUINT64_FROM_BE(big_endian_size) };
    return TRUE;
  }
  if (!gelf_getchdr(find_handle(sections, section), &header))
    return FALSE;
  *compression =
      (Compression){ header.ch_type, gelf_fsize(sections->elf, ELF_T_CHDR, 1, EV_CURRENT),
                     header.ch_size };
  return compression->header_size <= section->header.sh_size;
}

/* libelf would do this with zlib, which takes three times as long, and only in a writable file. */
static gboolean inflate_into(guint8 *output, const Compression *compression, const guint8 *input,
                             gsize size)
{
  if (compression->format == COMPRESS_ZSTD)
    return ZSTD_decompress(output, compression->inflated_size, input, size)
           == compression->inflated_size;

  struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
  gboolean is_whole =
      inflater
      && libdeflate_zlib_decompress(inflater, input, size, output, compression->inflated_size, NULL)
             == LIBDEFLATE_SUCCESS;
  libdeflate_free_decompressor(inflater);
  return is_whole;
}

GBytes *calor_sections_load(const CalorSections *sections, const CalorSection *section)
{
  Compression compression;

  if (!calor_section_is_compressed(section))
    return g_bytes_new_from_bytes(calor_elf_file_bytes(sections->file), section->header.sh_offset,
                                  section->header.sh_size);
  if (!read_compression(sections, section, &compression)
      || compression.inflated_size / MAX_COMPRESSION_RATIO > section->header.sh_size)
    return NULL;

  g_autofree guint8 *content = g_try_malloc(compression.inflated_size);
  if (!content
      || !inflate_into(content, &compression, section->data + compression.header_size,
                       section->header.sh_size - compression.header_size))
    return NULL;
  return g_bytes_new_take(g_steal_pointer(&content), compression.inflated_size);
}
