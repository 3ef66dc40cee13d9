#include "elf-file.h"

#include "file-bytes.h"
#include "file-root.h"
#include "hex-text.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

typedef struct {
  guint64 elf_address, file_offset, file_size;
  gboolean is_executable;
} Segment;

struct CalorElfFile {
  GBytes *bytes;
  char *root, *path, *build_id, *interpreter;
  char *content_hash; /* made on first use */
  const char *architecture;
  GArray *segments;
};

static const struct {
  GElf_Half machine;
  guint8 class;
  const char *name;
} architectures[] = {
  { EM_X86_64, ELFCLASS64, "x86_64" }, { EM_X86_64, ELFCLASS32, "x32" },
  { EM_386, ELFCLASS32, "i386" },      { EM_AARCH64, ELFCLASS64, "aarch64" },
  { EM_ARM, ELFCLASS32, "arm" },       { EM_PPC64, ELFCLASS64, "ppc64" },
  { EM_RISCV, ELFCLASS64, "riscv64" }, { EM_S390, ELFCLASS64, "s390x" },
};

static const char *name_architecture(const GElf_Ehdr *header)
{
  for (gsize i = 0; i < G_N_ELEMENTS(architectures); i++)
    if (architectures[i].machine == header->e_machine
        && architectures[i].class == header->e_ident[EI_CLASS])
      return architectures[i].name;
  return "unknown";
}

static char *read_build_id(Elf *elf)
{
  const void *bits = NULL;
  ssize_t length = dwelf_elf_gnu_build_id(elf, &bits);

  /* The id names files, so it has to fit in a file name. */
  if (length <= 0 || length > 64)
    return NULL;
  return calor_hex_text(bits, (gsize)length);
}

static void read_segments(CalorElfFile *file, Elf *elf)
{
  gsize size = 0;
  const char *content = g_bytes_get_data(file->bytes, &size);
  GElf_Phdr header;

  for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
    if (header.p_offset >= size || header.p_filesz == 0)
      continue;
    Segment segment = {
      .elf_address = header.p_vaddr,
      .file_offset = header.p_offset,
      .file_size = MIN(header.p_filesz, size - header.p_offset),
      .is_executable = (header.p_flags & PF_X) != 0,
    };
    if (header.p_type == PT_LOAD)
      g_array_append_val(file->segments, segment);
    else if (header.p_type == PT_INTERP && !file->interpreter)
      file->interpreter = g_strndup(content + segment.file_offset, segment.file_size);
  }
}

CalorElfFile *calor_elf_file_new_from_bytes(GBytes *bytes, const char *path, GError **error)
{
  gsize size = 0;
  char *content = (char *)g_bytes_get_data(bytes, &size);
  GElf_Ehdr header;

  elf_version(EV_CURRENT);
  g_autoptr(Elf) elf =
      size >= SELFMAG && memcmp(content, ELFMAG, SELFMAG) == 0 ? elf_memory(content, size) : NULL;
  if (!elf || !gelf_getehdr(elf, &header)) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "cannot read %s: it is not an ELF file",
                path);
    return NULL;
  }

  CalorElfFile *file = g_atomic_rc_box_new0(CalorElfFile);
  file->bytes = g_bytes_ref(bytes);
  file->path = g_strdup(path);
  file->architecture = name_architecture(&header);
  file->build_id = read_build_id(elf);
  file->segments = g_array_new(FALSE, FALSE, sizeof(Segment));
  read_segments(file, elf);
  return file;
}

CalorElfFile *calor_elf_file_open(const char *open_path, const char *path, GError **error)
{
  g_autoptr(GBytes) bytes = calor_file_bytes_load(open_path, path, error);

  return bytes ? calor_elf_file_new_from_bytes(bytes, path, error) : NULL;
}

CalorElfFile *calor_elf_file_open_in(const char *root, const char *path)
{
  g_autofree char *open_path = calor_root_locate(root, path);
  CalorElfFile *file = open_path ? calor_elf_file_open(open_path, path, NULL) : NULL;

  if (file)
    calor_elf_file_set_root(file, root);
  return file;
}

CalorElfFile *calor_elf_file_ref(CalorElfFile *file)
{
  return g_atomic_rc_box_acquire(file);
}

static void clear_file(gpointer data)
{
  CalorElfFile *file = data;

  g_bytes_unref(file->bytes);
  g_array_unref(file->segments);
  g_free(file->root);
  g_free(file->path);
  g_free(file->build_id);
  g_free(file->interpreter);
  g_free(file->content_hash);
}

void calor_elf_file_unref(CalorElfFile *file)
{
  g_atomic_rc_box_release_full(file, clear_file);
}

const char *calor_elf_file_path(const CalorElfFile *file)
{
  return file->path;
}

const char *calor_elf_file_root(const CalorElfFile *file)
{
  return file->root;
}

void calor_elf_file_set_root(CalorElfFile *file, const char *root)
{
  g_free(file->root);
  file->root = g_strdup(root);
}

GBytes *calor_elf_file_bytes(const CalorElfFile *file)
{
  return file->bytes;
}

gboolean calor_elf_file_has_changed(const CalorElfFile *file)
{
  return calor_file_bytes_have_changed(file->bytes);
}

const char *calor_elf_file_build_id(const CalorElfFile *file)
{
  return file->build_id;
}

const char *calor_elf_file_key(const CalorElfFile *file)
{
  if (file->build_id)
    return file->build_id;

  char **hash = (char **)&file->content_hash;
  if (g_once_init_enter(hash))
    g_once_init_leave(hash, g_compute_checksum_for_bytes(G_CHECKSUM_MD5, file->bytes));
  return *hash;
}

const char *calor_elf_file_architecture(const CalorElfFile *file)
{
  return file->architecture;
}

const char *calor_elf_file_interpreter(const CalorElfFile *file)
{
  return file->interpreter;
}

/* A mapping is rounded to pages, and lld packs several segments into one page of the file, each at
 * its own distance from its address. So only executable segments count, and the one that has the
 * most bytes in the mapping wins. */
gboolean calor_elf_file_load_bias(const CalorElfFile *file, guint64 runtime_address, guint64 length,
                                  guint64 file_offset, guint64 *bias)
{
  guint64 mapped_end = file_offset + MIN(length, G_MAXUINT64 - file_offset);
  guint64 best_overlap = 0;

  for (guint i = 0; i < file->segments->len; i++) {
    const Segment *segment = &g_array_index(file->segments, Segment, i);
    guint64 start = MAX(file_offset, segment->file_offset);
    guint64 end = MIN(mapped_end, segment->file_offset + segment->file_size);

    if (segment->is_executable && start < end && end - start > best_overlap) {
      best_overlap = end - start;
      *bias = (runtime_address - file_offset) - (segment->elf_address - segment->file_offset);
    }
  }
  return best_overlap > 0;
}

const guint8 *calor_elf_file_read(const CalorElfFile *file, guint64 elf_address, gsize size)
{
  for (guint i = 0; i < file->segments->len; i++) {
    const Segment *segment = &g_array_index(file->segments, Segment, i);
    guint64 offset = elf_address - segment->elf_address;

    if (elf_address >= segment->elf_address && offset < segment->file_size
        && size <= segment->file_size - offset)
      return (const guint8 *)g_bytes_get_data(file->bytes, NULL) + segment->file_offset + offset;
  }
  return NULL;
}
