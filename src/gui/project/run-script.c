/* The script of a batch job. */
#include "run-draft.h"

#include "batch-script.h"
#include "shell-words.h"

#include <glib/gi18n.h>

/* What was typed, or else the default. */
static char *read_setting(CalorDraft *draft, const char *key)
{
  guint n_options;
  const CalorRunOption *option = calor_run_options(&n_options);

  while (!g_str_equal(option->knob.name, key))
    option++;

  char *text = option->kind == CALOR_OPTION_KNOB ? calor_draft_value(draft, key, &option->knob)
                                                 : calor_draft_text(draft, key);
  if (text && *text)
    return text;
  g_free(text);
  return g_strdup(option->knob.default_value);
}

static guint read_count(CalorDraft *draft, const char *key)
{
  g_autofree char *text = read_setting(draft, key);

  return text ? (guint)g_ascii_strtoull(text, NULL, 10) : 0;
}

static char *generate(CalorDraft *draft, const char *name)
{
  g_autofree char *partition = read_setting(draft, "partition");
  g_autofree char *account = read_setting(draft, "account");
  g_autofree char *time_limit = read_setting(draft, "time-limit");
  g_autofree char *mpi = read_setting(draft, "mpi-plugin");
  g_autoptr(GError) error = NULL;
  CalorBatchSettings settings = {
    .name = name,
    .partition = partition,
    .account = account,
    .time_limit = time_limit,
    .n_nodes = read_count(draft, "nodes"),
    .n_tasks = read_count(draft, "tasks"),
    .cpus_per_task = read_count(draft, "cpus-per-task"),
    .mpi = g_str_equal(mpi, "default") ? NULL : mpi,
  };

  if (!g_regex_match_simple("^(\\d+-)?\\d+(:\\d+){0,2}$", time_limit, 0, 0))
    calor_draft_note(draft->command->problems, "time-limit",
                     _("Give minutes, or a time such as 1:30:00."));

  char *script =
      calor_batch_script_new(&settings, (const char *[]){ CALOR_SCRIPT_COMMAND, NULL }, &error);
  if (!script)
    calor_draft_note(draft->command->problems, "script", "%s", error->message);
  return script ? script : g_strdup("");
}

/* The first line that runs the collector, or NULL. */
static char *find_command_line(const char *script)
{
  g_auto(GStrv) lines = g_strsplit(script, "\n", -1);

  for (char **line = lines; *line; line++) {
    if (strstr(*line, CALOR_SCRIPT_COMMAND) && g_strstrip(*line)[0] != '#')
      return g_strdup(*line);
  }
  return NULL;
}

void calor_draft_read_script(CalorDraft *draft, const char *project_dir)
{
  CalorRunCommand *command = draft->command;
  g_autofree char *edited = calor_draft_text(draft, "script");
  g_autofree char *name = g_filename_display_basename(project_dir);
  g_autofree char *job_dir = read_setting(draft, "job-dir");

  g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+-._", '_');
  command->job_dir =
      draft->is_remote ? g_build_filename(job_dir, name, NULL) : g_strdup(project_dir);
  command->script = *edited ? g_strconcat(edited, "\n", NULL) : generate(draft, name);

  g_autofree char *line = find_command_line(command->script);
  if (*edited && !g_str_has_prefix(edited, "#!"))
    calor_draft_note(command->problems, "script",
                     _("Start the script with a line such as #!/bin/bash."));
  else if (*edited && !line)
    calor_draft_note(command->problems, "script",
                     _("The script collects nothing. Give it a line such as: srun %s"),
                     CALOR_SCRIPT_COMMAND);
}

/* The shell expands these beginnings of a path, and nothing else. */
static void append_word(GString *line, const char *word, gboolean may_be_path)
{
  gboolean is_in_home = may_be_path && g_str_has_prefix(word, "~/") && word[2];
  gboolean is_result = may_be_path && g_str_has_prefix(word, CALOR_SUBMIT_DIR);
  const char *start = is_in_home ? "~/" : is_result ? CALOR_SUBMIT_DIR : "";
  g_autofree char *quoted = calor_word_quote(word + strlen(start));

  if (may_be_path && (g_str_equal(word, "~") || g_str_equal(word, "~/")))
    g_string_append(line, " ~");
  else
    g_string_append_printf(line, is_result ? " \"%s\"%s" : " %s%s", start, quoted);
}

static char *fill_in(const CalorRunCommand *command, const char *text, const char *collector)
{
  g_autofree char *quoted = calor_word_quote(collector);
  g_autoptr(GString) line = g_string_new(quoted);
  GString *filled = g_string_new(text);
  gboolean is_parameter = FALSE;

  for (char **word = command->arguments + 1; *word; word++) {
    append_word(line, *word, !is_parameter);
    is_parameter |= g_str_equal(word[-1], "--");
  }
  g_string_replace(filled, CALOR_SCRIPT_COMMAND, line->str, 0);
  return g_string_free(filled, FALSE);
}

char *calor_run_command_script(const CalorRunCommand *command, const char *collector)
{
  return fill_in(command, command->script, collector);
}

char *calor_run_command_script_line(const CalorRunCommand *command, const char *collector)
{
  g_autofree char *line = find_command_line(command->script);

  return fill_in(command, line ? line : CALOR_SCRIPT_COMMAND, collector);
}
