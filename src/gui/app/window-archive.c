/* Save as Archive. */
#include "window-private.h"

#include "card.h"
#include "dialogs.h"
#include "result-archive.h"
#include "result-name.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

/* The input is the result's name and the archive's path. One that the user has agreed to replace
 * stays until the new one is whole. */
static gpointer save(gpointer input, GCancellable *cancellable, GError **error)
{
  const char *const *names = input;
  g_autofree char *path = calor_result_localize(names[0], cancellable, error);
  g_autoptr(CalorJob) job = path ? calor_job_find(path, error) : NULL;
  g_autofree char *draft = g_strdup_printf("%s.part%04x", names[1], g_random_int_range(0, 0xffff));

  if (!job || !calor_archive_write(job, draft, cancellable, error))
    return NULL;
  if (g_rename(draft, names[1]) == 0)
    return g_strdup(names[1]);
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("cannot write %s: %s; choose another name"),
              names[1], g_strerror(errno));
  (void)g_unlink(draft);
  return NULL;
}

void calor_window_cancel_archive(CalorWindow *self)
{
  g_autoptr(AdwToast) toast = g_steal_pointer(&self->archive_toast);

  g_clear_pointer(&self->archive_worker, calor_worker_free);
  g_clear_pointer(&self->archive_source, g_free);
  if (toast) {
    g_signal_handlers_disconnect_by_data(toast, self);
    adw_toast_dismiss(toast);
  }
}

static void on_saved(gpointer owner, gpointer output, const GError *error)
{
  g_autofree char *path = output;
  g_autofree char *text =
      path ? g_filename_display_basename(path) : calor_sentence_new(error->message);

  calor_window_cancel_archive(owner);
  if (path)
    calor_show_toast(owner, _("Saved as %s"), text);
  else
    calor_show_error(owner, _("Cannot Save the Archive"), text);
}

static const CalorWorkerClass save_class = { save, on_saved, (GDestroyNotify)g_strfreev, g_free };

static void on_toast_dismissed(CalorWindow *self)
{
  g_clear_object(&self->archive_toast);
}

static void on_path_chosen(GtkWidget *widget, const char *path)
{
  CalorWindow *self = CALOR_WINDOW(widget);

  self->archive_toast =
      g_object_new(ADW_TYPE_TOAST, "title", _("Saving the archive…"), "timeout", 0, "button-label",
                   _("Cancel"), "action-name", "win.cancel-archive", NULL);
  g_signal_connect_object(self->archive_toast, "dismissed", G_CALLBACK(on_toast_dismissed), self,
                          G_CONNECT_SWAPPED);
  adw_toast_overlay_add_toast(self->toasts, g_object_ref(self->archive_toast));
  self->archive_worker = calor_worker_new(&save_class, self);
  calor_worker_start(self->archive_worker,
                     g_strdupv((char *[]){ self->archive_source, (char *)path, NULL }));
}

void calor_window_ask_archive(CalorWindow *self, const char *result_dir)
{
  g_autofree char *name = calor_result_short_name(result_dir);
  g_autofree char *file = g_strconcat(
      name, g_str_has_suffix(name, CALOR_ARCHIVE_SUFFIX) ? NULL : CALOR_ARCHIVE_SUFFIX, NULL);
  g_autofree char *suggestion = g_build_filename(g_get_home_dir(), file, NULL);

  if (calor_window_refuse_while_running(self, result_dir))
    return;
  if (self->archive_worker) {
    calor_show_toast(GTK_WIDGET(self), _("Wait until the other archive is saved"));
    return;
  }
  g_free(self->archive_source);
  self->archive_source = g_strdup(result_dir);
  calor_choose_new_path(GTK_WIDGET(self), _("Save as Archive"), suggestion, on_path_chosen);
}
