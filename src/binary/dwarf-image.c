#include "dwarf-image.h"

#include "elf-sections.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/* The first is for unwinding, and the rest are for functions and lines. */
static const char needed_names[][24] = {
  ".debug_frame",    ".debug_abbrev", ".debug_addr",     ".debug_aranges",
  ".debug_info",     ".debug_line",   ".debug_line_str", ".debug_ranges",
  ".debug_rnglists", ".debug_str",    ".debug_types",    ".debug_str_offsets",
};

/* An ELF file whose sections are empty until they are pointed at their contents. The null section
 * comes first, and then the names. */
typedef struct {
  Elf64_Ehdr file;
  Elf64_Shdr sections[2 + G_N_ELEMENTS(needed_names)];
  char names[sizeof needed_names];
} Headers;

static Headers *make_headers(const GElf_Ehdr *original)
{
  Headers *headers = g_new0(Headers, 1);

  headers->file = (Elf64_Ehdr){
    .e_type = ET_DYN,
    .e_machine = original->e_machine,
    .e_version = EV_CURRENT,
    .e_ehsize = sizeof(Elf64_Ehdr),
    .e_shoff = offsetof(Headers, sections),
    .e_shentsize = sizeof(Elf64_Shdr),
    .e_shnum = 2,
    .e_shstrndx = 1,
  };
  memcpy(headers->file.e_ident, original->e_ident, EI_NIDENT);
  headers->file.e_ident[EI_CLASS] = ELFCLASS64;
  headers->sections[1] = (Elf64_Shdr){
    .sh_name = sizeof needed_names - 1,
    .sh_type = SHT_STRTAB,
    .sh_offset = offsetof(Headers, names),
    .sh_size = sizeof needed_names,
  };
  memcpy(headers->names, needed_names, sizeof needed_names);
  return headers;
}

/* libdw 0.188 trusts the last string of a section to end within it. */
static gboolean is_sound(const char *name, GBytes *content)
{
  gsize size = 0;
  const char *data = content ? g_bytes_get_data(content, &size) : NULL;

  return size > 0 && (!g_str_has_suffix(name, "_str") || data[size - 1] == '\0');
}

static gboolean load_contents(CalorDwarfImage *image, const CalorSections *sections, gsize first,
                              gsize end)
{
  Headers *headers = image->headers;

  for (gsize i = first; i < end; i++) {
    const CalorSection *section = calor_sections_find(sections, needed_names[i]);
    if (!section)
      continue;

    g_autoptr(GBytes) content = calor_sections_load(sections, section);
    if (!is_sound(needed_names[i], content))
      return FALSE;
    if (g_str_equal(needed_names[i], ".debug_line"))
      image->line_programs = content;
    g_ptr_array_add(image->contents, g_steal_pointer(&content));
    headers->sections[headers->file.e_shnum++] = (Elf64_Shdr){
      .sh_name = i * sizeof needed_names[0],
      .sh_type = SHT_PROGBITS,
      .sh_size = 1,
    };
  }
  return TRUE;
}

/* libdw 0.188 reads a section's converted data, and later releases its raw data. */
static gboolean attach_contents(CalorDwarfImage *image)
{
  for (guint i = 0; i < image->contents->len; i++) {
    Elf_Scn *section = elf_getscn(image->elf, 2 + i);
    Elf_Data *data = elf_getdata(section, NULL);
    Elf_Data *raw = elf_rawdata(section, NULL);

    if (!data || !raw)
      return FALSE;
    data->d_buf = (void *)g_bytes_get_data(image->contents->pdata[i], &data->d_size);
    *raw = *data;
  }
  return TRUE;
}

static CalorDwarfImage *open_image(CalorElfFile *file, gsize first_name, gsize end_name)
{
  g_autoptr(CalorSections) sections = calor_sections_new(file);
  g_autoptr(CalorDwarfImage) image = g_new0(CalorDwarfImage, 1);
  GElf_Ehdr original;

  image->contents = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  if (!gelf_getehdr(sections->elf, &original) || original.e_ident[EI_DATA] != ELFDATA2LSB)
    return NULL;
  image->headers = make_headers(&original);
  if (!load_contents(image, sections, first_name, end_name))
    return NULL;
  image->elf = elf_memory(image->headers, sizeof(Headers));
  if (!attach_contents(image))
    return NULL;
  image->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
  return image->dwarf ? g_steal_pointer(&image) : NULL;
}

CalorDwarfImage *calor_dwarf_image_new(CalorElfFile *file)
{
  return open_image(file, 1, G_N_ELEMENTS(needed_names));
}

CalorDwarfImage *calor_dwarf_image_new_for_frames(CalorElfFile *file)
{
  return open_image(file, 0, 1);
}

void calor_dwarf_image_free(CalorDwarfImage *image)
{
  dwarf_end(image->dwarf);
  elf_end(image->elf);
  g_ptr_array_unref(image->contents);
  g_free(image->headers);
  g_free(image);
}

void calor_dwarf_detach_from_file(Dwarf *dwarf)
{
  gsize size = 0;
  char *mapped = elf_rawfile(dwarf_getelf(dwarf), &size);

  if (!mapped || (guintptr)mapped % (guintptr)getpagesize() != 0)
    return;

  void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (copy == MAP_FAILED)
    return;
  memcpy(copy, mapped, size);
  if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, mapped) == MAP_FAILED)
    munmap(copy, size);
}

Dwarf *calor_dwarf_open_in_place(CalorElfFile *file)
{
  const char *path = calor_elf_file_path(file);
  g_autoptr(CalorElfFile) current = calor_elf_file_open(path, path, NULL);

  if (!current || !g_str_equal(calor_elf_file_key(current), calor_elf_file_key(file)))
    return NULL;

  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    return NULL;
  Dwarf *dwarf = dwarf_begin(descriptor, DWARF_C_READ);
  if (dwarf) {
    elf_cntl(dwarf_getelf(dwarf), ELF_C_FDDONE);
    calor_dwarf_detach_from_file(dwarf);
  }
  close(descriptor);
  return dwarf;
}
