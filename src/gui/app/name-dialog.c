#include "name-dialog.h"

#include "dialogs.h"
#include "job.h"
#include "result-dir.h"
#include "result-name.h"
#include "shell-words.h"

#include <glib/gi18n.h>

enum {
  MAX_NAME_BYTES = 255
};

struct _CalorNameDialog {
  AdwMessageDialog parent_instance;
  GtkEditable *name, *location;
  GtkWidget *location_box;
  GtkLabel *problem;
  char *first_path;
  gboolean is_job;
};

G_DEFINE_FINAL_TYPE(CalorNameDialog, calor_name_dialog, ADW_TYPE_MESSAGE_DIALOG)

const char *calor_name_dialog_get_first_path(CalorNameDialog *self)
{
  return self->first_path;
}

char *calor_name_dialog_get_path(CalorNameDialog *self)
{
  g_autofree char *name = g_strstrip(g_strdup(gtk_editable_get_text(self->name)));
  g_autofree char *parent = calor_path_expand(gtk_editable_get_text(self->location), NULL);

  return g_build_filename(parent, name, NULL);
}

static const char *find_problem(CalorNameDialog *self, const char *name, const char *path)
{
  if (!*name)
    return _("Type a name.");
  if (strchr(name, '/'))
    return _("A name cannot contain “/”.");
  if (strlen(name) > MAX_NAME_BYTES)
    return _("This name is too long.");
  /* It would be taken for a part of the job that the rest names. */
  if (self->is_job && strchr(name, '.'))
    return _("A job’s name cannot contain “.”.");
  if (g_file_test(path, G_FILE_TEST_EXISTS) || calor_job_exists(path)
      || calor_result_is_batch(path))
    return _("This name is taken. Choose another.");
  return NULL;
}

static void check(CalorNameDialog *self)
{
  g_autofree char *name = g_strstrip(g_strdup(gtk_editable_get_text(self->name)));
  g_autofree char *path = calor_name_dialog_get_path(self);
  const char *problem = find_problem(self, name, path);

  gtk_label_set_text(self->problem, problem && !g_str_equal(path, self->first_path) ? problem : "");
  adw_message_dialog_set_response_enabled(ADW_MESSAGE_DIALOG(self), "accept", !problem);
}

static void on_location_chosen(GtkWidget *widget, const char *path)
{
  g_autofree char *shorter = calor_path_shorten(path);

  gtk_editable_set_text(CALOR_NAME_DIALOG(widget)->location, shorter);
}

static void on_browse_clicked(CalorNameDialog *self)
{
  g_autofree char *near = calor_path_expand(gtk_editable_get_text(self->location), NULL);

  calor_choose_path(GTK_WIDGET(self), _("Choose Location"), TRUE, near, on_location_chosen);
}

CalorNameDialog *calor_name_dialog_new(GtkWindow *parent, const char *heading,
                                       const char *accept_label, const char *path)
{
  CalorNameDialog *self =
      g_object_new(CALOR_TYPE_NAME_DIALOG, "transient-for", parent, "heading", heading, NULL);
  g_autofree char *dir = g_path_get_dirname(path);
  g_autofree char *name = g_filename_display_basename(path);

  self->first_path = g_strdup(path);
  self->is_job =
      !calor_result_dir_is_result(path) && !calor_result_needs_copy(path) && calor_job_exists(path);
  adw_message_dialog_set_response_label(ADW_MESSAGE_DIALOG(self), "accept", accept_label);
  on_location_chosen(GTK_WIDGET(self), dir);
  gtk_editable_set_text(self->name, name);
  gtk_widget_grab_focus(GTK_WIDGET(self->name));
  return self;
}

void calor_name_dialog_offer_location(CalorNameDialog *self)
{
  gtk_widget_show(self->location_box);
}

static void calor_name_dialog_finalize(GObject *object)
{
  g_free(CALOR_NAME_DIALOG(object)->first_path);
  G_OBJECT_CLASS(calor_name_dialog_parent_class)->finalize(object);
}

static void calor_name_dialog_class_init(CalorNameDialogClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->finalize = calor_name_dialog_finalize;
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/name-dialog.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorNameDialog, name);
  gtk_widget_class_bind_template_child(widget_class, CalorNameDialog, location);
  gtk_widget_class_bind_template_child(widget_class, CalorNameDialog, location_box);
  gtk_widget_class_bind_template_child(widget_class, CalorNameDialog, problem);
  gtk_widget_class_bind_template_callback(widget_class, check);
  gtk_widget_class_bind_template_callback(widget_class, on_browse_clicked);
}

static void calor_name_dialog_init(CalorNameDialog *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  adw_message_dialog_set_default_response(ADW_MESSAGE_DIALOG(self), "accept");
}
