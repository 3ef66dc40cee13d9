#include "remote-dialog.h"

#include "address.h"
#include "settings.h"

#include <glib/gi18n.h>

struct _CalorRemoteDialog {
  AdwMessageDialog parent_instance;
  GtkEditable *host, *path;
  GtkLabel *problem;
};

G_DEFINE_FINAL_TYPE(CalorRemoteDialog, calor_remote_dialog, ADW_TYPE_MESSAGE_DIALOG)

static CalorAddress *read_host(CalorRemoteDialog *self)
{
  g_autofree char *host = g_strstrip(g_strdup(gtk_editable_get_text(self->host)));
  g_autofree char *system = g_strconcat(CALOR_ADDRESS_PREFIX, host, NULL);

  return calor_address_parse_host(system, NULL);
}

static void check(CalorRemoteDialog *self)
{
  g_autoptr(CalorAddress) address = read_host(self);

  gtk_label_set_text(self->problem, address || !*gtk_editable_get_text(self->host)
                                        ? ""
                                        : _("Write host, user@host or user@host:port."));
  adw_message_dialog_set_response_enabled(ADW_MESSAGE_DIALOG(self), "accept",
                                          address && *gtk_editable_get_text(self->path));
}

static void on_accepted(CalorRemoteDialog *self, const char *response, GtkWidget *parent)
{
  g_autoptr(CalorAddress) address = read_host(self);
  const char *typed = gtk_editable_get_text(self->path);
  /* Digits would be taken for a port. */
  g_autofree char *path = g_strconcat(g_ascii_isdigit(*typed) ? "./" : "", typed, NULL);
  g_autofree char *name = address ? calor_address_format(address, path) : NULL;

  if (name)
    gtk_widget_activate_action(parent, "win.open", "s", name);
}

GtkWindow *calor_remote_dialog_new(GtkWindow *parent)
{
  CalorRemoteDialog *self = g_object_new(CALOR_TYPE_REMOTE_DIALOG, "transient-for", parent, NULL);
  g_auto(GStrv) recent = g_settings_get_strv(calor_settings_get(), "recent-items");
  g_autoptr(CalorAddress) last = NULL;

  for (char **name = recent; *name && !last; name++)
    last = calor_address_parse_path(*name, NULL);
  if (last) {
    g_autofree char *system = calor_address_format(last, NULL);

    gtk_editable_set_text(self->host, system + strlen(CALOR_ADDRESS_PREFIX));
    gtk_editable_set_text(self->path, last->path);
  }
  check(self);
  g_signal_connect(self, "response::accept", G_CALLBACK(on_accepted), parent);
  gtk_widget_grab_focus(GTK_WIDGET(last ? self->path : self->host));
  return GTK_WINDOW(self);
}

static void calor_remote_dialog_class_init(CalorRemoteDialogClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/remote-dialog.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorRemoteDialog, host);
  gtk_widget_class_bind_template_child(widget_class, CalorRemoteDialog, path);
  gtk_widget_class_bind_template_child(widget_class, CalorRemoteDialog, problem);
  gtk_widget_class_bind_template_callback(widget_class, check);
}

static void calor_remote_dialog_init(CalorRemoteDialog *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  adw_message_dialog_set_default_response(ADW_MESSAGE_DIALOG(self), "accept");
}
