#include "debug-file.h"

#include "elf-sections.h"
#include "file-root.h"
#include "hex-text.h"

#include <elfutils/libdwelf.h>
#include <libdeflate.h>
#include <lzma.h>

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

enum {
  MAX_MINI_SIZE = 256 << 20
};

typedef struct {
  const char *build_id;
  const char *link_name;
  guint32 link_crc;
} Wanted;

static gboolean has_section(CalorElfFile *file, const char *name)
{
  g_autoptr(CalorSections) sections = calor_sections_new(file);

  return calor_sections_find(sections, name) != NULL;
}

gboolean calor_debug_file_has_dwarf(CalorElfFile *file)
{
  return has_section(file, ".debug_info");
}

static gboolean is_wanted(CalorElfFile *file, const Wanted *wanted)
{
  gsize size = 0;
  const void *content = g_bytes_get_data(calor_elf_file_bytes(file), &size);

  if (wanted->build_id && calor_elf_file_build_id(file))
    return g_str_equal(wanted->build_id, calor_elf_file_build_id(file));
  return wanted->link_name && libdeflate_crc32(0, content, size) == wanted->link_crc;
}

static GPtrArray *list_roots(const char *const *search_dirs)
{
  GPtrArray *roots = g_ptr_array_new();

  for (; search_dirs && *search_dirs; search_dirs++)
    g_ptr_array_add(roots, (char *)*search_dirs);
  g_ptr_array_add(roots, SYSTEM_DEBUG_DIR);
  return roots;
}

static void add_places_by_id(GPtrArray *places, const GPtrArray *roots, const char *build_id)
{
  for (guint i = 0; build_id && i < roots->len; i++)
    g_ptr_array_add(places, g_strdup_printf("%s/.build-id/%.2s/%s.debug", (char *)roots->pdata[i],
                                            build_id, build_id + 2));
}

static void add_places_by_name(GPtrArray *places, const GPtrArray *roots, const char *module_dir,
                               const char *name)
{
  if (g_path_is_absolute(name))
    g_ptr_array_add(places, g_strdup(name));
  g_ptr_array_add(places, g_build_filename(module_dir, name, NULL));
  g_ptr_array_add(places, g_build_filename(module_dir, ".debug", name, NULL));
  for (guint i = 0; i < roots->len; i++) {
    g_ptr_array_add(places, g_build_filename(roots->pdata[i], module_dir, name, NULL));
    g_ptr_array_add(places, g_build_filename(roots->pdata[i], name, NULL));
  }
}

/* For a file in a container, all the places are tried there and then here. */
static CalorElfFile *try_places(const GPtrArray *places, const CalorElfFile *owner,
                                const Wanted *wanted, char **refused_path)
{
  g_autoptr(CalorElfFile) symbols_only = NULL;
  const char *root = calor_elf_file_root(owner), *refused = NULL;

  for (guint i = 0; i < places->len * (root ? 2 : 1); i++) {
    const char *path = places->pdata[i % places->len];
    gboolean is_beside = i < places->len;
    g_autoptr(CalorElfFile) file = is_beside && g_str_equal(path, calor_elf_file_path(owner))
                                       ? NULL
                                       : calor_elf_file_open_in(is_beside ? root : NULL, path);

    if (!file)
      continue;
    gboolean has_dwarf = calor_debug_file_has_dwarf(file) || has_section(file, ".debug_str");
    if (!is_wanted(file, wanted))
      refused = has_dwarf && !refused ? path : refused;
    else if (has_dwarf)
      return g_steal_pointer(&file);
    else if (!symbols_only && has_section(file, ".symtab"))
      symbols_only = g_steal_pointer(&file);
  }
  if (refused_path && !symbols_only)
    *refused_path = g_strdup(refused);
  return g_steal_pointer(&symbols_only);
}

CalorElfFile *calor_debug_file_search(CalorElfFile *module, const char *const *search_dirs,
                                      char **refused_path)
{
  g_autoptr(CalorSections) sections = calor_sections_new(module);
  g_autoptr(GPtrArray) roots = list_roots(search_dirs);
  g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
  const char *path = calor_elf_file_path(module);
  g_autofree char *dir = g_path_get_dirname(path);
  g_autofree char *name = g_path_get_basename(path);
  g_autofree char *debug_name = g_strconcat(name, ".debug", NULL);
  Wanted wanted = { .build_id = calor_elf_file_build_id(module) };

  if (calor_sections_find(sections, ".gnu_debuglink"))
    wanted.link_name = dwelf_elf_gnu_debuglink(sections->elf, &wanted.link_crc);

  add_places_by_id(places, roots, wanted.build_id);
  if (wanted.link_name)
    add_places_by_name(places, roots, dir, wanted.link_name);
  if (wanted.build_id) {
    add_places_by_name(places, roots, dir, debug_name);
    add_places_by_name(places, roots, dir, name);
  }
  return try_places(places, module, &wanted, refused_path);
}

CalorElfFile *calor_debug_file_find(CalorElfFile *module, const char *const *search_dirs)
{
  g_autoptr(CalorElfFile) file = calor_debug_file_search(module, search_dirs, NULL);

  return file && calor_debug_file_has_dwarf(file) ? g_steal_pointer(&file) : NULL;
}

/* The link is a path, a null byte and a build id. `path` is borrowed from the file. */
static char *read_supplement_link(CalorElfFile *file, const char **path)
{
  g_autoptr(CalorSections) sections = calor_sections_new(file);
  const CalorSection *link = calor_sections_find(sections, ".gnu_debugaltlink");
  const guint8 *end_of_path = link ? memchr(link->data, 0, link->header.sh_size - 1) : NULL;

  if (!end_of_path)
    return NULL;

  const guint8 *id = end_of_path + 1;
  *path = (const char *)link->data;
  return calor_hex_text(id, (gsize)(link->data + link->header.sh_size - id));
}

char *calor_debug_file_supplement_id(CalorElfFile *file)
{
  const char *path = NULL;

  return read_supplement_link(file, &path);
}

CalorElfFile *calor_debug_file_find_supplement(CalorElfFile *file, const char *const *search_dirs)
{
  const char *link = NULL;
  g_autofree char *build_id = read_supplement_link(file, &link);

  if (!build_id)
    return NULL;

  /* A relative link starts from the file itself, not from its symbolic link under .build-id. */
  const char *path = calor_elf_file_path(file);
  g_autofree char *real_path = calor_root_locate(calor_elf_file_root(file), path);
  g_autofree char *dir =
      g_path_get_dirname(real_path ? calor_root_strip(calor_elf_file_root(file), real_path) : path);
  g_autofree char *name = g_path_get_basename(link);
  g_autoptr(GPtrArray) roots = list_roots(search_dirs);
  g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);

  add_places_by_name(places, roots, dir, link);
  add_places_by_id(places, roots, build_id);
  add_places_by_name(places, roots, dir, name);
  return try_places(places, file, &(Wanted){ .build_id = build_id }, NULL);
}

static GBytes *decompress_xz(const guint8 *input, gsize size)
{
  g_autoptr(GByteArray) output = g_byte_array_new();
  lzma_stream stream = LZMA_STREAM_INIT;
  lzma_ret status = lzma_stream_decoder(&stream, MAX_MINI_SIZE, 0);
  guint8 block[16384];

  stream.next_in = input;
  stream.avail_in = size;
  while (status == LZMA_OK && output->len < MAX_MINI_SIZE) {
    stream.next_out = block;
    stream.avail_out = sizeof block;
    status = lzma_code(&stream, LZMA_FINISH);
    g_byte_array_append(output, block, sizeof block - stream.avail_out);
  }
  lzma_end(&stream);
  return status == LZMA_STREAM_END ? g_byte_array_free_to_bytes(g_steal_pointer(&output)) : NULL;
}

CalorElfFile *calor_debug_file_unpack_mini(CalorElfFile *module)
{
  g_autoptr(CalorSections) sections = calor_sections_new(module);
  const CalorSection *packed = calor_sections_find(sections, ".gnu_debugdata");
  g_autoptr(GBytes) bytes = packed ? decompress_xz(packed->data, packed->header.sh_size) : NULL;

  return bytes ? calor_elf_file_new_from_bytes(bytes, calor_elf_file_path(module), NULL) : NULL;
}
