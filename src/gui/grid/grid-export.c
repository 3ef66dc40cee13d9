/* The rows of a grid as text, for the clipboard or a file. */
#include "grid-private.h"

#include "dialogs.h"
#include "table-export.h"

#include <glib/gi18n.h>

typedef struct {
  CalorTree *tree; /* owns the rows and the columns */
  GPtrArray *rows, *columns;
  char *path; /* NULL for the clipboard */
} Export;

static void export_free(gpointer data)
{
  Export *export = data;

  g_ptr_array_unref(export->rows);
  g_ptr_array_unref(export->columns);
  g_free(export->path);
  calor_tree_unref(export->tree);
  g_free(export);
}

/* Returns the text for the clipboard, or NULL. */
static gpointer work(gpointer input, GCancellable *cancellable, GError **error)
{
  Export *export = input;
  g_autofree char *text =
      calor_report_rows(export->rows, export->columns, export->path ? ',' : '\t');

  if (!export->path)
    return g_steal_pointer(&text);

  g_autoptr(GFile) file = g_file_new_for_path(export->path);
  g_file_replace_contents(file, text, strlen(text), NULL, FALSE, G_FILE_CREATE_NONE, NULL, NULL,
                          error);
  return NULL;
}

static void on_done(gpointer grid, gpointer output, const GError *error)
{
  g_autofree char *text = output;

  if (error) {
    g_autofree char *body = g_strdup_printf(_("%s. Choose another folder."), error->message);

    calor_show_error(grid, _("Could Not Export"), body);
  } else if (text) {
    gdk_clipboard_set_text(gtk_widget_get_clipboard(grid), text);
    calor_show_toast(grid, "%s", _("Copied to the clipboard"));
  } else {
    calor_show_toast(grid, "%s", _("Exported"));
  }
}

static const CalorWorkerClass job_class = { work, on_done, export_free, g_free };

static void start(CalorGrid *self, CalorWorker **job, gboolean all_rows, const char *path)
{
  GPtrArray *columns = calor_tree_columns(self->list->tree);
  Export export = { calor_tree_ref(self->list->tree), g_ptr_array_new(), g_ptr_array_new(),
                    g_strdup(path) };

  for (guint i = 0; i < columns->len; i++) {
    if (((CalorColumn *)columns->pdata[i])->is_key)
      g_ptr_array_add(export.columns, columns->pdata[i]);
  }
  for (guint i = 1; i < self->shown->len; i++)
    g_ptr_array_add(export.columns,
                    (gpointer)g_array_index(self->shown, CalorShownColumn, i).column);
  for (guint i = 0; all_rows && i < self->list->rows->len; i++)
    g_ptr_array_add(export.rows, calor_row_list_get(self->list, i)->row);
  if (!all_rows)
    g_ptr_array_add(export.rows, calor_grid_get_row(self));

  if (!*job)
    *job = calor_worker_new(&job_class, self);
  calor_worker_start(*job, g_memdup2(&export, sizeof export));
}

void calor_grid_copy(CalorGrid *self, gboolean all_rows)
{
  start(self, &self->copy_job, all_rows, NULL);
}

static void on_path_chosen(GtkWidget *widget, const char *path)
{
  CalorGrid *self = CALOR_GRID(widget);

  if (self->list)
    start(self, &self->export_job, TRUE, path);
}

void calor_grid_export(CalorGrid *self)
{
  calor_choose_new_path(GTK_WIDGET(self), _("Export as CSV"), _("hotspots.csv"), on_path_chosen);
}
