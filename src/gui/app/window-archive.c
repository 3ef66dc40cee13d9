/* Save as Archive. */
#include "window-private.h"

#include "dialogs.h"
#include "result-archive.h"
#include "result-name.h"

#include <glib/gi18n.h>

/* The input is the result's name and the archive's path. */
static gpointer save(gpointer input, GCancellable *cancellable, GError **error)
{
  const char *const *names = input;
  g_autofree char *path = calor_result_localize(names[0], cancellable, error);
  g_autoptr(CalorJob) job = path ? calor_job_find(path, error) : NULL;
  g_autofree char *draft = calor_draft_path_new(names[1]);

  if (!job || !calor_archive_write(job, draft, cancellable, error))
    return NULL;
  return calor_draft_finish(draft, TRUE, names[1], cancellable, error)
             ? g_filename_display_basename(names[1])
             : NULL;
}

static void on_saved(gpointer owner, gpointer output, const GError *error)
{
  calor_window_end_saving(owner, output, _("Cannot Save the Archive"), error);
}

static const CalorWorkerClass save_class = { save, on_saved, (GDestroyNotify)g_strfreev, g_free };

static void on_path_chosen(GtkWidget *widget, const char *path)
{
  CalorWindow *self = CALOR_WINDOW(widget);

  calor_window_start_saving(self, _("Saving the archive…"), &save_class,
                            g_strdupv((char *[]){ self->archive_source, (char *)path, NULL }));
}

void calor_window_ask_archive(CalorWindow *self, const char *result_dir)
{
  g_autofree char *name = calor_result_short_name(result_dir);
  g_autofree char *file = g_strconcat(
      name, g_str_has_suffix(name, CALOR_ARCHIVE_SUFFIX) ? NULL : CALOR_ARCHIVE_SUFFIX, NULL);
  g_autofree char *suggestion = g_build_filename(g_get_home_dir(), file, NULL);

  if (calor_window_refuse_while_running(self, result_dir) || calor_window_refuse_while_saving(self))
    return;
  g_free(self->archive_source);
  self->archive_source = g_strdup(result_dir);
  calor_choose_new_path(GTK_WIDGET(self), _("Save as Archive"), suggestion, on_path_chosen);
}
