#include "system-code.h"

#include "disassembler.h"

/* A library's name up to ".so" or to its version. A final * stands for any rest. */
static const char *const system_libraries[] = {
  /* The loader and the C library. */
  "ld", "ld-linux*", "ld-musl*", "libc", "libc.musl*", "libm", "libmvec", "libpthread", "libdl",
  "librt", "libutil", "libresolv", "libnss_*", "libcalor-agent*",
  /* Language runtimes. */
  "libstdc++", "libc++", "libc++abi", "libgcc_s", "libunwind", "libatomic", "libgfortran",
  "libquadmath", "libflang*", "libifcore*", "libifport", "libimf", "libsvml", "libintlc", "libirc",
  /* OpenMP and MPI. */
  "libgomp", "libomp", "libiomp5", "libnvomp", "libmpi", "libmpi_*", "libmpich*", "libmpifort",
  "libmpicxx", "libopen-pal", "libopen-rte", "libpmi*", "mca_*", "libucp", "libucs", "libuct",
  "libfabric", NULL
};

static const char *const openmp_libraries[] = { "libgomp", "libomp", "libiomp5", "libnvomp", NULL };

static const char *const spin_functions[] = {
  "pthread_spin_lock",        "sched_yield", "gomp_barrier_wait*", "gomp_team_barrier_wait*",
  "gomp_mutex_lock_slow",     "__kmp_wait*", "__kmp_yield",        "kmp_flag_64<*",
  "__kmp_hardware_timestamp", NULL
};

static const char *const overhead_functions[] = { "pthread_create",   "pthread_join",
                                                  "pthread_mutex_*",  "pthread_cond_*",
                                                  "pthread_rwlock_*", "pthread_barrier_*",
                                                  "pthread_spin_*",   NULL };

static const char *const interrupt_entries[] = { "asm_sysvec_*",
                                                 "asm_common_interrupt",
                                                 "apic_timer_interrupt",
                                                 "common_interrupt",
                                                 "ret_from_intr",
                                                 "reschedule_interrupt",
                                                 NULL };

static const char *const final_functions[] = { "abort",
                                               "exit",
                                               "_exit",
                                               "_Exit",
                                               "err",
                                               "errx",
                                               "longjmp",
                                               "siglongjmp",
                                               "pthread_exit",
                                               "__assert_fail",
                                               "__stack_chk_fail",
                                               "__cxa_throw*",
                                               "__cxa_rethrow",
                                               "__cxa_bad_*",
                                               "_Unwind_Resume",
                                               "__clang_call_terminate",
                                               "std::terminate",
                                               "std::__throw_*",
                                               "std::__glibcxx_assert_fail",
                                               "_gfortran_runtime_error*",
                                               "_gfortran_os_error*",
                                               "_gfortran_stop_*",
                                               "_gfortran_error_stop_*",
                                               "core::panicking::*",
                                               NULL };

static gboolean is_library(const char *file_name, const char *const *patterns)
{
  for (; *patterns != NULL; patterns++) {
    gsize length = strcspn(*patterns, "*");
    if (strncmp(file_name, *patterns, length) != 0)
      continue;
    /* A version may come first, as in libc-2.17.so, or a wheel's hash, as in libgomp-a34b.so.1. */
    const char *rest = file_name + length;
    if ((*patterns)[length] == '*'
                || (rest[0] == '-' && g_ascii_isxdigit(rest[1])
                    && strspn(rest, "-.0123456789abcdef") == strcspn(rest, "s"))
            ? strstr(rest, ".so") != NULL
            : g_str_has_prefix(rest, ".so"))
      return TRUE;
  }
  return FALSE;
}

static gboolean is_function(const char *name, const char *const *patterns)
{
  for (; *patterns != NULL; patterns++) {
    gsize length = strcspn(*patterns, "*");
    if (strncmp(name, *patterns, length) == 0
        && ((*patterns)[length] == '*' || name[length] == '\0' || name[length] == '@'))
      return TRUE;
  }
  return FALSE;
}

gboolean calor_is_system_module(const CalorModuleInfo *module)
{
  return module->kind == CALOR_MODULE_KERNEL || module->kind == CALOR_MODULE_VDSO
         || is_library(calor_base_name(module->path), system_libraries);
}

gboolean calor_is_openmp_runtime(const char *module_name)
{
  return is_library(module_name, openmp_libraries);
}

gboolean calor_never_returns(const char *label)
{
  return is_function(label, final_functions);
}

gboolean calor_is_interrupt_entry(const char *function_name)
{
  return is_function(function_name, interrupt_entries);
}

CalorActivity calor_activity_by_name(const char *module_name, const char *function_name)
{
  if (is_function(function_name, spin_functions))
    return CALOR_ACTIVITY_SPIN;
  if (is_function(function_name, overhead_functions) || is_library(module_name, openmp_libraries))
    return CALOR_ACTIVITY_OVERHEAD;
  return CALOR_ACTIVITY_EFFECTIVE;
}

/* A sample lands on the instruction after the slow hint, so the range takes that one at least. */
static CalorAddressRange loop_around(const CalorInstruction *hint, const CalorInstruction *end)
{
  const guint64 reach = 48;
  for (const CalorInstruction *at = hint; at < end && at->elf_address - hint->elf_address < reach;
       at++) {
    if (at->flow == CALOR_FLOW_CALL || at->flow == CALOR_FLOW_RETURN)
      break;
    if (at->flow != CALOR_FLOW_NEXT && hint->elf_address - at->target_address < reach)
      return (CalorAddressRange){ at->target_address, at->elf_address + at->size };
  }
  return (CalorAddressRange){ hint->elf_address, hint->elf_address + hint->size + 1 };
}

GArray *calor_spin_loops(const CalorImage *image, const CalorRoutine *routine)
{
  GArray *loops = g_array_new(FALSE, FALSE, sizeof(CalorAddressRange));
  const guint8 *code = calor_symbol_table_code(image->symbols, routine);
  /* Most routines lack the bytes of x86's pause, and need no decoding. */
  if (code == NULL || memmem(code, routine->size, "\xf3\x90", 2) == NULL)
    return loops;
  g_autoptr(GArray) decoded =
      calor_disassemble(image->info.architecture, code, routine->size, routine->elf_address, FALSE);
  for (guint i = 0; decoded != NULL && i < decoded->len; i++) {
    const CalorInstruction *first = (const CalorInstruction *)decoded->data;
    if (first[i].is_spin_hint) {
      CalorAddressRange loop = loop_around(&first[i], first + decoded->len);
      g_array_append_val(loops, loop);
    }
  }
  return loops;
}
