#include "run-draft.h"

#include "address.h"
#include "environment.h"
#include "install-paths.h"
#include "rank.h"
#include "result-dir.h"
#include "shell-words.h"

#include <glib/gi18n.h>

static void add_knobs(CalorDraft *draft, const CalorAnalysisType *type)
{
  for (guint i = 0; i < type->n_knobs; i++) {
    g_autofree char *key = calor_knob_key(&type->knobs[i]);
    g_autofree char *value = calor_draft_value(draft, key, &type->knobs[i]);
    g_autofree char *word = value ? g_strconcat(type->knobs[i].name, "=", value, NULL) : NULL;

    if (word)
      g_strv_builder_add_many(draft->arguments, "-knob", word, NULL);
  }
}

static void add_option(CalorDraft *draft, const CalorRunOption *option)
{
  const CalorKnob *knob = &option->knob;
  g_autofree char *flag = g_strconcat("-", knob->name, NULL);

  if (option->kind == CALOR_OPTION_FOLDERS) {
    g_auto(GStrv) words = calor_draft_words(draft, knob->name);

    for (char **word = words; *word; word++) {
      g_autofree char *path = calor_draft_folder(draft, knob->name, *word);

      g_strv_builder_add_many(draft->arguments, flag, path, NULL);
    }
    return;
  }

  g_autofree char *value = calor_draft_value(draft, knob->name, knob);
  g_autofree char *negation = g_strconcat("-no", flag, NULL);
  if (value && knob->type == CALOR_KNOB_BOOLEAN)
    g_strv_builder_add(draft->arguments, g_str_equal(value, "true") ? flag : negation);
  else if (value)
    g_strv_builder_add_many(draft->arguments, flag, value, NULL);
}

static void read_place(CalorDraft *draft)
{
  CalorRunCommand *command = draft->command;
  g_autofree char *host = calor_draft_text(draft, "host");

  command->where = calor_run_config_where(draft->config);
  command->what = calor_run_config_what(draft->config);
  if (command->where == CALOR_N_WHERES || command->what == CALOR_N_WHATS)
    calor_draft_note(command->problems, "where", _("This release cannot run there. Update Calor."));
  draft->is_remote =
      command->where == CALOR_WHERE_SSH || (command->where == CALOR_WHERE_BATCH && *host);
  if (!draft->is_remote)
    return;

  command->system = g_strconcat(
      g_str_has_prefix(host, CALOR_ADDRESS_PREFIX) ? "" : CALOR_ADDRESS_PREFIX, host, NULL);
  g_autoptr(CalorAddress) address = calor_address_parse_host(command->system, NULL);
  if (!address)
    calor_draft_note(command->problems, "host", "%s",
                     *host ? _("Write host, user@host or user@host:port. Other settings of ssh go "
                               "in ~/.ssh/config.")
                           : _("Name the host, as you would to ssh."));
}

static void add_host_folder(CalorDraft *draft, const char *key)
{
  CalorRunCommand *command = draft->command;
  g_autofree char *text = calor_draft_text(draft, key);
  g_autofree char *flag = g_strconcat("-", key, NULL);

  if (*text && !draft->is_remote)
    calor_draft_note(command->cautions, key, _("This is used only with a login node."));
  else if (*text && command->where == CALOR_WHERE_SSH)
    g_strv_builder_add_many(draft->arguments, flag, text, NULL);
  else if (*text && g_str_equal(key, "target-install-dir"))
    command->install_dir = g_steal_pointer(&text);
}

static void add_options(CalorDraft *draft)
{
  guint n_options;
  const CalorRunOption *options = calor_run_options(&n_options);

  for (guint i = 0; i < n_options; i++) {
    if (!calor_run_config_uses(draft->config, &options[i]))
      continue;
    if (options[i].kind == CALOR_OPTION_HOST_FOLDER)
      add_host_folder(draft, options[i].knob.name);
    else if (options[i].is_flag)
      add_option(draft, &options[i]);
  }
}

static void add_collection(CalorDraft *draft, const CalorAnalysisType *type,
                           const char *project_dir)
{
  CalorRunCommand *command = draft->command;
  g_autofree char *pattern = g_build_filename(project_dir, CALOR_DEFAULT_RESULT_PATTERN, NULL);

  command->result_dir = calor_result_dir_expand(pattern, type);
  g_autofree char *name = g_path_get_basename(command->result_dir);
  g_autofree char *on_host = g_strconcat(CALOR_SUBMIT_DIR, name, NULL);
  gboolean stays_on_host = draft->is_remote && command->where == CALOR_WHERE_BATCH;
  g_strv_builder_add_many(draft->arguments, "-collect", type->name, "-quiet", "-r",
                          stays_on_host ? on_host : command->result_dir, NULL);
  if (command->where == CALOR_WHERE_SSH)
    g_strv_builder_add_many(draft->arguments, "-target-system", command->system, NULL);
  /* The window may itself have been started as a task of a job. */
  if (command->where == CALOR_WHERE_LOCAL && command->collector == 0
      && calor_rank_find(calor_environment_of_user()).rank != CALOR_NO_RANK)
    g_strv_builder_add_many(draft->arguments, "-mpi-layout", "single", NULL);
  add_knobs(draft, type);
  add_options(draft);
}

gboolean calor_run_command_has(const CalorRunCommand *command, const char *option)
{
  char **word = command->arguments + command->collector;

  while (*word && !g_str_equal(*word, "--") && !g_str_equal(*word, option))
    word++;
  return g_strcmp0(*word, option) == 0;
}

static void find_conflicts(CalorRunCommand *command)
{
  gboolean is_wide = calor_run_command_has(command, "-analyze-system");
  gboolean has_ranks = command->collector > 0 || command->where == CALOR_WHERE_BATCH;

  if ((is_wide || command->what == CALOR_WHAT_ATTACH)
      && calor_run_command_has(command, "sampling-mode=sw"))
    calor_draft_note(command->problems, "knob.sampling-mode",
                     _("sw samples only programs that it starts. Choose auto or hw."));
  if (is_wide && calor_run_command_has(command, "-no-follow-child"))
    calor_draft_note(command->problems, "follow-child",
                     _("The whole system includes them. Switch one of the two."));
  if (command->is_check && command->what != CALOR_WHAT_LAUNCH)
    calor_draft_note(command->problems, command->what == CALOR_WHAT_ATTACH ? "process" : "duration",
                     _("A check has to see a program from its start. Choose Launch Application."));
  if (has_ranks && calor_run_command_has(command, "-repeat"))
    calor_draft_note(command->cautions, "repeat",
                     _("Ranks refuse this, as MPI starts once in a launch. Use Run Again."));
}

CalorRunCommand *calor_run_command_new(const CalorRunConfig *config, const char *project_dir,
                                       gboolean start_paused)
{
  CalorRunCommand *command = g_new0(CalorRunCommand, 1);
  g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
  g_autofree char *collector = calor_install_path(CALOR_PATH_COLLECTOR);
  const CalorAnalysisType *type = calor_run_config_analysis(config);
  CalorDraft draft = { config, command, arguments };

  command->problems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  command->cautions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  command->is_check = calor_run_config_is_check(config);
  read_place(&draft);

  /* Over SSH one collector runs, and it finds the ranks under the launcher. */
  g_auto(GStrv) launcher = calor_draft_read_launcher(&draft);
  if (!draft.is_remote) {
    g_strv_builder_addv(arguments, (const char **)launcher);
    command->collector = g_strv_length(launcher);
  }
  g_strv_builder_add(arguments, collector);
  if (type)
    add_collection(&draft, type, project_dir);
  else
    calor_draft_note(command->problems, "analysis",
                     _("This release has no analysis “%s”. Choose another."),
                     calor_run_config_get(config, "analysis"));
  if (start_paused)
    g_strv_builder_add(arguments, "-start-paused");
  calor_draft_add_target(&draft, draft.is_remote ? launcher : NULL);
  if (command->where == CALOR_WHERE_BATCH)
    calor_draft_read_script(&draft, project_dir);
  command->arguments = g_strv_builder_end(arguments);
  find_conflicts(command);
  g_strfreev(draft.variables);
  return command;
}

void calor_run_command_free(CalorRunCommand *command)
{
  g_free(command->system);
  g_strfreev(command->arguments);
  g_free(command->subject);
  g_free(command->program);
  g_free(command->working_dir);
  g_free(command->result_dir);
  g_free(command->script);
  g_free(command->job_dir);
  g_free(command->install_dir);
  g_hash_table_unref(command->problems);
  g_hash_table_unref(command->cautions);
  g_free(command);
}

const char *calor_run_command_shown_collector(const CalorRunCommand *command)
{
  const char *path = command->arguments[command->collector];
  g_autofree char *on_path = g_find_program_in_path("calor");

  /* Other nodes may have another PATH. On a login node, the path is known only later. */
  if (command->where == CALOR_WHERE_BATCH)
    return command->system ? "calor" : path;
  return command->collector == 0 && g_strcmp0(on_path, path) == 0 ? "calor" : path;
}

static char *format_line(const CalorRunCommand *command, const char *collector)
{
  g_autofree const char **words =
      g_memdup2(command->arguments, (g_strv_length(command->arguments) + 1) * sizeof *words);

  words[command->collector] = collector;
  g_autofree char *line = calor_words_join(words);
  if (command->collector == 0)
    return g_steal_pointer(&line);

  /* A launcher's own files, such as a list of hosts, count from there too. */
  g_autofree char *dir = calor_word_quote(command->working_dir);
  return g_strdup_printf("cd %s && %s", dir, line);
}

char *calor_run_command_format(const CalorRunCommand *command)
{
  const char *collector = calor_run_command_shown_collector(command);
  g_autofree char *line = command->script ? calor_run_command_script_line(command, collector)
                                          : format_line(command, collector);

  return g_utf8_make_valid(line, -1);
}
