#include "compare-dialog.h"

#include "dialogs.h"
#include "profile.h"
#include "result-dir.h"

#include <glib/gi18n.h>

struct _CalorCompareDialog {
  AdwWindow parent_instance;
  GtkListBox *list;
  GtkLabel *hint;
  GtkStringList *labels;
  GPtrArray *paths; /* for each label */
  GPtrArray *rows;  /* AdwComboRow, in order */
};

G_DEFINE_FINAL_TYPE(CalorCompareDialog, calor_compare_dialog, ADW_TYPE_WINDOW)

static void add_candidate(CalorCompareDialog *self, const CalorResultInfo *info)
{
  g_autofree char *parent = g_path_get_dirname(info->path);
  g_autofree char *folder = g_filename_display_basename(parent);
  g_autofree char *label = g_strdup_printf("%s/%s · %s", folder, info->name, info->details);

  if (!g_utf8_validate(info->path, -1, NULL))
    return;
  g_ptr_array_add(self->paths, g_strdup(info->path));
  gtk_string_list_append(self->labels, label);
}

static void add_candidates(CalorCompareDialog *self, const GPtrArray *results)
{
  for (guint i = 0; i < results->len; i++)
    add_candidate(self, results->pdata[i]);
}

static guint find_or_add_candidate(CalorCompareDialog *self, const char *path)
{
  guint position;

  if (g_ptr_array_find_with_equal_func(self->paths, path, g_str_equal, &position))
    return position;

  g_autoptr(CalorResultInfo) info = calor_result_info_new(path);
  add_candidate(self, info);
  return self->paths->len - 1;
}

static guint chosen(CalorCompareDialog *self, guint row)
{
  return adw_combo_row_get_selected(self->rows->pdata[row]);
}

static gboolean is_chosen(CalorCompareDialog *self, guint candidate, guint n_rows)
{
  for (guint row = 0; row < n_rows; row++) {
    if (chosen(self, row) == candidate)
      return TRUE;
  }
  return FALSE;
}

static void update(CalorCompareDialog *self)
{
  guint n_rows = self->rows->len;
  gboolean has_twins = FALSE;

  for (guint row = 0; row < n_rows; row++) {
    g_autofree char *number = g_strdup_printf(_("Result %u"), row + 1);

    adw_preferences_row_set_title(self->rows->pdata[row], n_rows != 2 ? number
                                                          : row == 0  ? _("Before")
                                                                      : _("After"));
    has_twins |= is_chosen(self, chosen(self, row), row);
  }
  gtk_label_set_text(
      self->hint, n_rows < 2   ? _("A comparison needs two results. Run your program again, or "
                                     "add a result from another folder.")
                  : has_twins  ? _("A result is chosen twice. Choose different ones.")
                  : n_rows > 2 ? _("Each result gets a column. Different thread counts give a "
                                   "scaling study.")
                               : _("Verdicts say whether After is faster or slower than Before."));
  gtk_widget_set_visible(GTK_WIDGET(self->list), n_rows > 0);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "compare.accept", n_rows >= 2 && !has_twins);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "compare.swap", n_rows >= 2);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "compare.add",
                                n_rows < MIN(self->paths->len, CALOR_MAX_RESULTS));
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "compare.browse", n_rows < CALOR_MAX_RESULTS);
}

static void on_remove_clicked(GtkWidget *button, CalorCompareDialog *self)
{
  GtkWidget *row = gtk_widget_get_ancestor(button, ADW_TYPE_COMBO_ROW);

  g_ptr_array_remove(self->rows, row);
  gtk_list_box_remove(self->list, row);
  update(self);
}

static void set_up_label(GtkListItemFactory *factory, GtkListItem *item)
{
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "ellipsize",
                                  PANGO_ELLIPSIZE_MIDDLE, "max-width-chars", 50, NULL);
  GtkExpression *string = gtk_property_expression_new(
      GTK_TYPE_STRING_OBJECT, gtk_property_expression_new(GTK_TYPE_LIST_ITEM, NULL, "item"),
      "string");

  gtk_list_item_set_child(item, label);
  gtk_expression_bind(string, label, "label", item);
}

static void add_row(CalorCompareDialog *self, guint candidate)
{
  /* A combo row's own labels are cut at 20 characters. */
  g_autoptr(GtkListItemFactory) factory = gtk_signal_list_item_factory_new();
  GtkWidget *row = adw_combo_row_new();
  GtkWidget *remove =
      g_object_new(GTK_TYPE_BUTTON, "icon-name", "edit-delete-symbolic", "valign", GTK_ALIGN_CENTER,
                   "has-frame", FALSE, "tooltip-text", _("Leave Out"), NULL);

  g_signal_connect(factory, "setup", G_CALLBACK(set_up_label), NULL);
  g_object_set(row, "factory", factory, "model", self->labels, "selected", candidate, NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(remove), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Leave Out"), -1);
  adw_action_row_add_suffix(ADW_ACTION_ROW(row), remove);
  g_signal_connect(remove, "clicked", G_CALLBACK(on_remove_clicked), self);
  g_signal_connect_object(row, "notify::selected", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  gtk_list_box_append(self->list, row);
  g_ptr_array_add(self->rows, row);
  update(self);
}

/* Goes on from the last row to later results, and else back to earlier ones. */
static void add_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  CalorCompareDialog *self = CALOR_COMPARE_DIALOG(widget);
  guint n_rows = self->rows->len;
  guint start = n_rows > 0 ? chosen(self, n_rows - 1) : 0;

  for (guint step = 0; step < self->paths->len; step++) {
    guint candidate = start + step < self->paths->len ? start + step : self->paths->len - 1 - step;

    if (!is_chosen(self, candidate, n_rows)) {
      add_row(self, candidate);
      return;
    }
  }
}

static void on_folder_chosen(GtkWidget *widget, const char *path)
{
  CalorCompareDialog *self = CALOR_COMPARE_DIALOG(widget);

  if (calor_result_dir_is_result(path))
    add_row(self, find_or_add_candidate(self, path));
  else
    calor_show_error(widget, _("This Folder Is No Result"),
                     _("Choose a folder that Calor wrote, such as r000hs."));
}

static void browse_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  calor_choose_path(widget, _("Add Result"), TRUE, NULL, on_folder_chosen);
}

static void swap_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  CalorCompareDialog *self = CALOR_COMPARE_DIALOG(widget);

  for (guint low = 0, high = self->rows->len - 1; low < high; low++, high--) {
    guint was_low = chosen(self, low);

    adw_combo_row_set_selected(self->rows->pdata[low], chosen(self, high));
    adw_combo_row_set_selected(self->rows->pdata[high], was_low);
  }
}

static void accept_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  CalorCompareDialog *self = CALOR_COMPARE_DIALOG(widget);
  GVariantBuilder dirs = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_STRING_ARRAY);

  for (guint row = 0; row < self->rows->len; row++)
    g_variant_builder_add(&dirs, "s", self->paths->pdata[chosen(self, row)]);
  gtk_widget_activate_action_variant(GTK_WIDGET(gtk_window_get_transient_for(GTK_WINDOW(self))),
                                     "win.compare", g_variant_builder_end(&dirs));
  gtk_window_close(GTK_WINDOW(self));
}

static gboolean are_neighbours(CalorCompareDialog *self, guint first, guint second)
{
  g_autofree char *first_dir = g_path_get_dirname(self->paths->pdata[first]);
  g_autofree char *second_dir = g_path_get_dirname(self->paths->pdata[second]);

  return g_str_equal(first_dir, second_dir);
}

GtkWindow *calor_compare_dialog_new(GtkWindow *parent, CalorWorkspace *workspace,
                                    const char *const *result_dirs)
{
  CalorCompareDialog *self = g_object_new(CALOR_TYPE_COMPARE_DIALOG, "transient-for", parent, NULL);
  GPtrArray *projects = calor_workspace_get_projects(workspace);

  for (guint i = 0; i < projects->len; i++)
    add_candidates(self, calor_project_get_results(projects->pdata[i]));
  add_candidates(self, calor_workspace_get_other_results(workspace));

  if (result_dirs && result_dirs[0] && !result_dirs[1]) {
    guint after = find_or_add_candidate(self, result_dirs[0]);

    if (after > 0 && are_neighbours(self, after - 1, after))
      add_row(self, after - 1);
  }
  for (; result_dirs && *result_dirs; result_dirs++)
    add_row(self, find_or_add_candidate(self, *result_dirs));
  for (guint n_rows = self->rows->len; n_rows < 2; n_rows++)
    add_action(GTK_WIDGET(self), NULL, NULL);
  update(self);
  gtk_widget_grab_focus(gtk_window_get_default_widget(GTK_WINDOW(self)));
  return GTK_WINDOW(self);
}

static void calor_compare_dialog_finalize(GObject *object)
{
  CalorCompareDialog *self = CALOR_COMPARE_DIALOG(object);

  g_object_unref(self->labels);
  g_ptr_array_unref(self->paths);
  g_ptr_array_unref(self->rows);
  G_OBJECT_CLASS(calor_compare_dialog_parent_class)->finalize(object);
}

static void calor_compare_dialog_class_init(CalorCompareDialogClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->finalize = calor_compare_dialog_finalize;
  gtk_widget_class_install_action(widget_class, "compare.accept", NULL, accept_action);
  gtk_widget_class_install_action(widget_class, "compare.add", NULL, add_action);
  gtk_widget_class_install_action(widget_class, "compare.browse", NULL, browse_action);
  gtk_widget_class_install_action(widget_class, "compare.swap", NULL, swap_action);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/compare-dialog.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorCompareDialog, list);
  gtk_widget_class_bind_template_child(widget_class, CalorCompareDialog, hint);
}

static void calor_compare_dialog_init(CalorCompareDialog *self)
{
  self->labels = gtk_string_list_new(NULL);
  self->paths = g_ptr_array_new_with_free_func(g_free);
  self->rows = g_ptr_array_new();
  gtk_widget_init_template(GTK_WIDGET(self));
}
