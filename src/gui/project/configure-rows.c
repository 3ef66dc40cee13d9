/* The choosers and rows of Configure Analysis, and the notes under them. */
#include "configure-page-private.h"

#include "shell-words.h"
#include "widgets.h"

#include <glib/gi18n.h>

enum {
  MAX_SCRIPT_LINES = 6
};

CalorOptionRow *calor_configure_page_find_row(CalorConfigurePage *self, const char *key)
{
  for (guint i = 0; i < self->rows->len; i++) {
    if (g_str_equal(calor_option_row_get_key(self->rows->pdata[i]), key))
      return self->rows->pdata[i];
  }
  return NULL;
}

/* The script's row speaks for the fields in its dialog. */
static const char *find_problem(const CalorRunCommand *command, const char *key)
{
  const char *problem = g_hash_table_lookup(command->problems, key);
  guint n_options;
  const CalorRunOption *options = calor_run_options(&n_options);

  for (guint i = 0; !problem && g_str_equal(key, "script") && i < n_options; i++) {
    if (options[i].section == CALOR_SECTION_SCRIPT
        && g_hash_table_contains(command->problems, options[i].knob.name))
      problem = _("A setting of the job is wrong. Press Edit, and mend it.");
  }
  return problem;
}

/* The lines that do something, with all the requests to Slurm on one. */
static char *outline_script(const char *script)
{
  g_auto(GStrv) lines = g_strsplit(script, "\n", -1);
  g_autoptr(GString) requests = g_string_new("sbatch");
  g_autoptr(GString) commands = g_string_new(NULL);
  guint n_commands = 0;

  for (char **line = lines; *line; line++) {
    if (g_str_has_prefix(*line, "#SBATCH ") && !strstr(*line, "--job-name"))
      g_string_append(requests, *line + strlen("#SBATCH"));
    else if (*g_strstrip(*line) && **line != '#' && ++n_commands <= MAX_SCRIPT_LINES)
      g_string_append_printf(commands, "\n%s", n_commands < MAX_SCRIPT_LINES ? *line : "…");
  }
  return g_strconcat(requests->str, commands->str, NULL);
}

static void show_note(CalorConfigurePage *self, CalorOptionRow *row, const CalorConfigCheck *check)
{
  const char *key = calor_option_row_get_key(row);
  const char *problem = find_problem(check->command, key);
  const char *caution = g_hash_table_lookup(check->command->cautions, key);

  /* A field that is still empty is no mistake. */
  if (problem)
    calor_option_row_set_note(
        row, *calor_option_row_get_text(row) ? CALOR_NOTE_PROBLEM : CALOR_NOTE_PLAIN, problem);
  else if (caution)
    calor_option_row_set_note(row, CALOR_NOTE_CAUTION, caution);
  else if (g_str_equal(key, "host"))
    calor_option_row_set_note(row, self->host_note_level, self->host_note);
  else if (g_str_equal(key, "process"))
    calor_option_row_set_note(
        row, check->is_process_doubtful ? CALOR_NOTE_CAUTION : CALOR_NOTE_PLAIN, check->process);
  else if (!g_str_equal(key, "application") || !check->command->program)
    calor_option_row_set_note(row, CALOR_NOTE_PLAIN, NULL);
  else if (check->program.text)
    calor_option_row_set_note(row,
                              check->program.is_caution ? CALOR_NOTE_CAUTION : CALOR_NOTE_PLAIN,
                              check->program.text);
}

static void show_target_note(CalorConfigurePage *self, const CalorConfigCheck *check)
{
  const char *text = check->kernel_refusal;

  if (!text && check->command->what == CALOR_WHAT_SYSTEM)
    text = _("Every process and the kernel, on all CPUs.");
  else if (!text && check->command->what == CALOR_WHAT_LAUNCH && check->command->system)
    text = _("Paths are the host’s, and count from your home folder there.");
  calor_label_show(self->target_note, text);
  gtk_widget_set_css_classes(
      GTK_WIDGET(self->target_note),
      (const char *[]){ check->kernel_refusal ? "warning" : "dim-label", NULL });
}

void calor_configure_page_show_check(CalorConfigurePage *self, const CalorConfigCheck *check)
{
  const CalorRunCommand *command = check->command;
  CalorOptionRow *dir_row = calor_configure_page_find_row(self, "working-dir");
  CalorOptionRow *script_row = calor_configure_page_find_row(self, "script");
  g_autofree char *dir = command->program ? calor_path_shorten(command->working_dir) : NULL;

  calor_banner_show(self->folder_banner, CALOR_BANNER_WARNING, check->refusal);
  gtk_label_set_text(self->command_line, check->command_line);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->command_line), check->command_line);
  if (dir_row)
    calor_option_row_set_placeholder(dir_row, dir ? dir : _("The application’s folder"));
  if (script_row) {
    g_autofree char *outline = outline_script(command->script);

    calor_option_row_set_text(script_row, outline);
  }
  for (guint i = 0; i < self->rows->len; i++) {
    calor_option_row_set_local(self->rows->pdata[i], !command->system);
    show_note(self, self->rows->pdata[i], check);
  }
  show_target_note(self, check);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "configure.start", !check->refusal);
}

gboolean calor_configure_page_show_problem(CalorConfigurePage *self, const CalorRunCommand *command)
{
  for (guint i = 0; i < self->rows->len; i++) {
    CalorOptionRow *row = self->rows->pdata[i];
    const char *problem = find_problem(command, calor_option_row_get_key(row));

    if (!problem)
      continue;
    if (gtk_widget_get_parent(GTK_WIDGET(row)) == GTK_WIDGET(self->advanced_list))
      gtk_expander_set_expanded(self->advanced, TRUE);
    calor_worker_cancel(self->check_worker);
    calor_option_row_set_note(row, CALOR_NOTE_PROBLEM, problem);
    gtk_widget_grab_focus(GTK_WIDGET(row));
    gtk_widget_error_bell(GTK_WIDGET(row));
    return TRUE;
  }
  return FALSE;
}

static void on_row_changed(CalorConfigurePage *self, CalorOptionRow *row)
{
  if (g_str_equal(calor_option_row_get_key(row), "host"))
    calor_configure_page_forget_host(self);
  calor_configure_page_edit(self, calor_option_row_get_key(row), calor_option_row_get_text(row));
  calor_configure_page_refresh(self);
}

static void add_row(CalorConfigurePage *self, GtkListBox *list, const CalorRunOption *option,
                    const char *key)
{
  const char *text = calor_run_config_get(self->config, key);
  CalorOptionRow *row = calor_option_row_new(option, key, text, self->titles);

  g_signal_connect_object(row, "changed", G_CALLBACK(on_row_changed), self, G_CONNECT_SWAPPED);
  gtk_list_box_append(list, GTK_WIDGET(row));
  g_ptr_array_add(self->rows, row);
  if (list == self->advanced_list && *text)
    gtk_expander_set_expanded(self->advanced, TRUE);
}

static void replace_unknown(CalorConfigurePage *self, const char *key, const char *name,
                            const char *title)
{
  g_autofree char *text = g_strdup_printf(_("This release has no “%s”, so %s is selected."),
                                          calor_run_config_get(self->config, key), title);

  calor_banner_show(self->review_banner, CALOR_BANNER_WARNING, text);
  calor_run_config_set(self->config, key, name);
}

static const CalorAnalysisType *show_analysis(CalorConfigurePage *self)
{
  const CalorAnalysisType *type = calor_run_config_analysis(self->config);
  guint position = 0;

  if (!g_ptr_array_find(self->analyses, type, &position)) {
    type = self->analyses->pdata[0];
    replace_unknown(self, "analysis", type->name, _(type->title));
  }
  calor_run_config_set(self->config, "analysis", type->name);
  gtk_drop_down_set_selected(self->analysis_chooser, position);
  gtk_label_set_text(self->answers, _(type->answers));
  gtk_widget_set_visible(self->slowdown, calor_run_config_is_check(self->config));
  return type;
}

static void show_place(CalorConfigurePage *self)
{
  if (calor_run_config_where(self->config) == CALOR_N_WHERES)
    replace_unknown(self, "where", NULL, _("Local Host"));
  if (calor_run_config_what(self->config) == CALOR_N_WHATS)
    replace_unknown(self, "what", NULL, _("Launch Application"));

  CalorWhere where = calor_run_config_where(self->config);
  gboolean is_batch = where == CALOR_WHERE_BATCH;
  gboolean is_check = calor_run_config_is_check(self->config);
  gtk_drop_down_set_selected(self->where_chooser, where);
  gtk_drop_down_set_selected(self->what_chooser, calor_run_config_what(self->config));
  gtk_widget_set_sensitive(GTK_WIDGET(self->what_chooser), !is_batch);
  gtk_widget_set_visible(GTK_WIDGET(self->where_list), where != CALOR_WHERE_LOCAL);
  gtk_widget_set_visible(GTK_WIDGET(self->host_name), where == CALOR_WHERE_LOCAL);
  gtk_widget_set_visible(self->abilities, where == CALOR_WHERE_LOCAL && !is_check);
  gtk_widget_set_visible(self->start_paused, !is_batch && !is_check);
  adw_button_content_set_label(self->start_content, is_batch ? _("Submit") : _("Start"));
  gtk_widget_set_tooltip_text(self->start, is_batch ? _("Submit the Job (F5)") : _("Start (F5)"));
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->start), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 is_batch ? _("Submit") : _("Start"), -1);
}

void calor_configure_page_fill(CalorConfigurePage *self)
{
  GtkListBox *lists[] = {
    [CALOR_SECTION_WHAT] = self->target_list,
    [CALOR_SECTION_WHERE] = self->where_list,
    [CALOR_SECTION_ADVANCED] = self->advanced_list,
    [CALOR_SECTION_SCRIPT] = NULL,
  };
  guint n_options;
  const CalorRunOption *options = calor_run_options(&n_options);

  self->is_filling = TRUE;
  const CalorAnalysisType *type = show_analysis(self);
  show_place(self);
  self->is_filling = FALSE;

  for (guint i = 0; i < self->rows->len; i++)
    gtk_list_box_remove(GTK_LIST_BOX(gtk_widget_get_parent(self->rows->pdata[i])),
                        self->rows->pdata[i]);
  g_ptr_array_set_size(self->rows, 0);

  for (guint i = 0; i < n_options; i++) {
    if (lists[options[i].section] && calor_run_config_uses(self->config, &options[i]))
      add_row(self, lists[options[i].section], &options[i], options[i].knob.name);
  }
  for (guint i = 0; i < type->n_knobs; i++) {
    g_autofree char *key = calor_knob_key(&type->knobs[i]);
    gboolean is_events = g_str_equal(type->knobs[i].name, "event-config");

    add_row(
        self, self->knob_list,
        &(CalorRunOption){ type->knobs[i], is_events ? CALOR_OPTION_EVENTS : CALOR_OPTION_KNOB },
        key);
  }
  calor_configure_page_refresh(self);
}

void calor_configure_page_on_chosen(CalorConfigurePage *self, GParamSpec *unused,
                                    GtkDropDown *chooser)
{
  if (self->is_filling || !self->config)
    return;

  guint chosen = gtk_drop_down_get_selected(chooser);
  if (chooser == self->where_chooser) {
    calor_configure_page_forget_host(self);
    calor_configure_page_edit(self, "where", calor_where_name(chosen));
  } else if (chooser == self->what_chooser) {
    calor_configure_page_edit(self, "what", calor_what_name(chosen));
  } else {
    const CalorAnalysisType *type = self->analyses->pdata[chosen];

    calor_configure_page_edit(self, "analysis", type->name);
  }
  calor_configure_page_fill(self);
}

void calor_configure_page_list_analyses(CalorConfigurePage *self)
{
  g_autoptr(GtkStringList) titles = gtk_string_list_new(NULL);
  guint n_types;
  const CalorAnalysisType *types = calor_analysis_types(&n_types);

  for (guint i = 0; i < n_types; i++) {
    g_ptr_array_add(self->analyses, (gpointer)&types[i]);
    gtk_string_list_append(titles, _(types[i].title));
  }
  gtk_drop_down_set_model(self->analysis_chooser, G_LIST_MODEL(titles));
}
