/* The event source of a check. It takes no samples: it follows the files in the check's folder. */
#include "check-plan.h"

#include "check-shortfall.h"
#include "clocks.h"
#include "fd.h"
#include "proc-fs.h"
#include "process-list.h"
#include "recorder/recorder-private.h"
#include "scratch.h"
#include "sw/agent-link.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/statvfs.h>

enum {
  LOOK_PERIOD_MS = 100
};

#define NO_ROOM_REMEDY "make room, or set TMPDIR to a folder on another"

typedef struct {
  CalorEventSource source;
  const CalorCheckPlan *plan;
  CalorProgram *runner;
  char *folder;
  int library_fd; /* or -1 */
  guint32 first_pid;

  CalorCheckContext context;
  CalorShortfalls shortfalls;
  GPtrArray *images; /* those that have not ended, oldest first */
  GHashTable *stems; /* of all boards that were seen */
  guint n_checked, most_threads;
  guint64 look_due_ns;
} CheckSource;

static void store_state(CheckSource *self, CalorCheckState state)
{
  CalorStreamWriter *writer = self->context.recorder->options.writer;
  const char *text = self->shortfalls.text;
  const gint64 values[CALOR_N_CHECK_VALUES] = {
    [CALOR_CHECK_ENGINE] = self->plan->engine,
    [CALOR_CHECK_LEVEL] = self->plan->level,
    [CALOR_CHECK_STATE] = state,
    [CALOR_CHECK_THREADS] = self->most_threads,
  };
  const CalorEvent event = {
    .start_ns = calor_monotonic_ns(),
    .cpu = CALOR_NO_CPU,
    .object = text ? calor_stream_writer_add_object(writer, CALOR_OBJECT_SHORTFALL, text, 0, 0) : 0,
    .values = values,
  };

  calor_stream_writer_add_event(writer, &calor_event_check, &event);
}

static int compare_names(gconstpointer one, gconstpointer other)
{
  return strcmp(*(char *const *)one, *(char *const *)other);
}

/* Whole paths, and the images of one process in their order. */
static GPtrArray *list_files(const CheckSource *self, const char *pattern)
{
  g_autoptr(GDir) dir = g_dir_open(self->folder, 0, NULL);
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

  for (const char *name; dir && (name = g_dir_read_name(dir));)
    if (g_regex_match(regex, name, 0, NULL))
      g_ptr_array_add(paths, g_build_filename(self->folder, name, NULL));
  g_ptr_array_sort(paths, compare_names);
  return paths;
}

static void find_images(CheckSource *self)
{
  g_autoptr(GPtrArray) paths = list_files(self, "\\" CALOR_CHECK_BOARD_SUFFIX "$");

  for (guint i = 0; i < paths->len; i++) {
    char *stem = paths->pdata[i];
    *strrchr(stem, '.') = '\0';

    CalorCheckImage *image = g_hash_table_add(self->stems, g_strdup(stem))
                                 ? calor_check_image_open(&self->context, stem)
                                 : NULL;
    for (guint j = 0; image && j < self->images->len; j++) {
      CalorCheckImage *other = self->images->pdata[j];
      other->was_replaced |= other->pid == image->pid;
    }
    if (image)
      g_ptr_array_add(self->images, image);
  }
}

static gboolean is_running(guint32 pid)
{
  g_autofree char *text = calor_proc_read(pid, "stat");
  CalorProcessStatus status;

  return text && calor_proc_parse_stat(text, &status) && !status.is_zombie;
}

/* `is_cut_short` when the collector is about to end it, or leaves it running. */
static void finish_image(CheckSource *self, CalorCheckImage *image, gboolean is_cut_short)
{
  g_autofree char *successor =
      g_strdup_printf("%s/%u" CALOR_CHECK_XML_SUFFIX, self->folder, image->pid);

  calor_check_image_finish(image);
  image->was_replaced |= g_file_test(successor, G_FILE_TEST_EXISTS);
  if (!is_cut_short)
    calor_shortfalls_study_image(&self->shortfalls, image, image->pid == self->first_pid);
  if (image->host != CALOR_CHECK_UNDER_NOTHING && !calor_check_is_launcher(image->name)) {
    guint32 n_threads = calor_check_image_n_threads(image);
    self->n_checked++;
    self->most_threads = MAX(self->most_threads, n_threads);
  }
}

static void note_gone(CheckSource *self, guint first)
{
  for (guint i = first; i < self->images->len; i++) {
    CalorCheckImage *image = self->images->pdata[i];
    image->is_gone = !is_running(image->pid);
  }
}

static void look(CheckSource *self)
{
  /* First, so that the image which has replaced one is found with it. */
  note_gone(self, 0);
  find_images(self);
  for (guint i = 0; i < self->images->len;) {
    CalorCheckImage *image = self->images->pdata[i];
    if (image->is_gone || image->was_replaced) {
      finish_image(self, image, self->source.asks_to_stop);
      g_ptr_array_remove_index(self->images, i);
      continue;
    }
    calor_check_image_read(image, FALSE);
    if (image->host != CALOR_CHECK_UNDER_NOTHING && calor_board_look_for_deadlock(image)) {
      self->source.asks_to_stop = TRUE;
      calor_shortfalls_add(&self->shortfalls, CALOR_CHECK_DEADLOCKED,
                           "%s was ended in a deadlock, so the rest of it was not checked; mend "
                           "that, and check again",
                           image->name);
    }
    i++;
  }
}

static guint drain(CalorEventSource *source, CalorRecorder *recorder)
{
  CheckSource *self = (CheckSource *)source;

  if (!self->context.recorder) {
    self->context.recorder = self->shortfalls.recorder = recorder;
    store_state(self, CALOR_CHECK_RUNNING);
  }
  if (calor_monotonic_ns() >= self->look_due_ns) {
    look(self);
    self->look_due_ns = calor_monotonic_ns() + LOOK_PERIOD_MS * CALOR_NS_PER_MS;
  }
  return calor_ms_until(self->look_due_ns, calor_monotonic_ns());
}

static void study_strays(CheckSource *self)
{
  g_autoptr(GPtrArray) paths =
      list_files(self, "^([0-9]+\\" CALOR_CHECK_XML_SUFFIX "|" CALOR_CHECK_STRAY_LOG "\\.[0-9]+)$");

  for (guint i = 0; i < paths->len; i++)
    if (self->plan->options->follow_child || self->n_checked == 0)
      calor_shortfalls_study_stray(&self->shortfalls, paths->pdata[i]);
}

static void study_end(CheckSource *self)
{
  CalorShortfalls *shortfalls = &self->shortfalls;
  const char *name = self->plan->program->name;

  study_strays(self);
  if (self->source.end_reason == CALOR_END_SIGNALED && shortfalls->state < CALOR_CHECK_CRASHED)
    calor_shortfalls_add_crash(shortfalls, name, self->source.end_status);
  if (self->n_checked == 0 && shortfalls->state < CALOR_CHECK_CRASHED)
    calor_shortfalls_add(shortfalls, CALOR_CHECK_FAILED, "nothing of %s was checked: %s", name,
                         self->plan->valgrind
                             ? "it ended before its libraries had started; see that it runs by "
                               "itself, and under valgrind --tool=helgrind"
                             : "no process started ThreadSanitizer; build it with "
                               "-fsanitize=thread, or use -knob engine=helgrind");
  if (self->most_threads < 2 && shortfalls->state == CALOR_CHECK_FINISHED)
    calor_shortfalls_add(shortfalls, CALOR_CHECK_SERIAL,
                         "%s ran only one thread, so there was nothing to check; run it with "
                         "several, as with OMP_NUM_THREADS=4",
                         name);
}

static gboolean is_full(const char *folder)
{
  struct statvfs disk;

  return statvfs(folder, &disk) == 0 && disk.f_blocks > 0
         && disk.f_bavail * disk.f_frsize < sizeof(CalorCheckBoard);
}

static void study_room(CheckSource *self)
{
  g_autoptr(GPtrArray) refused = list_files(self, "\\" CALOR_CHECK_NO_ROOM_SUFFIX "$");

  if (refused->len > 0 || is_full(self->folder))
    calor_shortfalls_add(&self->shortfalls, CALOR_CHECK_FAILED,
                         "the disk of %s was full, so problems may be missing; " NO_ROOM_REMEDY,
                         self->folder);
}

static void finish(CalorEventSource *source, CalorRecorder *recorder)
{
  CheckSource *self = (CheckSource *)source;
  gboolean is_by_target =
      source->end_reason == CALOR_END_EXITED || source->end_reason == CALOR_END_SIGNALED;

  study_room(self);
  note_gone(self, 0);
  guint n_known = self->images->len;
  find_images(self);
  note_gone(self, n_known);
  for (guint i = 0; i < self->images->len; i++) {
    CalorCheckImage *image = self->images->pdata[i];
    gboolean runs_on = !image->is_gone && !image->was_replaced;
    if (runs_on && is_by_target && calor_check_image_n_threads(image) > 1)
      calor_shortfalls_add(&self->shortfalls, CALOR_CHECK_STOPPED,
                           "%s was still running when the program ended, so the rest of it was not "
                           "checked; have the program wait for it",
                           image->name);
    finish_image(self, image, runs_on || !is_by_target);
  }
  g_ptr_array_set_size(self->images, 0);

  if (is_by_target)
    study_end(self);
  else if (!source->asks_to_stop)
    calor_shortfalls_add(&self->shortfalls, CALOR_CHECK_STOPPED,
                         "the check was stopped before the program's end, so the rest was not "
                         "checked; give the program a smaller input, and let it finish");
  if (self->context.n_problems > CALOR_CHECK_MAX_PROBLEMS)
    calor_shortfalls_add(&self->shortfalls, CALOR_CHECK_STOPPED,
                         "only the first %d of %u reports were kept; mend those, and check again",
                         CALOR_CHECK_MAX_PROBLEMS, self->context.n_problems);
  store_state(self, self->shortfalls.state);
}

static void free_source(CalorEventSource *source)
{
  CheckSource *self = (CheckSource *)source;
  g_autoptr(GPtrArray) paths = self->folder ? list_files(self, "") : g_ptr_array_new();

  g_ptr_array_unref(self->images);
  for (guint i = 0; i < paths->len; i++)
    g_unlink(paths->pdata[i]);
  if (self->folder)
    g_rmdir(self->folder);
  g_clear_pointer(&self->runner, calor_program_free);
  calor_check_code_free(self->context.code);
  calor_fd_clear(&self->library_fd);
  g_hash_table_unref(self->stems);
  g_free(self->shortfalls.text);
  g_free(self->folder);
  g_free(self);
}

/* The target of a killed collector runs on, and needs the folder. Its files start with its PID. */
static gboolean has_live_process(const char *folder)
{
  g_autoptr(GArray) pids = calor_proc_list_ids(folder);

  for (guint i = 0; i < pids->len; i++)
    if (kill((pid_t)g_array_index(pids, guint32, i), 0) == 0 || errno != ESRCH)
      return TRUE;
  return FALSE;
}

/* Neither the loader nor the engines have a way to quote its name. */
static char *make_folder(GError **error)
{
  const char *parent = g_get_tmp_dir();
  gboolean is_plain = g_regex_match_simple("^/[-+\\w./]{0,1000}$", parent, G_REGEX_RAW, 0);
  g_autofree char *folder =
      calor_scratch_path_full(is_plain ? parent : "/tmp", "calor-check-", has_live_process);

  if (g_mkdir(folder, 0700) == 0)
    return g_steal_pointer(&folder);

  int code = errno;
  g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code),
              "cannot make the folder %s (%s); set TMPDIR to one that you may write to", folder,
              g_strerror(code));
  return NULL;
}

static gboolean prepare(CheckSource *self, char ***environment, GError **error)
{
  g_autofree char *library =
      calor_agent_find_preload(CALOR_CHECK_LIBRARY, &self->library_fd, "", error);

  self->folder = library ? make_folder(error) : NULL;
  if (!self->folder)
    return FALSE;

  g_autofree char *preload =
      g_strjoin(":", library, g_environ_getenv(*environment, "LD_PRELOAD"), NULL);
  *environment = g_environ_setenv(*environment, "LD_PRELOAD", preload, TRUE);
  self->runner = calor_check_plan_prepare(self->plan, self->folder, environment, error);
  if (!self->runner || !is_full(self->folder))
    return self->runner != NULL;
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_NO_SPACE, "the disk of %s is full; " NO_ROOM_REMEDY,
              self->folder);
  return FALSE;
}

CalorEventSource *calor_check_launch(const CalorCheckPlan *plan, char **environment,
                                     CalorTarget **target, GError **error)
{
  static const CalorEventSourceClass class = { .drain = drain,
                                               .finish = finish,
                                               .free = free_source };
  g_auto(GStrv) variables = environment;
  CheckSource *self = g_new(CheckSource, 1);

  *self = (CheckSource){
    .source = { &class, .wake_fd = -1, .is_check = TRUE },
    .plan = plan,
    .library_fd = -1,
    .context = { .code = calor_check_code_new(plan->options->search_dirs), .level = plan->level },
    .images = g_ptr_array_new_with_free_func((GDestroyNotify)calor_check_image_free),
    .stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
  };
  *target =
      prepare(self, &variables, error) ? calor_target_new(self->runner, variables, error) : NULL;
  if (!*target) {
    free_source(&self->source);
    return NULL;
  }
  self->first_pid = calor_target_pid(*target);
  return &self->source;
}
