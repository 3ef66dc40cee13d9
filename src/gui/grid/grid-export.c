/* The rows of a grid as text, for the clipboard or a file. */
#include "grid-private.h"

#include "dialogs.h"
#include "table-export.h"

#include <glib/gi18n.h>

typedef struct {
  CalorTree *tree; /* owns the rows and the columns */
  GPtrArray *rows, *columns;
  GFile *file; /* NULL for the clipboard */
} Export;

static void export_free(gpointer data)
{
  Export *export = data;

  g_ptr_array_unref(export->rows);
  g_ptr_array_unref(export->columns);
  g_clear_object(&export->file);
  calor_tree_unref(export->tree);
  g_free(export);
}

/* Returns the text for the clipboard, or NULL. */
static gpointer work(gpointer input, GCancellable *cancellable, GError **error)
{
  Export *export = input;
  g_autofree char *text =
      calor_report_rows(export->rows, export->columns, export->file ? ',' : '\t');

  if (!export->file)
    return g_steal_pointer(&text);
  g_file_replace_contents(export->file, text, strlen(text), NULL, FALSE, G_FILE_CREATE_NONE, NULL,
                          NULL, error);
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

static void start(CalorGrid *self, gboolean all_rows, GFile *file)
{
  GPtrArray *columns = calor_tree_columns(self->list->tree);
  Export export = { calor_tree_ref(self->list->tree), g_ptr_array_new(), g_ptr_array_new(), file };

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

  if (!self->export_job)
    self->export_job = calor_worker_new(&job_class, self);
  calor_worker_start(self->export_job, g_memdup2(&export, sizeof export));
}

void calor_grid_copy(CalorGrid *self, gboolean all_rows)
{
  start(self, all_rows, NULL);
}

static void on_file_chosen(GtkNativeDialog *dialog, int response, CalorGrid *self)
{
  if (response == GTK_RESPONSE_ACCEPT && self->list)
    start(self, TRUE, gtk_file_chooser_get_file(GTK_FILE_CHOOSER(dialog)));
  g_clear_object(&self->file_dialog);
}

void calor_grid_export(CalorGrid *self)
{
  g_clear_object(&self->file_dialog);
  self->file_dialog = gtk_file_chooser_native_new(_("Export as CSV"),
                                                  GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))),
                                                  GTK_FILE_CHOOSER_ACTION_SAVE, _("_Export"), NULL);
  gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(self->file_dialog), _("hotspots.csv"));
  g_signal_connect(self->file_dialog, "response", G_CALLBACK(on_file_chosen), self);
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(self->file_dialog), TRUE);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(self->file_dialog));
}
