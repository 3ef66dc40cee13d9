#include "own-process.h"

#include <dlfcn.h>
#include <elf.h>
#include <glib/gstdio.h>
#include <link.h>
#include <sys/stat.h>

static void test_own_modules(void)
{
  for (guint i = 0; i < code_ranges->len; i++) {
    const CalorCodeRange *code = &g_array_index(code_ranges, CalorCodeRange, i);
    const void *middle = GSIZE_TO_POINTER(code->runtime_start + 0x400);
    struct link_map *loaded = NULL;
    Dl_info info;

    g_assert_true(dladdr1(middle, &info, (void **)&loaded, RTLD_DL_LINKMAP));
    g_assert_cmphex(code->bias, ==, loaded->l_addr);
    g_assert_cmpstr(calor_elf_file_architecture(code->module), ==, "x86_64");
    g_assert_null(calor_elf_file_read(code->module, code->runtime_start - code->bias, G_MAXSIZE));
  }

  const CalorCodeRange *own = find_own_code(GPOINTER_TO_SIZE(test_own_modules), NULL);
  g_assert_nonnull(strstr(calor_elf_file_interpreter(own->module), "ld-linux"));
  g_assert_cmpmem(
      calor_elf_file_read(own->module, GPOINTER_TO_SIZE(test_own_modules) - own->bias, 32), 32,
      test_own_modules, 32);
}

/* As lld lays it out: the code shares a page of the file with the segments on both sides. */
static GBytes *make_packed_file(gsize size)
{
  const struct {
    Elf64_Ehdr file;
    Elf64_Phdr segments[3];
  } head = {
    { { 0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
      ET_DYN,
      EM_X86_64,
      EV_CURRENT,
      .e_phoff = sizeof(Elf64_Ehdr),
      .e_phentsize = sizeof(Elf64_Phdr),
      .e_phnum = 3 },
    { { PT_LOAD, PF_R, 0, 0, .p_filesz = 0x600 },
      { PT_LOAD, PF_R | PF_X, 0x600, 0x1600, .p_filesz = 0x100 },
      { PT_LOAD, PF_R | PF_W, 0x700, 0x2700, .p_filesz = size - 0x700 } },
  };

  return g_bytes_new_take(memcpy(memset(g_malloc(size), 1, size), &head, sizeof head), size);
}

static void test_packed_segments(void)
{
  g_autoptr(GBytes) bytes = make_packed_file(0x2000);
  g_autoptr(CalorElfFile) file = calor_elf_file_new_from_bytes(bytes, "packed", NULL);
  guint64 bias = 0;

  g_assert_true(calor_elf_file_load_bias(file, 0x501000, 0x1000, 0, &bias));
  g_assert_cmphex(bias, ==, 0x500000);
  g_assert_false(calor_elf_file_load_bias(file, 0x503000, 0x1000, 0x1000, &bias));
  g_assert_nonnull(calor_elf_file_read(file, 0x16f8, 8));
  g_assert_null(calor_elf_file_read(file, 0x16f9, 8));
  g_assert_null(calor_elf_file_build_id(file));
  g_assert_cmpuint(strlen(calor_elf_file_key(file)), ==, 32);

  for (gsize size = 0; size < 0x610; size++) {
    g_autoptr(GBytes) start = g_bytes_new(g_bytes_get_data(bytes, NULL), size);
    g_autoptr(CalorElfFile) cut = calor_elf_file_new_from_bytes(start, "cut", NULL);
    g_assert_cmpint(cut && calor_elf_file_read(cut, 0x1600, 8), ==, size >= 0x608);
  }
}

static void test_truncated_while_held(gconstpointer size_pointer)
{
  gsize size = GPOINTER_TO_SIZE(size_pointer);
  g_autoptr(GBytes) bytes = make_packed_file(size);
  g_autofree char *path = NULL;

  close(g_file_open_tmp(NULL, &path, NULL));
  g_assert_true(g_file_set_contents_full(path, g_bytes_get_data(bytes, NULL), (gssize)size,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  g_autoptr(CalorElfFile) file = calor_elf_file_open(path, "module", NULL);
  g_assert_false(calor_elf_file_has_changed(file));
  g_assert_no_errno(truncate(path, 0));
  g_unlink(path);

  /* Either the bytes are kept, or their loss is known. */
  g_assert_cmpint(*calor_elf_file_read(file, 0x3000, 1) == 1, !=, calor_elf_file_has_changed(file));
}

static void test_refusals(void)
{
  g_autofree char *dir = g_dir_make_tmp(NULL, NULL);
  g_autofree char *pipe_path = g_build_filename(dir, "pipe", NULL);
  const struct {
    const char *path;
    GIOErrorEnum code;
  } cases[] = {
    { pipe_path, G_IO_ERROR_NOT_REGULAR_FILE },   { dir, G_IO_ERROR_NOT_REGULAR_FILE },
    { "/dev/zero", G_IO_ERROR_NOT_REGULAR_FILE }, { "/proc/self/maps", G_IO_ERROR_INVALID_DATA },
    { "/no/such/module", G_IO_ERROR_NOT_FOUND },
  };

  g_assert_no_errno(mkfifo(pipe_path, 0600));
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(calor_elf_file_open(cases[i].path, cases[i].path, &error));
    g_assert_error(error, G_IO_ERROR, (int)cases[i].code);
  }
  g_unlink(pipe_path);
  g_rmdir(dir);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  read_own_mappings();
  g_test_add_func("/elf-file/own-modules", test_own_modules);
  g_test_add_func("/elf-file/packed-segments", test_packed_segments);
  g_test_add_data_func("/elf-file/small-file-truncated", GSIZE_TO_POINTER(1 << 16),
                       test_truncated_while_held);
  g_test_add_data_func("/elf-file/large-file-truncated", GSIZE_TO_POINTER(9 << 20),
                       test_truncated_while_held);
  g_test_add_func("/elf-file/refusals", test_refusals);
  return g_test_run();
}
