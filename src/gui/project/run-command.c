#include "run-command.h"

#include "install-paths.h"
#include "result-dir.h"
#include "shell-words.h"

#include <glib/gi18n.h>
#include <unistd.h>

typedef struct {
  const CalorRunConfig *config;
  CalorRunCommand *command;
  GStrvBuilder *arguments;
  GStrv variables;
} Draft;

G_GNUC_PRINTF(3, 4)
static void note(GHashTable *notes, const char *key, const char *format, ...)
{
  va_list values;

  va_start(values, format);
  g_hash_table_insert(notes, g_strdup(key), g_strdup_vprintf(format, values));
  va_end(values);
}

static char *typed(const Draft *draft, const char *key)
{
  return g_strstrip(g_strdup(calor_run_config_get(draft->config, key)));
}

static GStrv typed_words(Draft *draft, const char *key)
{
  g_autoptr(GError) error = NULL;
  GStrv words = calor_words_split(calor_run_config_get(draft->config, key), &error);

  if (!words)
    note(draft->command->problems, key, "%s", error->message);
  return words ? words : g_new0(char *, 1);
}

/* NULL for the default, and for a value that the knob does not take. */
static char *typed_value(Draft *draft, const char *key, const CalorKnob *knob)
{
  g_autofree char *text = typed(draft, key);
  g_autoptr(GError) error = NULL;
  g_autofree char *value = *text ? calor_knob_parse(knob, text, &error) : NULL;

  if (error)
    note(draft->command->problems, key, "%s", error->message);
  return g_strcmp0(value, knob->default_value) != 0 ? g_steal_pointer(&value) : NULL;
}

static char *typed_folder(Draft *draft, const char *key, const char *text)
{
  char *path = calor_path_expand(text, NULL);

  if (!g_file_test(path, G_FILE_TEST_IS_DIR))
    note(draft->command->problems, key, _("There is no folder %s."), path);
  else if (access(path, X_OK) != 0)
    note(draft->command->problems, key, _("You may not enter the folder %s."), path);
  return path;
}

static void read_variables(Draft *draft)
{
  static const char name_characters[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_";
  CalorRunCommand *command = draft->command;

  draft->variables = typed_words(draft, "environment");
  for (char **word = draft->variables; *word; word++) {
    gsize length = strspn(*word, name_characters);

    if (length == 0 || (*word)[length] != '=' || g_ascii_isdigit(**word))
      note(command->problems, "environment",
           _("“%s” is not NAME=value. Quote a value that has spaces."), *word);
    else if (strchr(*word, '$'))
      note(command->cautions, "environment", _("No shell expands the $ in %s."), *word);
  }
}

static char *search_path(const Draft *draft, const char *name)
{
  const char *path = g_environ_getenv(draft->variables, "PATH");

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
    note(problems, "application", _("Choose the application to profile."));
  else if (!g_file_test(path, G_FILE_TEST_EXISTS) && strchr(text, ' '))
    note(problems, "application", _("There is no such file. Parameters go in the next field."));
  else if (!g_file_test(path, G_FILE_TEST_EXISTS))
    note(problems, "application", _("There is no such file. Build it, or choose another."));
  else if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
    note(problems, "application", _("This is not a file. Choose a program."));
  else if (access(path, X_OK) != 0)
    note(problems, "application",
         _("This file is not executable. Choose the built program, or run: chmod +x %s"), quoted);
  return !g_hash_table_contains(problems, "application");
}

/* Sets the program and its working directory, and returns the word that names the program. */
static char *read_program(Draft *draft)
{
  CalorRunCommand *command = draft->command;
  g_autofree char *text = typed(draft, "application");
  g_autofree char *dir = typed(draft, "working-dir");

  if (*dir)
    command->working_dir = typed_folder(draft, "working-dir", dir);
  if (!strchr(text, '/'))
    command->program = search_path(draft, text);
  if (command->program || !*text) {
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

static void add_knobs(Draft *draft, const CalorAnalysisType *type)
{
  for (guint i = 0; i < type->n_knobs; i++) {
    g_autofree char *key = calor_knob_key(&type->knobs[i]);
    g_autofree char *value = typed_value(draft, key, &type->knobs[i]);
    g_autofree char *word = value ? g_strconcat(type->knobs[i].name, "=", value, NULL) : NULL;

    if (word)
      g_strv_builder_add_many(draft->arguments, "-knob", word, NULL);
  }
}

static void add_option(Draft *draft, const CalorRunOption *option)
{
  const CalorKnob *knob = &option->knob;
  g_autofree char *flag = g_strconcat("-", knob->name, NULL);

  if (option->kind == CALOR_OPTION_FOLDERS) {
    g_auto(GStrv) words = typed_words(draft, knob->name);

    for (char **word = words; *word; word++) {
      g_autofree char *path = typed_folder(draft, knob->name, *word);

      g_strv_builder_add_many(draft->arguments, flag, path, NULL);
    }
    return;
  }

  g_autofree char *value = typed_value(draft, knob->name, knob);
  g_autofree char *negation = g_strconcat("-no", flag, NULL);
  if (value && knob->type == CALOR_KNOB_BOOLEAN)
    g_strv_builder_add(draft->arguments, g_str_equal(value, "true") ? flag : negation);
  else if (value)
    g_strv_builder_add_many(draft->arguments, flag, value, NULL);
}

static void add_parameters(Draft *draft)
{
  static const char *const operators[] = { "<", ">", ">>", "2>", "2>&1", "|", "&&", ";", NULL };
  g_auto(GStrv) words = typed_words(draft, "parameters");

  g_strv_builder_addv(draft->arguments, (const char **)words);
  for (char **word = words; *word; word++) {
    if (g_strv_contains(operators, *word) || g_str_has_prefix(*word, "~/"))
      note(draft->command->cautions, "parameters",
           _("The application gets “%s” as it is. For a shell’s help, profile sh with -c '…'."),
           *word);
  }
}

static void add_collection(Draft *draft, const CalorAnalysisType *type, const char *project_dir)
{
  g_autofree char *pattern = g_build_filename(project_dir, CALOR_DEFAULT_RESULT_PATTERN, NULL);
  guint n_options;
  const CalorRunOption *options = calor_run_options(&n_options);

  draft->command->result_dir = calor_result_dir_expand(pattern, type);
  g_strv_builder_add_many(draft->arguments, "-collect", type->name, "-quiet", "-r",
                          draft->command->result_dir, NULL);
  add_knobs(draft, type);
  for (guint i = 0; i < n_options; i++) {
    if (options[i].is_advanced)
      add_option(draft, &options[i]);
  }
}

CalorRunCommand *calor_run_command_new(const CalorRunConfig *config, const char *project_dir,
                                       gboolean start_paused)
{
  CalorRunCommand *command = g_new0(CalorRunCommand, 1);
  g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
  g_autofree char *collector = calor_install_path(CALOR_PATH_COLLECTOR);
  const CalorAnalysisType *type = calor_run_config_analysis(config);
  Draft draft = { config, command, arguments };

  command->problems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  command->cautions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  read_variables(&draft);
  g_autofree char *program = read_program(&draft);

  g_strv_builder_add(arguments, collector);
  if (type)
    add_collection(&draft, type, project_dir);
  else
    note(command->problems, "analysis", _("This release has no analysis “%s”. Choose another."),
         calor_run_config_get(config, "analysis"));
  for (char **variable = draft.variables; *variable; variable++)
    g_strv_builder_add_many(arguments, "-env", *variable, NULL);
  if (start_paused)
    g_strv_builder_add(arguments, "-start-paused");
  if (*program)
    g_strv_builder_add_many(arguments, "-app-working-dir", command->working_dir, "--", program,
                            NULL);
  add_parameters(&draft);
  command->arguments = g_strv_builder_end(arguments);
  g_strfreev(draft.variables);
  return command;
}

void calor_run_command_free(CalorRunCommand *command)
{
  g_strfreev(command->arguments);
  g_free(command->program);
  g_free(command->working_dir);
  g_free(command->result_dir);
  g_hash_table_unref(command->problems);
  g_hash_table_unref(command->cautions);
  g_free(command);
}

char *calor_run_command_format(const CalorRunCommand *command)
{
  g_autofree char *on_path = g_find_program_in_path("calor");
  gboolean is_on_path = g_strcmp0(on_path, command->arguments[0]) == 0;
  g_autofree char *collector = calor_word_quote(is_on_path ? "calor" : command->arguments[0]);
  g_autofree char *rest = calor_words_join((const char *const *)command->arguments + 1);
  g_autofree char *line = g_strconcat(collector, " ", rest, NULL);

  return g_utf8_make_valid(line, -1);
}
