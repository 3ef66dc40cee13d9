#include "check-plan.h"

#include "check-code.h"
#include "helgrind-tool.h"
#include "sanitizer-log.h"
#include "wire-check.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const char *const helgrind_options[] = {
  "--tool=helgrind",          "--command-line-only=yes", "--xml=yes", "--error-limit=no",
  "--fair-sched=try",         "--read-inline-info=no",   "--vgdb=no", "--demangle=no",
  "--sigill-diagnostics=yes", "--max-threads=1100",      NULL,
};

/* A star matches slashes too, so a looser pattern would take in whatever lies in a folder of that
 * name. The judge drops the races of a runtime that these miss. */
static const char *const runtimes[] = { "*/libgomp.so*", "*/libomp.so*", "*/libiomp5.so*",
                                        ("*/" CALOR_CHECK_LIBRARY), NULL };

static const struct {
  const char *const *helgrind;
  const char *sanitizer;
  const char *const *unreported; /* the modules in which Helgrind is to see no race */
} levels[] = {
  [1] = { WORDS("--history-level=none", "--check-stack-refs=no", "--num-callers=24"), "",
          WORDS("*") },
  [2] = { WORDS("--num-callers=24"), "", runtimes },
  [3] = { WORDS("--num-callers=100", "--free-is-write=yes", "--conflict-cache-size=10000000"),
          "history_size=7", runtimes },
};

/* A fault that the sanitizer caught would end the program with its exit code, which has to be 0 for
 * the program's own to show. */
#define SANITIZER_OPTIONS                                                                          \
  "exitcode=0:halt_on_error=0:report_bugs=1:print_summary=1:color=never:log_exe_name=0:"           \
  "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:detect_deadlocks=1:second_deadlock_stack=1:"      \
  "report_thread_leaks=0:report_signal_unsafe=0:symbolize_inline_frames=0:"                        \
  "stack_trace_format='" CALOR_SANITIZER_FRAME_FORMAT "'"

static gboolean has_symbol(const char *path, const char *name)
{
  g_autoptr(CalorElfFile) file =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)
          ? calor_elf_file_open(path, path, NULL)
          : NULL;

  return file && calor_file_has_symbol(file, name);
}

/* An argument counts too, as in mpirun -n 2 ./solver. */
static gboolean names_sanitized_program(const CalorProgram *program)
{
  for (char **word = program->arguments + 1; *word; word++) {
    g_autofree char *path = g_canonicalize_filename(*word, program->working_dir);
    if (has_symbol(path, "__tsan_init"))
      return TRUE;
  }
  return has_symbol(program->path, "__tsan_init");
}

gboolean calor_check_may_enter(const CalorProgram *program, CalorCheckEngine engine, GError **error)
{
  gboolean is_helgrind = engine == CALOR_ENGINE_HELGRIND;

  if (program->agent_obstacle)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                "%s, so its threads and locks cannot be seen; %s", program->agent_obstacle,
                program->changes_identity ? "check a plain copy of it"
                                          : "link it dynamically, for x86-64 and glibc");
  else if (is_helgrind && has_symbol(program->path, "__tsan_init"))
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                "%s was built with -fsanitize=thread, which Valgrind cannot run; use -knob "
                "engine=sanitizer",
                program->name);
  else if (is_helgrind && has_symbol(program->path, "__asan_init"))
    g_set_error(
        error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
        "%s was built with -fsanitize=address, which Valgrind cannot run; build it without, "
        "or with -fsanitize=thread",
        program->name);
  else
    return TRUE;
  return FALSE;
}

CalorCheckPlan *calor_check_plan_new(const CalorCollectOptions *options,
                                     const CalorProgram *program, GError **error)
{
  g_autoptr(CalorCheckPlan) plan = g_new0(CalorCheckPlan, 1);
  const char *engine = calor_knob_value(options->analysis, options->knobs, "engine");
  gboolean is_auto = g_str_equal(engine, "auto");
  gboolean is_sanitized =
      is_auto ? names_sanitized_program(program) : g_str_equal(engine, "sanitizer");

  plan->options = options;
  plan->program = program;
  plan->level =
      calor_number_after(calor_knob_value(options->analysis, options->knobs, "level"), "");
  plan->engine = is_sanitized ? CALOR_ENGINE_SANITIZER : CALOR_ENGINE_HELGRIND;
  plan->reason = is_sanitized ? "the program was built with -fsanitize=thread"
                              : "the program was not built with -fsanitize=thread";
  if (!is_auto)
    plan->reason = "it was asked for";
  if (!calor_check_may_enter(program, plan->engine, error))
    return NULL;

  plan->valgrind = is_sanitized ? NULL : g_find_program_in_path("valgrind");
  if (!is_sanitized && !plan->valgrind) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                "cannot check %s: Valgrind is not on PATH; install the package valgrind, or build "
                "the program with -fsanitize=thread",
                program->name);
    return NULL;
  }
  return g_steal_pointer(&plan);
}

void calor_check_plan_free(CalorCheckPlan *plan)
{
  g_free(plan->valgrind);
  g_free(plan);
}

static void set_variable(char ***environment, const char *name, const char *value)
{
  *environment = g_environ_setenv(*environment, name, value, TRUE);
}

/* After what the variable holds already, so that it has the last word. */
static void extend_variable(char ***environment, const char *name, const char *value)
{
  const char *before = g_environ_getenv(*environment, name);
  g_autofree char *joined =
      before && *before ? g_strjoin(":", before, value, NULL) : g_strdup(value);

  set_variable(environment, name, joined);
}

static void prepare_sanitizer(const CalorCheckPlan *plan, const char *folder, char ***environment)
{
  const char *own = g_environ_getenv(*environment, "TSAN_OPTIONS");
  /* The user's suppressions are matched against names. */
  g_autofree char *options =
      g_strdup_printf("%s:symbolize=%d:log_path=%s/" CALOR_CHECK_STRAY_LOG ":%s", SANITIZER_OPTIONS,
                      own && strstr(own, "suppressions="), folder, levels[plan->level].sanitizer);

  extend_variable(environment, "TSAN_OPTIONS", options);
}

static gboolean write_suppressions(const CalorCheckPlan *plan, const char *path, GError **error)
{
  g_autoptr(GString) text = g_string_new(NULL);

  for (const char *const *module = levels[plan->level].unreported; *module; module++)
    g_string_append_printf(text, "{\ncalor\nHelgrind:Race\nobj:%s\n}\n", *module);
  return g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static gboolean prepare_helgrind(const CalorCheckPlan *plan, const char *folder,
                                 char ***environment, GStrvBuilder *words, GError **error)
{
  g_autofree char *suppressions = g_build_filename(folder, "calor.suppressions", NULL);
  g_autofree char *xml = g_strconcat("--xml-file=", folder, "/%p" CALOR_CHECK_XML_SUFFIX, NULL);
  g_autofree char *log = g_strconcat("--log-file=", folder, "/" CALOR_CHECK_NEW_LOG, NULL);
  g_autofree char *suppressing = g_strconcat("--suppressions=", suppressions, NULL);
  gboolean follows = plan->options->follow_child;

  g_strv_builder_add(words, plan->valgrind);
  g_strv_builder_addv(words, (const char **)helgrind_options);
  g_strv_builder_addv(words, (const char **)levels[plan->level].helgrind);
  g_strv_builder_add_many(words, xml, log, suppressing,
                          follows ? "--trace-children=yes" : "--child-silent-after-fork=yes",
                          /* These have to keep their rights, or lead to another machine. */
                          "--trace-children-skip=*/ssh,*/sudo,*/su,*/srun", "--", NULL);
  if (calor_helgrind_tool_copy(plan->valgrind, folder))
    set_variable(environment, "VALGRIND_LIB", folder);
  /* Valgrind runs one thread at a time, so one that spins holds up all. */
  set_variable(environment, "OMP_WAIT_POLICY", "passive");
  set_variable(environment, "GOMP_SPINCOUNT", "0");
  /* LLVM's yield as they spin. Asleep, they would leave the tasks to one thread. */
  set_variable(environment, "KMP_BLOCKTIME", "200");
  /* Helgrind would take a reused stack's thread-local variables for shared ones. */
  extend_variable(environment, "GLIBC_TUNABLES", "glibc.pthread.stack_cache_size=0");
  return write_suppressions(plan, suppressions, error);
}

CalorProgram *calor_check_plan_prepare(const CalorCheckPlan *plan, const char *folder,
                                       char ***environment, GError **error)
{
  const CalorProgram *program = plan->program;
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_autofree char *pid = g_strdup_printf("%d", getpid());

  set_variable(environment, CALOR_CHECK_FOLDER_VARIABLE, folder);
  if (!plan->options->follow_child)
    set_variable(environment, CALOR_CHECK_PARENT_VARIABLE, pid);
  /* LLVM's runtime tells of its ordering only to a tool. */
  *environment = g_environ_unsetenv(*environment, "OMP_TOOL");
  if (!plan->valgrind)
    prepare_sanitizer(plan, folder, environment);
  else if (!prepare_helgrind(plan, folder, environment, words, error))
    return NULL;

  /* Valgrind takes one word for both the file and the name. */
  g_strv_builder_add(words,
                     plan->valgrind && strchr(program->name, '/') ? program->path : program->name);
  g_strv_builder_addv(words, (const char **)program->arguments + 1);

  CalorProgram *runner = g_new0(CalorProgram, 1);
  runner->name = g_strdup(plan->valgrind ?: program->name);
  runner->path = g_strdup(plan->valgrind ?: program->path);
  runner->arguments = g_strv_builder_end(words);
  runner->working_dir = g_strdup(program->working_dir);
  runner->is_plain_text = program->is_plain_text;
  return runner;
}
