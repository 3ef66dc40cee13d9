#include "system-code.h"

#include "interpreter-name.h"

/* A library's name up to ".so" or to its version. A final * stands for any rest. */
static const char *const system_libraries[] = {
  /* The loader and the C library. */
  "ld", "ld-linux*", "ld-musl*", "libc", "libc.musl*", "libm", "libmvec", "libpthread", "libdl",
  "librt", "libutil", "libresolv", "libnss_*", "libcalor-agent*",
  /* Language runtimes. */
  "libstdc++", "libc++", "libc++abi", "libgcc_s", "libunwind", "libunwind-x86_64", "libatomic",
  "libgfortran", "libquadmath", "libflang*", "libifcore*", "libifport", "libimf", "libsvml",
  "libintlc", "libirc",
  /* Allocators, and the sanitizers' stand-ins for them. */
  "libjemalloc", "libtcmalloc*", "libmimalloc*", "libhoard", "libsnmalloc*", "libasan", "liblsan",
  "libtsan",
  /* OpenMP and oneTBB. */
  "libtbb", "libtbb_debug", "libtbbmalloc*", "libtbbbind*", "libgomp", "libomp", "libiomp5",
  "libnvomp", NULL
};

/* Those of MPICH and Open MPI, and of Intel's, Cray's, IBM's and MVAPICH, with their bindings. */
static const char *const mpi_libraries[] = { "libmpi",     "libmpi_*",  "libmpich*", "libmpifort*",
                                             "libmpicxx*", "libmpigc*", "libfmpich", NULL };

static const char *const mpi_transports[] = {
  "libopen-pal", "libopen-rte", "libpmi*",   "mca_*",     "libmca_*",  "libucp",    "libucs*",
  "libuct*",     "libucm*",     "libucc*",   "libhcoll",  "libfabric", "libpsm2",   "libpsm_*",
  "libpsm3-fi",  "libpsmx2-fi", "libshm-fi", "librxm-fi", "libmlx-fi", "libtcp-fi", "libverbs-*",
  "libefa-fi",   "libibverbs",  "libmlx5",   "libcxi",    "libpami",   NULL
};

/* Each follows "MPI_" or "PMPI_", in lower case. A call that is not here does not wait. */
static const char *const waiting_mpi_calls[] = { "send",
                                                 "ssend",
                                                 "rsend",
                                                 "sendrecv*",
                                                 "recv",
                                                 "mrecv",
                                                 "wait*",
                                                 "test",
                                                 "testall",
                                                 "testany",
                                                 "testsome",
                                                 "request_get_status*",
                                                 "parrived",
                                                 "probe",
                                                 "mprobe",
                                                 "iprobe",
                                                 "improbe",
                                                 "barrier",
                                                 "bcast",
                                                 "gather",
                                                 "gatherv",
                                                 "scatter",
                                                 "scatterv",
                                                 "allgather*",
                                                 "alltoall*",
                                                 "reduce",
                                                 "reduce_scatter*",
                                                 "allreduce",
                                                 "scan",
                                                 "exscan",
                                                 "neighbor_*",
                                                 "comm_dup*",
                                                 "comm_split*",
                                                 "comm_create",
                                                 "comm_create_group",
                                                 "comm_accept",
                                                 "comm_connect",
                                                 "comm_disconnect",
                                                 "intercomm_*",
                                                 "cart_create",
                                                 "cart_sub",
                                                 "graph_create",
                                                 "dist_graph_create*",
                                                 "win_fence",
                                                 "win_start",
                                                 "win_complete",
                                                 "win_wait",
                                                 "win_test",
                                                 "win_lock*",
                                                 "win_unlock*",
                                                 "win_flush*",
                                                 "win_free",
                                                 "buffer_detach",
                                                 "finalize",
                                                 NULL };

/* The program would do the same without MPI. */
static const char *const working_mpi_calls[] = { "wtime", "reduce_local", NULL };

/* Of the large counts of MPI 4, and of Fortran. */
static const char *const mpi_call_suffixes[] = { "_", "_", "_f08ts", "_f08", "_f", "_c" };

static const char *const polling_functions[] = { "opal_progress",
                                                 "ucp_worker_progress",
                                                 "MPIDI_progress_test",
                                                 "MPID_Progress_*",
                                                 "MPIDI_CH3I_Progress*",
                                                 "ofi_cq_read*",
                                                 "psm2_mq_ipeek*",
                                                 "psm2_poll",
                                                 NULL };

static const char *const copying_functions[] = { "memcpy",
                                                 "memmove",
                                                 "memset",
                                                 "__memcpy*",
                                                 "__memmove*",
                                                 "__memset*",
                                                 "process_vm_*",
                                                 "opal_convertor_*pack",
                                                 "ompi_op_*",
                                                 "MPIR_Reduce_local",
                                                 "MPIR_Localcopy",
                                                 "MPIR_Typerep_*",
                                                 "read",
                                                 "write",
                                                 "pread*",
                                                 "pwrite*",
                                                 NULL };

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
  const char *name = calor_base_name(module->path);
  return calor_is_python_runtime(module->path) || module->kind == CALOR_MODULE_KERNEL
         || module->kind == CALOR_MODULE_VDSO || is_library(name, system_libraries)
         || is_library(name, mpi_libraries) || is_library(name, mpi_transports);
}

gboolean calor_is_openmp_runtime(const char *module_name)
{
  return is_library(module_name, openmp_libraries);
}

gboolean calor_is_agent(const char *module_name)
{
  return is_library(module_name, agent_libraries);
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
  if (calor_is_agent(module->name))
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

/* The standard keeps both prefixes for itself, but only in upper case. */
static CalorMpiDuty duty_of_mpi_call(const char *function_name, gboolean is_in_library)
{
  const char *name = function_name + (g_ascii_toupper(function_name[0]) == 'P');
  if (!g_str_has_prefix(name, "MPI_") && !(is_in_library && g_str_has_prefix(name, "mpi_")))
    return CALOR_MPI_DUTY_NONE;
  g_autofree char *call = g_ascii_strdown(name + strlen("MPI_"), -1);
  for (guint i = 0; i < G_N_ELEMENTS(mpi_call_suffixes); i++) {
    if (g_str_has_suffix(call, mpi_call_suffixes[i]))
      call[strlen(call) - strlen(mpi_call_suffixes[i])] = '\0';
  }
  if (is_function(call, working_mpi_calls))
    return CALOR_MPI_DUTY_WORK;
  return is_function(call, waiting_mpi_calls) ? CALOR_MPI_DUTY_WAIT : CALOR_MPI_DUTY_LOCAL;
}

CalorMpiDuty calor_mpi_duty_by_name(const CalorModule *module, const CalorFunctionEntity *function)
{
  const char *name = function->info.name;
  gboolean is_in_library = is_library(module->name, mpi_libraries);
  CalorMpiDuty duty = duty_of_mpi_call(name, is_in_library);
  if (duty != CALOR_MPI_DUTY_NONE && strstr(name, "@plt") == NULL)
    return duty;
  if (is_function(name, polling_functions))
    return CALOR_MPI_DUTY_WAIT;
  /* Without its debug package, the C library has no names for its variants of memcpy. */
  if (is_function(name, copying_functions)
      || (function->is_nameless && g_str_has_prefix(module->name, "libc.")))
    return CALOR_MPI_DUTY_COPY;
  if (is_in_library)
    return CALOR_MPI_DUTY_INNER;
  return is_library(module->name, mpi_transports) ? CALOR_MPI_DUTY_TRANSPORT : CALOR_MPI_DUTY_NONE;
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
