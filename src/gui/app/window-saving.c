/* The one file that a window is writing, with a toast that can cancel it. */
#include "window-private.h"

#include "dialogs.h"
#include "scratch.h"
#include "wording.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

char *calor_draft_path_new(const char *path)
{
  g_autofree char *parent = g_path_get_dirname(path);

  return calor_scratch_path(parent);
}

gboolean calor_draft_finish(const char *draft, gboolean is_whole, const char *path,
                            GCancellable *cancellable, GError **error)
{
  if (is_whole && !g_cancellable_is_cancelled(cancellable) && g_rename(draft, path) == 0)
    return TRUE;
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("cannot write %s: %s; choose another name"),
              path, g_strerror(errno));
  (void)g_unlink(draft);
  return FALSE;
}

gboolean calor_window_refuse_while_saving(CalorWindow *self)
{
  if (self->saving_worker)
    calor_show_toast(GTK_WIDGET(self), _("Wait until the file is saved, or cancel that"));
  return self->saving_worker != NULL;
}

void calor_window_cancel_saving(CalorWindow *self)
{
  g_autoptr(AdwToast) toast = g_steal_pointer(&self->saving_toast);

  g_clear_pointer(&self->saving_worker, calor_worker_free);
  g_clear_pointer(&self->archive_source, g_free);
  g_clear_pointer(&self->export, calor_export_free);
  if (toast) {
    g_signal_handlers_disconnect_by_data(toast, self);
    adw_toast_dismiss(toast);
  }
}

void calor_window_end_saving(CalorWindow *self, char *name, const char *failure,
                             const GError *error)
{
  g_autofree char *text = name ?: calor_sentence_new(error->message);

  calor_window_cancel_saving(self);
  if (name)
    calor_show_toast(GTK_WIDGET(self), _("Saved as %s"), text);
  else
    calor_show_error(GTK_WIDGET(self), failure, text);
}

static void on_toast_dismissed(CalorWindow *self)
{
  g_clear_object(&self->saving_toast);
}

void calor_window_start_saving(CalorWindow *self, const char *title, const CalorWorkerClass *class,
                               gpointer input)
{
  self->saving_toast = g_object_new(ADW_TYPE_TOAST, "title", title, "timeout", 0, "button-label",
                                    _("Cancel"), "action-name", "win.cancel-saving", NULL);
  g_signal_connect_object(self->saving_toast, "dismissed", G_CALLBACK(on_toast_dismissed), self,
                          G_CONNECT_SWAPPED);
  adw_toast_overlay_add_toast(self->toasts, g_object_ref(self->saving_toast));
  self->saving_worker = calor_worker_new(class, self);
  calor_worker_start(self->saving_worker, input);
}
