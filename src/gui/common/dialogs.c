#include "dialogs.h"

#include "environment.h"

#include <glib/gi18n.h>

void calor_show_toast(GtkWidget *widget, const char *format, ...)
{
  va_list values;

  va_start(values, format);
  g_autofree char *text = g_strdup_vprintf(format, values);
  va_end(values);

  g_autofree char *valid = g_utf8_make_valid(text, -1);
  gtk_widget_activate_action(widget, "win.toast", "s", valid);
}

static AdwMessageDialog *new_message(GtkWidget *widget, const char *heading, const char *body)
{
  g_autofree char *valid_heading = g_utf8_make_valid(heading, -1);
  g_autofree char *valid_body = g_utf8_make_valid(body ? body : "", -1);

  return ADW_MESSAGE_DIALOG(
      adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(widget)), valid_heading, valid_body));
}

void calor_show_error(GtkWidget *widget, const char *heading, const char *body)
{
  AdwMessageDialog *dialog = new_message(widget, heading, body);

  adw_message_dialog_add_response(dialog, "close", _("_OK"));
  gtk_window_present(GTK_WINDOW(dialog));
}

AdwMessageDialog *calor_question_new(GtkWidget *widget, const char *heading, const char *body,
                                     const char *accept_label, AdwResponseAppearance appearance)
{
  AdwMessageDialog *dialog = new_message(widget, heading, body);

  adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "accept", accept_label, NULL);
  adw_message_dialog_set_response_appearance(dialog, "accept", appearance);
  adw_message_dialog_set_close_response(dialog, "cancel");
  adw_message_dialog_set_default_response(
      dialog, appearance == ADW_RESPONSE_DESTRUCTIVE ? "cancel" : "accept");
  return dialog;
}

typedef struct {
  GtkWidget *widget;
  CalorPathChosen chosen;
} Choice;

static void on_chooser_response(GtkNativeDialog *chooser, int response, gpointer data)
{
  g_autofree Choice *choice = data;
  g_autoptr(GtkWidget) widget = choice->widget;
  g_autoptr(GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(chooser)) : NULL;
  const char *path = file ? g_file_peek_path(file) : NULL;

  g_object_unref(chooser);
  if (!file || !gtk_widget_get_root(widget))
    return;
  if (path && g_utf8_validate(path, -1, NULL))
    choice->chosen(widget, path);
  else
    calor_show_error(widget, _("Cannot Use This Location"),
                     _("It must be on a mounted file system, and its name must be UTF-8."));
}

static GtkFileChooser *new_chooser(GtkWidget *widget, const char *title,
                                   GtkFileChooserAction action, const char *near,
                                   CalorPathChosen chosen)
{
  GtkFileChooserNative *chooser = gtk_file_chooser_native_new(
      title, GTK_WINDOW(gtk_widget_get_root(widget)), action,
      action == GTK_FILE_CHOOSER_ACTION_SAVE ? _("_Save") : _("_Select"), NULL);
  g_autofree char *dir = !near                                   ? g_get_current_dir()
                         : g_file_test(near, G_FILE_TEST_IS_DIR) ? g_strdup(near)
                                                                 : g_path_get_dirname(near);
  g_autoptr(GFile) folder = g_file_new_for_path(dir);
  Choice choice = { g_object_ref(widget), chosen };

  if (g_file_test(dir, G_FILE_TEST_IS_DIR))
    gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(chooser), folder, NULL);
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
  g_signal_connect(chooser, "response", G_CALLBACK(on_chooser_response),
                   g_memdup2(&choice, sizeof choice));
  return GTK_FILE_CHOOSER(chooser);
}

void calor_choose_path(GtkWidget *widget, const char *title, gboolean is_folder, const char *near,
                       CalorPathChosen chosen)
{
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(
      new_chooser(widget, title,
                  is_folder ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER : GTK_FILE_CHOOSER_ACTION_OPEN,
                  near, chosen)));
}

void calor_choose_new_path(GtkWidget *widget, const char *title, const char *suggestion,
                           CalorPathChosen chosen)
{
  GtkFileChooser *chooser =
      new_chooser(widget, title, GTK_FILE_CHOOSER_ACTION_SAVE, suggestion, chosen);
  g_autofree char *name = g_filename_display_basename(suggestion);

  gtk_file_chooser_set_current_name(chooser, name);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

void calor_show_in_file_manager(GtkWidget *widget, const char *path)
{
  g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
  g_autoptr(GdkAppLaunchContext) context =
      gdk_display_get_app_launch_context(gtk_widget_get_display(widget));
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) names = g_listenv();

  for (char **name = names; *name; name++) {
    if (!g_environ_getenv(calor_environment_of_user(), *name))
      g_app_launch_context_unsetenv(G_APP_LAUNCH_CONTEXT(context), *name);
  }
  if (g_app_info_launch_default_for_uri(uri, G_APP_LAUNCH_CONTEXT(context), &error))
    return;

  g_autofree char *body = g_strdup_printf(_("%s. The folder is %s"), error->message, path);
  calor_show_error(widget, _("Cannot Open a File Manager"), body);
}
