#include "check-shortfall.h"

#include "check-plan.h"
#include "fd.h"
#include "text.h"

#include <fcntl.h>

#define SANITIZER_REMEDY "build it with -fsanitize=thread, which needs no Valgrind"

enum {
  /* Valgrind says last why it gives up. */
  TAIL_SIZE = 256 << 10
};

void calor_shortfalls_add(CalorShortfalls *shortfalls, CalorCheckState state, const char *format,
                          ...)
{
  va_list arguments;

  va_start(arguments, format);
  g_autofree char *raw = g_strdup_vprintf(format, arguments);
  va_end(arguments);

  g_autofree char *text = g_utf8_make_valid(raw, -1);
  calor_recorder_log(shortfalls->recorder, CALOR_LOG_WARNING, "%s", text);
  if (state > shortfalls->state) {
    shortfalls->state = state;
    calor_text_replace(&shortfalls->text, g_steal_pointer(&text));
  }
}

void calor_shortfalls_add_crash(CalorShortfalls *shortfalls, const char *name, int signal_number)
{
  calor_shortfalls_add(shortfalls, CALOR_CHECK_CRASHED,
                       "%s was ended by signal %d (%s), so the rest of it was not checked; %s",
                       name, signal_number, g_strsignal(signal_number),
                       signal_number == SIGKILL ? "if memory ran out, give it a smaller input"
                                                : "mend that, and check again");
}

static char *read_end(const char *path, gboolean is_tail, gsize *size)
{
  g_auto(CalorFd) fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  off_t start = is_tail ? lseek(fd, 0, SEEK_END) - TAIL_SIZE : 0;
  char *text = g_malloc0(TAIL_SIZE + 1);
  gssize n_read = pread(fd, text, TAIL_SIZE, MAX(start, 0));

  *size = MAX(n_read, 0);
  return text;
}

/* Returns whether Valgrind's log explains the end of a process. */
static gboolean study_log(CalorShortfalls *shortfalls, const char *path, const char *name)
{
  static const struct {
    const char *pattern, *cause;
  } causes[] = {
    { "unhandled instruction bytes: 0x62 ", "it has AVX-512 instructions, which Valgrind cannot "
                                            "read; build it with -mno-avx512f, or with "
                                            "-fsanitize=thread" },
    { "unhandled instruction bytes: (?!0xF 0xB )",
      "it has an instruction that Valgrind cannot read; build it with -march=x86-64-v3, or with "
      "-fsanitize=thread" },
    { "debuginfo reader", "Valgrind cannot read the DWARF version of its debug information; build "
                          "it with -gdwarf-4, or "
                          "set TMPDIR to a folder that allows programs to run" },
    { "VG_N_THREADS is too low",
      "it has more threads at once than Valgrind was given room for; run it with fewer" },
    { "out of memory", "Valgrind ran out of memory; give the program a smaller input" },
    { "(?m)^(?:==\\d+== )?((?:[Vv]algrind|Helgrind|vex): .*\\S.*)$" },
  };
  gsize size = 0;
  g_autofree char *text = read_end(path, TRUE, &size);

  for (gsize i = 0; i < G_N_ELEMENTS(causes); i++) {
    g_autoptr(GRegex) regex = g_regex_new(causes[i].pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
      continue;

    g_autofree char *line = g_match_info_fetch(match, 1);
    if (causes[i].cause)
      calor_shortfalls_add(shortfalls, CALOR_CHECK_FAILED, "the check of %s ended early: %s", name,
                           causes[i].cause);
    else if (!strstr(line, "Unrecognised instruction"))
      calor_shortfalls_add(shortfalls, CALOR_CHECK_FAILED,
                           "Valgrind gave up on %s (%.200s); " SANITIZER_REMEDY, name, line);
    else
      continue;
    return TRUE;
  }
  return FALSE;
}

static gboolean is_crash(int number)
{
  return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE
         || number == SIGABRT;
}

/* `matters` is FALSE for a child with one thread, which its parent may well end on purpose. */
static void study_helgrind(CalorShortfalls *shortfalls, const CalorCheckImage *image,
                           gboolean matters)
{
  const CalorHelgrindStatus *status = calor_helgrind_xml_status(image->xml);
  g_autofree char *log = g_strconcat(image->stem, CALOR_CHECK_LOG_SUFFIX, NULL);

  if (status->damage)
    calor_shortfalls_add(shortfalls, CALOR_CHECK_FAILED,
                         "Helgrind's report on %s is damaged (%s), and its rest is missing; check "
                         "again, or " SANITIZER_REMEDY,
                         image->name, status->damage);
  if ((status->is_finished && !status->fatal_signal) || image->was_replaced || status->damage
      || study_log(shortfalls, log, image->name))
    return;
  if (status->fatal_signal && (matters || is_crash(status->fatal_signal)))
    calor_shortfalls_add_crash(shortfalls, image->name, status->fatal_signal);
  else if (!status->fatal_signal && matters)
    calor_shortfalls_add(shortfalls, CALOR_CHECK_CRASHED,
                         "Helgrind's report on %s is cut off: the process was killed, went on by "
                         "exec under -no-follow-child, or filled up TMPDIR; remove the cause, and "
                         "check again",
                         image->name);
}

static gboolean study_failure(CalorShortfalls *shortfalls, const CalorSanitizerLog *log)
{
  const char *failure = calor_sanitizer_log_failure(log);

  if (failure)
    calor_shortfalls_add(
        shortfalls, CALOR_CHECK_FAILED, "ThreadSanitizer gave up (%.200s); %s", failure,
        strstr(failure, "memory mapping") ? "start calor under setarch -R"
                                          : "check a build without -fsanitize=thread instead");
  return failure != NULL;
}

void calor_shortfalls_study_image(CalorShortfalls *shortfalls, const CalorCheckImage *image,
                                  gboolean is_first)
{
  gboolean has_threads =
      calor_check_image_n_threads(image) > 1 && !calor_check_is_launcher(image->name);

  if (image->xml)
    study_helgrind(shortfalls, image, is_first || has_threads);
  else if (!image->log && has_threads)
    calor_shortfalls_add(shortfalls, CALOR_CHECK_FAILED,
                         "%s has threads and was not checked; build it with -fsanitize=thread and "
                         "without -static-libtsan, or use -knob engine=helgrind on a plain build",
                         image->name);
  else if (image->log && !study_failure(shortfalls, image->log) && !image->was_replaced
           && (calor_sanitizer_log_is_cut(image->log)
               || (has_threads && !is_first && !image->board->has_exited)))
    calor_shortfalls_add(shortfalls, CALOR_CHECK_CRASHED,
                         "%s crashed or was killed, so the rest of it was not checked; mend that, "
                         "and check again",
                         image->name);
}

static void study_stray_xml(CalorShortfalls *shortfalls, const char *path, char *text, gsize size)
{
  g_autoptr(GPtrArray) findings =
      g_ptr_array_new_with_free_func((GDestroyNotify)calor_finding_free);
  g_autoptr(CalorHelgrindXml) xml = calor_helgrind_xml_new(findings);
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *log = g_build_filename(folder, CALOR_CHECK_NEW_LOG, NULL);
  g_autoptr(GError) error = NULL;

  calor_helgrind_xml_feed(xml, text, size);
  const char *name = calor_helgrind_xml_status(xml)->program;
  g_autoptr(CalorProgram) program =
      name ? calor_program_find((const char *const[]){ name, NULL }, NULL, NULL) : NULL;

  if (program && !calor_check_may_enter(program, CALOR_ENGINE_HELGRIND, &error))
    calor_shortfalls_add(shortfalls, CALOR_CHECK_FAILED, "%s", error->message);
  else if (!study_log(shortfalls, log, name ?: "a process") && findings->len > 0)
    calor_shortfalls_add(shortfalls, CALOR_CHECK_FAILED,
                         "a process of %s was not checked, as Calor's library was not loaded into "
                         "it; have its parent pass on the environment",
                         name ?: "the program");
}

void calor_shortfalls_study_stray(CalorShortfalls *shortfalls, const char *path)
{
  gsize size = 0;
  g_autofree char *text = read_end(path, FALSE, &size);

  if (g_str_has_suffix(path, CALOR_CHECK_XML_SUFFIX)) {
    study_stray_xml(shortfalls, path, text, size);
    return;
  }

  g_autoptr(GPtrArray) findings =
      g_ptr_array_new_with_free_func((GDestroyNotify)calor_finding_free);
  g_autoptr(CalorSanitizerLog) log = calor_sanitizer_log_new(findings, 0);
  calor_sanitizer_log_feed(log, text, size);
  if (!study_failure(shortfalls, log) && findings->len > 0)
    calor_shortfalls_add(shortfalls, CALOR_CHECK_FAILED,
                         "ThreadSanitizer has reported on a process that Calor's library was not "
                         "loaded into; have its parent pass on LD_PRELOAD");
}
