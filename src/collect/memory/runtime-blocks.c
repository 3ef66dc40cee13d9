#include "runtime-blocks.h"

#include "symbol-list.h"
#include "symbol-types.h"

#include <fnmatch.h>

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

typedef struct {
  const char *const *files;
  const char *const *keepers; /* functions under which it allocates for itself */
  const char *const *givers;  /* those under which it does not, whatever else holds */
  gboolean is_closed;         /* its keepers call other libraries, and never the program */
} Runtime;

/* All names are patterns. A function with no symbol has an empty name. */
static const Runtime runtimes[] = {
  { NAMES("ld-linux*", "ld-2.*"), NAMES("*") },
  { NAMES("libc.so*", "libc-2.*", "libpthread[.-]*", "libdl[.-]*", "libnss_*"),
    NAMES("_IO_file_doallocate", "_IO_wfile_doallocate", "setlocale", "*textdomain*", "*gettext",
          "tzset", "*localtime*", "*gmtime*", "ctime*", "mktime", "timelocal", "*strftime*",
          "__tz*", "getpw*", "getgr*", "gethostby*", "__nss_*", "*atexit", "__cxa_atexit",
          "on_exit", "*pthread_setspecific", "pthread_create*", "setenv", "putenv", "strerror*",
          "__add_to_environ", "dlerror", "dlopen*", "dlsym", "__libc_dlopen*", "_dl_*") },
  { NAMES("libstdc++.so*", "libc++.so*", "libc++abi.so*", "libgcc_s.so*"),
    NAMES("_ZNSt8ios_base4Init*", "_ZNSt8ios_base15sync_with_stdio*", "__cxa_get_globals") },
  { NAMES("libgfortran.so*", "libquadmath.so*"),
    NAMES("_gfortran_st_*", "_gfortran_transfer_*", "_gfortran_random*") },
  { NAMES("libgomp[.-]*", "libomp[.-]*", "libomptarget*", "libiomp5*"), NAMES("*"),
    NAMES("*omp_*alloc*", "GOMP_alloc") },
  { NAMES("libmpi.so*", "libmpich.so*", "libmpi_*"), NAMES("*MPI_Init*", "*MPI_Finalize"),
    .is_closed = TRUE },
};

typedef struct {
  const Runtime *runtime; /* or NULL */
  CalorSymbolList *symbols;
} Module;

struct CalorRuntimeBlocks {
  GHashTable *modules; /* by CalorModule */
};

static gboolean is_among(const char *name, const char *const *patterns)
{
  for (; patterns && *patterns; patterns++) {
    if (fnmatch(*patterns, name, 0) == 0)
      return TRUE;
  }
  return FALSE;
}

static void free_module(gpointer data)
{
  Module *module = data;

  g_clear_pointer(&module->symbols, calor_symbol_list_free);
  g_free(module);
}

static const Module *find_module(CalorRuntimeBlocks *blocks, CalorModule *key)
{
  Module *module = g_hash_table_lookup(blocks->modules, key);
  if (module)
    return module;

  g_autofree char *name = g_path_get_basename(key->path);
  module = g_new0(Module, 1);
  for (gsize i = 0; !module->runtime && i < G_N_ELEMENTS(runtimes); i++)
    module->runtime = is_among(name, runtimes[i].files) ? &runtimes[i] : NULL;
  if (module->runtime && key->file)
    module->symbols = calor_symbol_list_new_indexed(key->file);
  g_hash_table_insert(blocks->modules, key, module);
  return module;
}

static const char *function_at(const Module *module, const CalorUnwoundFrame *frame)
{
  guint64 address = calor_frame_lookup_address(frame->elf_address, frame->is_return_address);

  return module->symbols ? calor_symbol_list_name_at(module->symbols, address) : "";
}

/* Beyond the first frame of other code, only a closed runtime has a say: the loader, for one, also
 * runs the program's constructors. */
gboolean calor_runtime_blocks_match(CalorRuntimeBlocks *blocks, const GArray *frames)
{
  gboolean is_kept = FALSE, is_beyond = FALSE;

  for (guint i = 1; frames && i < frames->len; i++) {
    const CalorUnwoundFrame *frame = &g_array_index(frames, CalorUnwoundFrame, i);
    CalorModule *file = frame->module;
    const Module *module = file ? find_module(blocks, file) : NULL;
    const Runtime *runtime = module ? module->runtime : NULL;
    is_beyond |= !runtime && !(file && file->is_agent);
    if (!runtime || (is_beyond && !runtime->is_closed))
      continue;

    const char *function = function_at(module, frame);
    if (is_among(function, runtime->givers))
      return FALSE;
    is_kept |= is_among(function, runtime->keepers);
  }
  return is_kept;
}

CalorRuntimeBlocks *calor_runtime_blocks_new(void)
{
  CalorRuntimeBlocks *blocks = g_new(CalorRuntimeBlocks, 1);

  blocks->modules = g_hash_table_new_full(NULL, NULL, NULL, free_module);
  return blocks;
}

void calor_runtime_blocks_free(CalorRuntimeBlocks *blocks)
{
  g_hash_table_unref(blocks->modules);
  g_free(blocks);
}
