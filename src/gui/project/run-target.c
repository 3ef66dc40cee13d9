/* The part of a command that says what to profile. */
#include "run-draft.h"

#include "process-list.h"
#include "sandbox.h"
#include "shell-words.h"

#include <glib/gi18n.h>
#include <unistd.h>

static void read_variables(CalorDraft *draft)
{
  static const char name_characters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_";
  CalorRunCommand *command = draft->command;

  draft->variables = calor_draft_words(draft, "environment");
  for (char **word = draft->variables; *word; word++) {
    gsize length = strspn(*word, name_characters);

    if (length == 0 || (*word)[length] != '=' || g_ascii_isdigit(**word))
      calor_draft_note(command->problems, "environment",
                       _("“%s” is not NAME=value. Quote a value that has spaces."), *word);
    else if (strchr(*word, '$'))
      calor_draft_note(command->cautions, "environment", _("No shell expands the $ in %s."), *word);
  }
}

/* `variables` may be NULL. */
static char *search_path(GStrv variables, const char *name)
{
  const char *path = g_environ_getenv(variables, "PATH");

  if (!path)
    path = g_getenv("PATH");

  g_auto(GStrv) dirs = g_strsplit(path ? path : "", ":", -1);
  for (char **dir = dirs; *dir; dir++) {
    g_autofree char *file = g_build_filename(*dir, name, NULL);

    if (g_path_is_absolute(file) && g_file_test(file, G_FILE_TEST_IS_REGULAR)
        && access(file, X_OK) == 0)
      return g_steal_pointer(&file);
  }
  return NULL;
}

static gboolean check_program(GHashTable *problems, const char *text, const char *path)
{
  g_autofree char *quoted = calor_word_quote(path);

  if (!*text)
    calor_draft_note(problems, "application", _("Choose the application to profile."));
  else if (!g_file_test(path, G_FILE_TEST_EXISTS) && strchr(text, ' '))
    calor_draft_note(problems, "application",
                     _("There is no such file. Parameters go in the next field."));
  else if (!g_file_test(path, G_FILE_TEST_EXISTS))
    calor_draft_note(problems, "application",
                     _("There is no such file. Build it, or choose another."));
  else if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
    calor_draft_note(problems, "application", _("This is not a file. Choose a program."));
  else if (access(path, X_OK) != 0)
    calor_draft_note(
        problems, "application",
        _("This file is not executable. Choose the built program, or run: chmod +x %s"), quoted);
  return !g_hash_table_contains(problems, "application");
}

/* A sandbox has system folders and a PATH of its own. The collector tells what the host lacks. */
static gboolean is_out_of_sight(const char *program)
{
  return calor_is_sandboxed() && *program
         && (!strchr(program, '/')
             || g_regex_match_simple("^/(s?bin|lib\\w*|usr|var)/", program, 0, 0));
}

/* Sets the program and its working directory, and returns the word that names the program. */
static char *read_program(CalorDraft *draft)
{
  CalorRunCommand *command = draft->command;
  g_autofree char *text = calor_draft_text(draft, "application");
  g_autofree char *dir = calor_draft_text(draft, "working-dir");

  if (*dir)
    command->working_dir = calor_draft_folder(draft, "working-dir", dir);
  if (is_out_of_sight(text)) {
    if (!*dir)
      command->working_dir = g_get_current_dir();
    return g_steal_pointer(&text);
  }
  if (!strchr(text, '/'))
    command->program = search_path(draft->variables, text);
  /* A script may load a module that has it. */
  gboolean may_come = command->where == CALOR_WHERE_BATCH && *text && !strchr(text, '/');
  if (may_come && !command->program)
    calor_draft_note(command->cautions, "application",
                     _("This is not on the PATH here, so the script has to put it there."));
  if (command->program || may_come || !*text) {
    if (!*dir)
      command->working_dir = g_get_current_dir();
    if (!*text)
      check_program(command->problems, text, text);
    /* The collector searches its own PATH, and not the application's. */
    gboolean has_own_path = command->program && g_environ_getenv(draft->variables, "PATH");
    return has_own_path ? g_strdup(command->program) : g_steal_pointer(&text);
  }

  char *path = calor_path_expand(text, command->working_dir);
  if (check_program(command->problems, text, path))
    command->program = g_strdup(path);
  if (!*dir)
    command->working_dir = g_path_get_dirname(path);
  return path;
}

/* Nothing is checked: the collector there tells what is wrong. */
static char *read_host_program(CalorDraft *draft)
{
  CalorRunCommand *command = draft->command;
  g_autofree char *text = calor_draft_text(draft, "application");
  g_autofree char *dir = calor_draft_text(draft, "working-dir");
  g_autofree char *base = calor_draft_host_path(draft, *dir ? dir : "~", NULL);
  gboolean is_path = strchr(text, '/') != NULL;
  char *path = is_path ? calor_draft_host_path(draft, text, base) : g_strdup(text);

  if (!*text)
    calor_draft_note(command->problems, "application",
                     _("Type the application’s path on the host."));
  command->working_dir = is_path && !*dir ? g_path_get_dirname(path) : g_steal_pointer(&base);
  return path;
}

static void add_parameters(CalorDraft *draft)
{
  static const char *const operators[] = { "<", ">", ">>", "2>", "2>&1", "|", "&&", ";", NULL };
  g_auto(GStrv) words = calor_draft_words(draft, "parameters");

  g_strv_builder_addv(draft->arguments, (const char **)words);
  for (char **word = words; *word; word++) {
    if (g_strv_contains(operators, *word) || g_str_has_prefix(*word, "~/"))
      calor_draft_note(
          draft->command->cautions, "parameters",
          _("The application gets “%s” as it is. For a shell’s help, profile sh with -c '…'."),
          *word);
  }
}

GStrv calor_draft_read_launcher(CalorDraft *draft)
{
  CalorRunCommand *command = draft->command;

  if (command->what != CALOR_WHAT_LAUNCH || command->where == CALOR_WHERE_BATCH)
    return g_new0(char *, 1);

  GStrv words = calor_draft_words(draft, "launcher");
  if (!words[0])
    return words;
  if (draft->is_remote) {
    calor_draft_note(command->cautions, "launcher",
                     _("Only ranks on that host are profiled. For more nodes, use a batch job."));
    return words;
  }

  g_autofree char *name = words[0];
  words[0] = strchr(name, '/') ? calor_path_expand(name, NULL) : g_strdup(name);
  g_autofree char *found = g_find_program_in_path(words[0]);
  if (!found && !is_out_of_sight(words[0]))
    calor_draft_note(command->problems, "launcher",
                     _("There is no program %s. Give its whole path, or load MPI’s module before "
                       "you start Calor."),
                     name);
  return words;
}

static void add_application(CalorDraft *draft, GStrv launcher)
{
  CalorRunCommand *command = draft->command;

  read_variables(draft);
  g_autofree char *program = draft->is_remote ? read_host_program(draft) : read_program(draft);
  command->subject = g_filename_display_basename(program);
  for (char **variable = draft->variables; *variable; variable++)
    g_strv_builder_add_many(draft->arguments, "-env", *variable, NULL);
  if (*program) {
    g_strv_builder_add_many(draft->arguments, "-app-working-dir", command->working_dir, "--", NULL);
    /* A launcher looks for it from the working directory. */
    g_autofree char *name = g_path_get_basename(program);
    g_autofree char *nearby = g_build_filename(command->working_dir, name, NULL);
    gboolean is_ambiguous = launcher && *launcher && g_str_has_prefix(program, "./");
    g_autofree char *inside = g_strconcat("./", name, NULL);
    if (is_ambiguous && !g_str_equal(nearby, program))
      calor_draft_note(command->problems, "application",
                       _("Under a launcher, give a path that starts with “/”."));
    if (launcher)
      g_strv_builder_addv(draft->arguments, (const char **)launcher);
    g_strv_builder_add(draft->arguments, is_ambiguous ? inside : program);
  }
  add_parameters(draft);
}

static void add_process(CalorDraft *draft)
{
  CalorRunCommand *command = draft->command;
  g_autofree char *text = calor_draft_text(draft, "process");
  guint64 pid = 0;
  gboolean is_pid = g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT, &pid, NULL);
  gboolean is_in_sight = is_pid && !draft->is_remote && !calor_is_sandboxed();
  g_autoptr(CalorProcessEntry) entry = is_in_sight ? calor_process_entry_read((guint32)pid) : NULL;

  if (!*text)
    calor_draft_note(command->problems, "process", _("Choose the process to profile."));
  else if (is_in_sight && !entry)
    calor_draft_note(command->problems, "process", _("There is no process %s. Choose another."),
                     text);
  command->subject = entry    ? g_utf8_make_valid(entry->name, -1)
                     : is_pid ? g_strdup_printf(_("process %s"), text)
                              : g_strdup(text);
  if (*text)
    g_strv_builder_add_many(draft->arguments, is_pid ? "-target-pid" : "-target-process", text,
                            NULL);
}

void calor_draft_add_target(CalorDraft *draft, GStrv launcher)
{
  if (draft->command->what == CALOR_WHAT_ATTACH) {
    add_process(draft);
  } else if (draft->command->what == CALOR_WHAT_SYSTEM) {
    draft->command->subject = g_strdup(_("the whole system"));
    g_strv_builder_add(draft->arguments, "-analyze-system");
  } else {
    add_application(draft, launcher);
  }
}
