#include "resolver.h"
#include "result-dir.h"
#include "source-store.h"
#include "specimen.h"
#include "symbol-table.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

typedef struct {
  char *dir;
  CalorElfFile *specimen;
  guint64 address; /* of specimen_work() */
  CalorResolver *resolver;
} Fixture;

static void set_up(Fixture *fixture, gconstpointer unused)
{
  Dl_info library;

  g_assert_true(dladdr((void *)specimen_work, &library));
  fixture->dir = g_dir_make_tmp("calor-test-XXXXXX", NULL);
  fixture->specimen = calor_elf_file_open(library.dli_fname, library.dli_fname, NULL);
  fixture->address = (guint64)((char *)library.dli_saddr - (char *)library.dli_fbase);
  fixture->resolver =
      calor_resolver_new(fixture->dir, &(CalorResolverOptions){ .embed_sources = TRUE });
}

static void tear_down(Fixture *fixture, gconstpointer unused)
{
  calor_resolver_free(fixture->resolver);
  calor_elf_file_unref(fixture->specimen);
  calor_result_dir_discard(fixture->dir);
  g_free(fixture->dir);
}

static CalorResolverModule *request(Fixture *fixture, CalorElfFile *file, guint64 address)
{
  CalorResolverModule *module = calor_resolver_add_file(fixture->resolver, file);

  calor_resolver_request(fixture->resolver, module, address, FALSE);
  return module;
}

static CalorSymbolTable *finish(Fixture *fixture, const CalorResolverModule *module)
{
  g_autoptr(GError) error = NULL;

  calor_resolver_finish(fixture->resolver, NULL, &error);
  g_assert_no_error(error);

  CalorSymbolTable *table =
      calor_symbol_table_read(fixture->dir, calor_resolver_module_key(module), &error);
  g_assert_no_error(error);
  return table;
}

static const CalorFunctionInfo *function_at(const CalorSymbolTable *table, guint64 address)
{
  const CalorRoutine *routine = calor_symbol_table_routine(table, address);

  g_assert_nonnull(routine);
  return &g_array_index(table->functions, CalorFunctionInfo, routine->function);
}

static gboolean has_label(const CalorSymbolTable *table, const char *prefix)
{
  for (guint64 address = 0; address < 0x10000; address++) {
    const char *label = calor_symbol_table_label(table, address);
    if (label && g_str_has_prefix(label, prefix))
      return TRUE;
  }
  return FALSE;
}

/* A return address just past the routine's first byte still belongs to it. */
static void test_caller_with_source(Fixture *fixture, gconstpointer unused)
{
  CalorResolverModule *module = calor_resolver_add_file(fixture->resolver, fixture->specimen);

  calor_resolver_request(fixture->resolver, module, fixture->address + 1, TRUE);

  g_autoptr(CalorSymbolTable) table = finish(fixture, module);
  const CalorFunctionInfo *function = function_at(table, fixture->address);
  const CalorRoutine *routine = calor_symbol_table_routine(table, fixture->address);
  g_assert_cmpstr(function->name, ==, "specimen_work");
  g_assert_cmpuint(routine->n_calls, >=, 2);
  g_assert_cmpmem(calor_symbol_table_code(table, routine), routine->size, specimen_work,
                  routine->size);
  g_assert_true(has_label(table, "strtol@") || has_label(table, "__isoc23_strtol@"));
  g_assert_cmpuint(table->warnings->len, ==, 0);
  g_assert_cmpuint(calor_resolver_size(fixture->resolver), >, 0);
  g_assert_cmpuint(calor_resolver_cpu_time_ns(fixture->resolver), >, 0);

  const CalorSourceFileInfo *file =
      &g_array_index(table->files, CalorSourceFileInfo, function->file);
  g_autoptr(GBytes) copy = calor_source_store_read(fixture->dir, file->hash, NULL);
  g_autoptr(GBytes) original = calor_source_read_file(file->path, NULL);
  g_assert_true(g_bytes_equal(copy, original));
}

static void test_written_before_finish(Fixture *fixture, gconstpointer unused)
{
  const char *key =
      calor_resolver_module_key(request(fixture, fixture->specimen, fixture->address));
  g_autoptr(CalorSymbolTable) table = NULL;

  for (guint i = 0; i < 400 && (!table || table->routines->len == 0); i++) {
    g_clear_pointer(&table, calor_symbol_table_free);
    g_usleep(50 * 1000);
    table = calor_symbol_table_read(fixture->dir, key, NULL);
  }
  g_assert_nonnull(table);
  g_assert_cmpstr(function_at(table, fixture->address)->name, ==, "specimen_work");
}

static void test_vdso(Fixture *fixture, gconstpointer unused)
{
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR); // NOLINT
  void *library = dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD);
  const char *function = library ? dlsym(library, "__vdso_clock_gettime") : NULL;

  if (!function) {
    g_test_skip("this process has no vDSO");
    return;
  }

  g_autoptr(GBytes) bytes =
      g_bytes_new(header, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr));
  g_autoptr(CalorElfFile) file = calor_elf_file_new_from_bytes(bytes, "[vdso]", NULL);
  guint64 address = (guint64)(function - (const char *)header);
  g_autoptr(CalorSymbolTable) table = finish(fixture, request(fixture, file, address));
  g_assert_cmpstr(function_at(table, address)->name, ==, "clock_gettime");
}

static void test_kernel(Fixture *fixture, gconstpointer unused)
{
  CalorResolverModule *module = calor_resolver_add_kernel(fixture->resolver);
  g_autofree char *text = NULL;

  g_file_get_contents("/proc/kallsyms", &text, NULL, NULL);

  const char *found = text ? strstr(text, " T schedule\n") : NULL;
  guint64 address = found ? g_ascii_strtoull(found - 16, NULL, 16) : 0;
  calor_resolver_request(fixture->resolver, module, address, FALSE);

  g_autoptr(CalorSymbolTable) table = finish(fixture, module);
  g_assert_cmpstr(function_at(table, address)->name, ==,
                  address ? "schedule" : "[Unknown kernel code]");
  g_assert_cmpuint(table->warnings->len, ==, address ? 0 : 1);
}

/* A copy of the specimen with a build id of its own. */
static GByteArray *copy_specimen(Fixture *fixture, guint32 number)
{
  GByteArray *copy = g_bytes_unref_to_array(g_bytes_ref(calor_elf_file_bytes(fixture->specimen)));
  guint8 *note = memmem(copy->data, copy->len, "\3\0\0\0GNU\0", 8);

  memcpy(note + 8, &number, sizeof number);
  return copy;
}

static CalorElfFile *open_copy(GByteArray *copy)
{
  g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(copy);

  return calor_elf_file_new_from_bytes(bytes, "/nowhere/specimen.so", NULL);
}

/* More than are kept loaded, so that some are loaded again for their second address. */
static void test_many_modules(Fixture *fixture, gconstpointer unused)
{
  CalorResolverModule *modules[150];

  for (guint i = 0; i < G_N_ELEMENTS(modules); i++) {
    g_autoptr(CalorElfFile) file = open_copy(copy_specimen(fixture, i));
    modules[i] = request(fixture, file, fixture->address - 1);
    g_assert_true(modules[i] == calor_resolver_add_file(fixture->resolver, file));
  }
  calor_resolver_finish(fixture->resolver, NULL, NULL);
  for (guint i = 0; i < G_N_ELEMENTS(modules); i++)
    calor_resolver_request(fixture->resolver, modules[i], fixture->address, FALSE);
  for (guint i = 0; i < G_N_ELEMENTS(modules); i++) {
    g_autoptr(CalorSymbolTable) table = finish(fixture, modules[i]);
    g_assert_cmpuint(table->routines->len, ==, 2);
    g_assert_cmpstr(function_at(table, fixture->address)->name, ==, "specimen_work");
  }
}

static void test_damaged_files(Fixture *fixture, gconstpointer unused)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  const guint64 addresses[] = {
    0, 0x1020, 0x1030, fixture->address, fixture->address + 20, G_MAXUINT64 - 1
  };

  for (guint round = 0; round < (g_test_thorough() ? 30000 : 300); round++) {
    GByteArray *copy = copy_specimen(fixture, round);
    for (guint i = 0; i < 1 + round % 100; i++)
      copy->data[g_rand_int_range(random, 0, (gint32)copy->len)] = g_rand_int(random);

    g_autoptr(CalorElfFile) file = open_copy(copy);
    CalorResolverModule *module = NULL;
    for (gsize i = 0; file && i < G_N_ELEMENTS(addresses); i++)
      module = request(fixture, file, addresses[i]);

    g_autoptr(CalorSymbolTable) table = file ? finish(fixture, module) : NULL;
    for (gsize i = 0; file && i < G_N_ELEMENTS(addresses); i++)
      g_assert_nonnull(function_at(table, addresses[i])->name);
  }
}

/* Only a large file is mapped, and can change under its reader. */
static void test_overwritten_file(Fixture *fixture, gconstpointer unused)
{
  g_autofree char *path = g_build_filename(fixture->dir, "large.so", NULL);
  g_autoptr(GByteArray) copy = copy_specimen(fixture, 0);

  g_assert_true(g_file_set_contents(path, (const char *)copy->data, copy->len, NULL));
  g_assert_no_errno(truncate(path, 64 << 20));

  g_autoptr(CalorElfFile) file = calor_elf_file_open(path, path, NULL);
  g_assert_no_errno(truncate(path, 0));

  g_autoptr(CalorSymbolTable) table = finish(fixture, request(fixture, file, fixture->address));
  g_assert_cmpstr(function_at(table, fixture->address)->name, ==, "[Overwritten code]");
  g_assert_cmpuint(table->warnings->len, ==, 1);
}

static void test_unwritable_result(Fixture *fixture, gconstpointer unused)
{
  g_autoptr(CalorResolver) resolver =
      calor_resolver_new("/dev/null/result", &(CalorResolverOptions){ 0 });
  g_autoptr(GError) error = NULL;

  calor_resolver_request(resolver, calor_resolver_add_file(resolver, fixture->specimen),
                         fixture->address, FALSE);
  g_assert_false(calor_resolver_finish(resolver, NULL, &error));
  g_assert_nonnull(error);
}

int main(int argc, char **argv)
{
  static const struct {
    const char *path;
    void (*run)(Fixture *fixture, gconstpointer unused);
  } tests[] = {
    { "/resolver/caller-with-source", test_caller_with_source },
    { "/resolver/written-before-finish", test_written_before_finish },
    { "/resolver/vdso", test_vdso },
    { "/resolver/kernel", test_kernel },
    { "/resolver/many-modules", test_many_modules },
    { "/resolver/damaged-files", test_damaged_files },
    { "/resolver/overwritten-file", test_overwritten_file },
    { "/resolver/unwritable-result", test_unwritable_result },
  };

  g_unsetenv("DEBUGINFOD_URLS");
  g_test_init(&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(tests); i++)
    g_test_add(tests[i].path, Fixture, NULL, set_up, tests[i].run, tear_down);
  return g_test_run();
}
