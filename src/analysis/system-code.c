#include "system-code.h"

/* A library's name up to ".so" or to its version. A final * stands for any rest. */
static const char *const system_libraries[] = {
  /* The loader and the C library. */
  "ld", "ld-linux*", "ld-musl*", "libc", "libc.musl*", "libm", "libmvec", "libpthread", "libdl",
  "librt", "libutil", "libresolv", "libnss_*", "libcalor-agent*",
  /* Language runtimes. */
  "libstdc++", "libc++", "libc++abi", "libgcc_s", "libunwind", "libunwind-x86_64", "libatomic",
  "libgfortran", "libquadmath", "libflang*", "libifcore*", "libifport", "libimf", "libsvml",
  "libintlc", "libirc",
  /* OpenMP, oneTBB and MPI. */
  "libtbb", "libtbb_debug", "libtbbmalloc*", "libtbbbind*", "libgomp", "libomp", "libiomp5",
  "libnvomp", "libmpi", "libmpi_*", "libmpich*", "libmpifort", "libmpicxx", "libopen-pal",
  "libopen-rte", "libpmi*", "mca_*", "libucp", "libucs", "libuct", "libfabric", NULL
};

static const char *const openmp_libraries[] = { "libgomp", "libomp", "libiomp5", "libnvomp", NULL };

static const char *const tbb_libraries[] = { "libtbb", "libtbb_debug", NULL };
static const char *const agent_libraries[] = { "libcalor-agent*", NULL };
static const char *const unwinding_libraries[] = { "libunwind", "libunwind-x86_64", NULL };

/* An outlined body may end with a jump to one of these, so that the runtime seems to call it. */
static const char *const work_functions[] = { "omp_get_wtime", "memset",    "memcpy",     "memmove",
                                              "__memset*",     "__memcpy*", "__memmove*", NULL };

/* Of a runtime that is linked statically. */
static const char *const runtime_functions[] = {
  "GOMP_*", "gomp_*", "__kmp*", "kmp_flag*", "tbb::detail::r1::*", NULL
};

/* Each follows "tbb::detail::d1::", where the digit is a version. */
static const char *const scheduler_templates[] = { "start_for<*",
                                                   "start_reduce<*",
                                                   "start_deterministic_reduce<*",
                                                   "partition_type_base<*",
                                                   "simple_partition_type::*",
                                                   "auto_partition_type::*",
                                                   "dynamic_grainsize_mode<*",
                                                   "adaptive_mode<*",
                                                   "range_vector<*",
                                                   "fold_tree<*",
                                                   "node::*",
                                                   "tree_node::*",
                                                   "task::*",
                                                   "small_object_allocator::*",
                                                   "wait_context::*",
                                                   "task_group_context::*",
                                                   "function_task<*",
                                                   "spawn",
                                                   "execute_and_wait",
                                                   "spin_mutex::*",
                                                   "spin_rw_mutex::*",
                                                   "queuing_mutex::*",
                                                   NULL };

static const char *const primitives[] = { "std::atomic*", "std::__atomic*", NULL };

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

CalorDuty calor_duty_by_name(const CalorModule *module, const char *function_name)
{
  if (is_function(function_name, spin_functions))
    return CALOR_DUTY_SPIN;
  if (is_library(module->name, agent_libraries))
    return CALOR_DUTY_AGENT;
  if (is_function(function_name, overhead_functions))
    return CALOR_DUTY_OVERHEAD;
  if (is_function(function_name, work_functions))
    return CALOR_DUTY_WORK;
  if (is_function(function_name, runtime_functions) || calor_is_openmp_runtime(module->name)
      || is_library(module->name, tbb_libraries))
    return CALOR_DUTY_RUNTIME;
  if (is_library(module->name, unwinding_libraries) || g_str_equal(function_name, "clock_gettime"))
    return CALOR_DUTY_PROBE;
  return module->is_system ? CALOR_DUTY_NONE : CALOR_DUTY_WORK;
}

gboolean calor_is_scheduler_template(const char *function_name)
{
  static const char prefix[] = "tbb::detail::d";
  const char *rest =
      g_str_has_prefix(function_name, prefix) ? strstr(function_name + strlen(prefix), "::") : NULL;
  return rest != NULL && is_function(rest + strlen("::"), scheduler_templates);
}

gboolean calor_is_primitive(const char *function_name)
{
  return is_function(function_name, primitives);
}
