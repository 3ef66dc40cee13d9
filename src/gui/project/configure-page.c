#include "configure-page.h"

#include "banner.h"
#include "config-check.h"
#include "dialogs.h"
#include "host-list.h"
#include "option-row.h"
#include "project-file.h"
#include "shell-words.h"
#include "worker.h"

#include <glib/gi18n.h>

enum {
  SAVE_DELAY_MS = 1500
};

struct _CalorConfigurePage {
  AdwBin parent_instance;
  CalorBanner *folder_banner, *file_banner, *review_banner;
  GtkListBox *target_list, *advanced_list, *knob_list;
  GtkExpander *advanced;
  GtkDropDown *analysis_chooser;
  GtkLabel *host_name, *answers, *command_line;
  GtkSizeGroup *titles;

  CalorProject *project;
  CalorRunConfig *config;
  GPtrArray *analyses; /* those in the chooser */
  GPtrArray *rows;     /* the application's is the first */
  CalorWorker *check_job;
  guint save_source;
  gboolean is_filling;
};

G_DEFINE_FINAL_TYPE(CalorConfigurePage, calor_configure_page, ADW_TYPE_BIN)

static guint start_signal;

static void show_file_problem(CalorConfigurePage *self, const GError *error)
{
  gboolean is_damaged = g_error_matches(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
  g_autofree char *text =
      error ? g_strdup_printf(_("Changes are not saved. %s"), error->message) : NULL;

  calor_banner_set_button(self->file_banner, is_damaged ? _("Set Aside and Replace") : NULL, NULL,
                          NULL);
  calor_banner_show(self->file_banner, CALOR_BANNER_ERROR, text);
}

static void save(gpointer data)
{
  CalorConfigurePage *self = data;
  g_autofree char *refusal = calor_project_check_writable(calor_project_get_dir(self->project));
  g_autoptr(GError) error = NULL;

  g_clear_handle_id(&self->save_source, g_source_remove);
  if (refusal)
    return;
  calor_project_file_write(calor_project_get_dir(self->project), self->config, &error);
  show_file_problem(self, error);
}

static void on_replace_clicked(CalorConfigurePage *self)
{
  g_autoptr(GError) error = NULL;
  g_autofree char *aside =
      calor_project_file_set_aside(calor_project_get_dir(self->project), &error);
  g_autofree char *name = aside ? g_filename_display_basename(aside) : NULL;

  if (!aside) {
    show_file_problem(self, error);
    return;
  }
  save(self);
  calor_show_toast(GTK_WIDGET(self), _("The damaged file is now %s"), name);
}

static void show_notes(CalorOptionRow *row, const CalorRunCommand *command)
{
  const char *key = calor_option_row_get_key(row);
  const char *problem = g_hash_table_lookup(command->problems, key);
  gboolean is_application = g_str_equal(key, "application");
  g_autofree char *working_dir = calor_path_shorten(command->working_dir);

  if (g_str_equal(key, "working-dir") && command->program)
    calor_option_row_set_placeholder(row, working_dir);
  if (is_application && !*calor_option_row_get_text(row))
    calor_option_row_set_note(row, CALOR_NOTE_PLAIN, problem);
  else if (problem)
    calor_option_row_set_note(row, CALOR_NOTE_PROBLEM, problem);
  else if (!is_application)
    calor_option_row_set_note(row, CALOR_NOTE_CAUTION, g_hash_table_lookup(command->cautions, key));
}

static void show_check(CalorConfigurePage *self, const CalorConfigCheck *check)
{
  calor_banner_show(self->folder_banner, CALOR_BANNER_WARNING, check->refusal);
  gtk_label_set_text(self->command_line, check->command_line);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->command_line), check->command_line);
  for (guint i = 0; i < self->rows->len; i++)
    show_notes(self->rows->pdata[i], check->command);
  if (check->program.text)
    calor_option_row_set_note(self->rows->pdata[0],
                              check->program.is_caution ? CALOR_NOTE_CAUTION : CALOR_NOTE_PLAIN,
                              check->program.text);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "configure.start", !check->refusal);
}

static void on_checked(gpointer owner, gpointer output, const GError *error)
{
  g_autoptr(CalorConfigCheck) check = output;

  show_check(owner, check);
}

static const CalorWorkerClass check_job = { calor_config_check_work, on_checked,
                                            calor_config_check_free, calor_config_check_free };

/* Files may have changed since the last time, so this runs whenever the user may be looking. */
static void refresh(CalorConfigurePage *self)
{
  calor_worker_start(self->check_job,
                     calor_config_check_new(self->config, calor_project_get_dir(self->project)));
}

/* For what acts on the very text that was typed last. */
static CalorConfigCheck *check_now(CalorConfigurePage *self)
{
  CalorConfigCheck *check =
      calor_config_check_new(self->config, calor_project_get_dir(self->project));

  calor_config_check_run(check);
  show_check(self, check);
  if (!check->command->program)
    calor_worker_cancel(self->check_job);
  return check;
}

static void edit(CalorConfigurePage *self, const char *key, const char *text)
{
  calor_run_config_set(self->config, key, text);
  g_clear_handle_id(&self->save_source, g_source_remove);
  self->save_source = g_timeout_add_once(SAVE_DELAY_MS, save, self);
}

static void on_row_changed(CalorConfigurePage *self, CalorOptionRow *row)
{
  edit(self, calor_option_row_get_key(row), calor_option_row_get_text(row));
  refresh(self);
}

static void add_row(CalorConfigurePage *self, GtkListBox *list, const CalorRunOption *option,
                    const char *key)
{
  const char *text = calor_run_config_get(self->config, key);
  CalorOptionRow *row = calor_option_row_new(option, key, text, self->titles);

  g_signal_connect_object(row, "changed", G_CALLBACK(on_row_changed), self, G_CONNECT_SWAPPED);
  gtk_list_box_append(list, GTK_WIDGET(row));
  g_ptr_array_add(self->rows, row);
  if (option->is_advanced && *text)
    gtk_expander_set_expanded(self->advanced, TRUE);
}

static const CalorAnalysisType *show_analysis(CalorConfigurePage *self)
{
  const CalorAnalysisType *type = calor_run_config_analysis(self->config);
  guint position = 0;

  if (!g_ptr_array_find(self->analyses, type, &position)) {
    type = self->analyses->pdata[0];
    g_autofree char *text =
        g_strdup_printf(_("This release has no analysis “%s”, so %s is selected."),
                        calor_run_config_get(self->config, "analysis"), _(type->title));
    calor_banner_show(self->review_banner, CALOR_BANNER_WARNING, text);
  }
  calor_run_config_set(self->config, "analysis", type->name);
  self->is_filling = TRUE;
  gtk_drop_down_set_selected(self->analysis_chooser, position);
  self->is_filling = FALSE;
  gtk_label_set_text(self->answers, _(type->answers));
  return type;
}

static void fill(CalorConfigurePage *self)
{
  const CalorAnalysisType *type = show_analysis(self);
  guint n_options;
  const CalorRunOption *options = calor_run_options(&n_options);

  for (guint i = 0; i < self->rows->len; i++)
    gtk_list_box_remove(GTK_LIST_BOX(gtk_widget_get_parent(self->rows->pdata[i])),
                        self->rows->pdata[i]);
  g_ptr_array_set_size(self->rows, 0);

  for (guint i = 0; i < n_options; i++)
    add_row(self, options[i].is_advanced ? self->advanced_list : self->target_list, &options[i],
            options[i].knob.name);
  for (guint i = 0; i < type->n_knobs; i++) {
    g_autofree char *key = calor_knob_key(&type->knobs[i]);

    add_row(self, self->knob_list, &(CalorRunOption){ type->knobs[i] }, key);
  }
  refresh(self);
}

static void on_analysis_chosen(CalorConfigurePage *self)
{
  if (self->is_filling || !self->config)
    return;

  const CalorAnalysisType *type =
      self->analyses->pdata[gtk_drop_down_get_selected(self->analysis_chooser)];
  edit(self, "analysis", type->name);
  fill(self);
}

GtkWidget *calor_configure_page_new(CalorProject *project)
{
  CalorConfigurePage *self = g_object_new(CALOR_TYPE_CONFIGURE_PAGE, NULL);
  g_autoptr(GError) error = NULL;

  self->project = g_object_ref(project);
  self->config = calor_project_file_read(calor_project_get_dir(project), &error);
  if (!self->config)
    self->config = calor_run_config_new();
  show_file_problem(self, error);
  fill(self);
  g_signal_connect_object(project, "changed", G_CALLBACK(refresh), self, G_CONNECT_SWAPPED);
  return GTK_WIDGET(self);
}

CalorProject *calor_configure_page_get_project(CalorConfigurePage *self)
{
  return self->project;
}

const CalorRunConfig *calor_configure_page_get_config(CalorConfigurePage *self)
{
  return self->config;
}

void calor_configure_page_propose(CalorConfigurePage *self, const CalorRunConfig *config,
                                  const char *reason)
{
  if (self->save_source)
    save(self);
  calor_run_config_free(self->config);
  self->config = calor_run_config_copy(config);
  calor_banner_show(self->review_banner, CALOR_BANNER_WARNING, reason);
  fill(self);
}

gboolean calor_configure_page_is_under_review(CalorConfigurePage *self)
{
  return gtk_widget_get_visible(GTK_WIDGET(self->review_banner));
}

void calor_configure_page_start(CalorConfigurePage *self, gboolean paused)
{
  g_autoptr(CalorConfigCheck) check = check_now(self);

  for (guint i = 0; i < self->rows->len; i++) {
    CalorOptionRow *row = self->rows->pdata[i];
    const char *problem =
        g_hash_table_lookup(check->command->problems, calor_option_row_get_key(row));

    if (!problem)
      continue;
    if (gtk_widget_get_parent(GTK_WIDGET(row)) == GTK_WIDGET(self->advanced_list))
      gtk_expander_set_expanded(self->advanced, TRUE);
    calor_option_row_set_note(row, CALOR_NOTE_PROBLEM, problem);
    gtk_widget_grab_focus(GTK_WIDGET(row));
    gtk_widget_error_bell(GTK_WIDGET(row));
    return;
  }
  if (check->refusal)
    return;
  save(self);
  gtk_widget_hide(GTK_WIDGET(self->review_banner));
  g_signal_emit(self, start_signal, 0, paused);
}

static void start_action(GtkWidget *widget, const char *name, GVariant *paused)
{
  calor_configure_page_start(CALOR_CONFIGURE_PAGE(widget), g_variant_get_boolean(paused));
}

static void copy_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  g_autoptr(CalorConfigCheck) check = check_now(CALOR_CONFIGURE_PAGE(widget));

  gdk_clipboard_set_text(gtk_widget_get_clipboard(widget), check->command_line);
  calor_show_toast(widget, _("Command line copied"));
}

static gboolean calor_configure_page_grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(CALOR_CONFIGURE_PAGE(widget)->rows->pdata[0]);
}

static void calor_configure_page_map(GtkWidget *widget)
{
  GTK_WIDGET_CLASS(calor_configure_page_parent_class)->map(widget);
  g_signal_connect_object(gtk_widget_get_root(widget), "notify::is-active", G_CALLBACK(refresh),
                          widget, G_CONNECT_SWAPPED);
  refresh(CALOR_CONFIGURE_PAGE(widget));
}

static void calor_configure_page_unmap(GtkWidget *widget)
{
  CalorConfigurePage *self = CALOR_CONFIGURE_PAGE(widget);

  g_signal_handlers_disconnect_by_data(gtk_widget_get_root(widget), self);
  if (self->save_source)
    save(self);
  GTK_WIDGET_CLASS(calor_configure_page_parent_class)->unmap(widget);
}

static void calor_configure_page_dispose(GObject *object)
{
  CalorConfigurePage *self = CALOR_CONFIGURE_PAGE(object);

  g_clear_handle_id(&self->save_source, g_source_remove);
  g_clear_pointer(&self->check_job, calor_worker_free);
  g_clear_pointer(&self->config, calor_run_config_free);
  g_clear_pointer(&self->rows, g_ptr_array_unref);
  g_clear_pointer(&self->analyses, g_ptr_array_unref);
  g_clear_object(&self->project);
  G_OBJECT_CLASS(calor_configure_page_parent_class)->dispose(object);
}

static void calor_configure_page_class_init(CalorConfigurePageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_configure_page_dispose;
  widget_class->grab_focus = calor_configure_page_grab_focus;
  widget_class->map = calor_configure_page_map;
  widget_class->unmap = calor_configure_page_unmap;
  start_signal = g_signal_new("start", CALOR_TYPE_CONFIGURE_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                              NULL, G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
  gtk_widget_class_install_action(widget_class, "configure.start", "b", start_action);
  gtk_widget_class_install_action(widget_class, "configure.copy", NULL, copy_action);

  g_type_ensure(CALOR_TYPE_BANNER);
  g_type_ensure(CALOR_TYPE_HOST_LIST);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/configure-page.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, folder_banner);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, file_banner);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, review_banner);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, target_list);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, advanced_list);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, knob_list);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, advanced);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, analysis_chooser);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, host_name);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, answers);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, command_line);
  gtk_widget_class_bind_template_child(widget_class, CalorConfigurePage, titles);
  gtk_widget_class_bind_template_callback(widget_class, on_analysis_chosen);
  gtk_widget_class_bind_template_callback(widget_class, on_replace_clicked);
}

static void list_analyses(CalorConfigurePage *self)
{
  g_autoptr(GtkStringList) titles = gtk_string_list_new(NULL);
  guint n_types;
  const CalorAnalysisType *types = calor_analysis_types(&n_types);

  for (guint i = 0; i < n_types; i++) {
    if (!types[i].available)
      continue;
    g_ptr_array_add(self->analyses, (gpointer)&types[i]);
    gtk_string_list_append(titles, _(types[i].title));
  }
  gtk_drop_down_set_model(self->analysis_chooser, G_LIST_MODEL(titles));
}

static void calor_configure_page_init(CalorConfigurePage *self)
{
  guint n_cpus = g_get_num_processors();
  g_autofree char *host = g_strdup_printf(
      ngettext("%s, %u logical CPU", "%s, %u logical CPUs", n_cpus), g_get_host_name(), n_cpus);

  self->rows = g_ptr_array_new();
  self->analyses = g_ptr_array_new();
  self->check_job = calor_worker_new(&check_job, self);
  gtk_widget_init_template(GTK_WIDGET(self));
  gtk_label_set_text(self->host_name, host);
  calor_banner_set_button(self->folder_banner, _("New Project…"), "win.new-project", NULL);
  list_analyses(self);
}
