#include "compare-dialog.h"

#include "dialogs.h"
#include "job-parts.h"
#include "job.h"
#include "profile.h"
#include "result-name.h"
#include "widgets.h"

#include <glib/gi18n.h>

/* Of a job; `first` is above `last` for anything else. */
typedef struct {
  int first, last;
} Ranks;

struct _CalorCompareDialog {
  AdwWindow parent_instance;
  GtkListBox *list;
  GtkLabel *hint;
  GtkStringList *labels;
  GPtrArray *paths; /* for each label */
  GArray *ranks;    /* Ranks, likewise */
  GPtrArray *rows;  /* AdwComboRow, in order */
};

G_DEFINE_FINAL_TYPE(CalorCompareDialog, calor_compare_dialog, ADW_TYPE_WINDOW)

static void add_candidate(CalorCompareDialog *self, const CalorResultInfo *info)
{
  g_autofree char *parent = g_path_get_dirname(info->path);
  g_autofree char *folder = g_filename_display_basename(parent);
  g_autofree char *label = g_strdup_printf("%s/%s · %s", folder, info->name, info->details);
  Ranks ranks = info->kind == CALOR_RESULT_JOB ? (Ranks){ info->first_rank, info->last_rank }
                                               : (Ranks){ 1, 0 };

  if (!g_utf8_validate(info->path, -1, NULL))
    return;
  g_array_append_val(self->ranks, ranks);
  g_ptr_array_add(self->paths, g_strdup(info->path));
  gtk_string_list_append(self->labels, label);
}

static void add_candidates(CalorCompareDialog *self, const GPtrArray *results)
{
  for (guint i = 0; i < results->len; i++) {
    const CalorResultInfo *info = results->pdata[i];

    if (info->kind != CALOR_RESULT_BATCH)
      add_candidate(self, info);
  }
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

static Ranks ranks_of(CalorCompareDialog *self, guint candidate)
{
  return g_array_index(self->ranks, Ranks, candidate);
}

static GtkEditable *rank_entry(CalorCompareDialog *self, guint row)
{
  return g_object_get_data(self->rows->pdata[row], "rank");
}

static char *chosen_path(CalorCompareDialog *self, guint row)
{
  Ranks ranks = ranks_of(self, chosen(self, row));
  g_autofree char *rank = g_strstrip(g_strdup(gtk_editable_get_text(rank_entry(self, row))));

  const char *job = self->paths->pdata[chosen(self, row)];
  gint64 number = 0;

  if (!*rank || ranks.first > ranks.last)
    return g_strdup(job);
  return g_ascii_string_to_signed(rank, 10, ranks.first, ranks.last, &number, NULL)
             ? calor_job_rank_path(job, (int)number)
             : g_build_filename(job, rank, NULL);
}

/* Returns why the row's rank is wrong, or NULL. */
static char *check_rank(CalorCompareDialog *self, guint row, const char *path)
{
  GtkWidget *entry = GTK_WIDGET(rank_entry(self, row));
  Ranks ranks = ranks_of(self, chosen(self, row));
  gboolean is_wrong =
      !g_str_equal(path, self->paths->pdata[chosen(self, row)]) && !calor_job_exists(path);

  gtk_widget_set_visible(entry, ranks.first <= ranks.last);
  calor_widget_set_css_class(entry, "error", is_wrong);
  return is_wrong
             ? g_strdup_printf(_("The job has no such rank. Its first is %d, and its last %d."),
                               ranks.first, ranks.last)
             : NULL;
}

/* Goes on from the last row to later results, and else back to earlier ones. When all are chosen, a
 * job has more ranks to give. */
static guint find_next(CalorCompareDialog *self)
{
  guint n_rows = self->rows->len;
  guint start = n_rows > 0 ? chosen(self, n_rows - 1) : 0;

  for (guint step = 0; step < self->paths->len; step++) {
    guint candidate = start + step < self->paths->len ? start + step : self->paths->len - 1 - step;

    if (!is_chosen(self, candidate, n_rows))
      return candidate;
  }
  return n_rows > 0 && ranks_of(self, start).first < ranks_of(self, start).last ? start : G_MAXUINT;
}

static void update(CalorCompareDialog *self)
{
  guint n_rows = self->rows->len;
  g_autoptr(GHashTable) paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *problem = NULL;
  gboolean has_twins = FALSE;

  for (guint row = 0; row < n_rows; row++) {
    g_autofree char *number = g_strdup_printf(_("Result %u"), row + 1);
    char *path = chosen_path(self, row);
    g_autofree char *own_problem = check_rank(self, row, path);

    adw_preferences_row_set_title(self->rows->pdata[row], n_rows != 2 ? number
                                                          : row == 0  ? _("Before")
                                                                      : _("After"));
    if (!problem)
      problem = g_steal_pointer(&own_problem);
    has_twins |= !g_hash_table_add(paths, path);
  }
  gtk_label_set_text(
      self->hint, n_rows < 2 ? _("A comparison needs two results. Run your program again, or "
                                 "add a result from another folder.")
                  : problem  ? problem
                  : has_twins
                      ? _("A result is chosen twice. Choose different ones, or two ranks of a job.")
                  : n_rows > 2 ? _("Each result gets a column. Different thread counts give a "
                                   "scaling study.")
                               : _("Verdicts say whether After is faster or slower than Before."));
  gtk_widget_set_visible(GTK_WIDGET(self->list), n_rows > 0);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "compare.accept",
                                n_rows >= 2 && !has_twins && !problem);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "compare.swap", n_rows >= 2);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "compare.add",
                                n_rows < CALOR_MAX_RESULTS && find_next(self) < self->paths->len);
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
  GtkWidget *rank_title =
      g_object_new(GTK_TYPE_LABEL, "label", _("Rank"), "margin-start", 12, NULL);
  GtkWidget *rank = g_object_new(GTK_TYPE_ENTRY, "placeholder-text", _("All"), "width-chars", 5,
                                 "max-width-chars", 5, "valign", GTK_ALIGN_CENTER, "tooltip-text",
                                 _("A Rank’s Number, or Nothing for the Whole Job"),
                                 "activates-default", TRUE, NULL);

  gtk_accessible_update_property(GTK_ACCESSIBLE(rank), GTK_ACCESSIBLE_PROPERTY_LABEL, _("Rank"),
                                 -1);
  g_object_set_data(G_OBJECT(row), "rank", rank);
  g_signal_connect_object(rank, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  g_object_bind_property(rank, "visible", rank_title, "visible", G_BINDING_SYNC_CREATE);
  adw_action_row_add_suffix(ADW_ACTION_ROW(row), rank_title);
  adw_action_row_add_suffix(ADW_ACTION_ROW(row), rank);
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

static void set_rank(CalorCompareDialog *self, guint row, int rank)
{
  g_autofree char *text = g_strdup_printf("%d", rank);

  gtk_editable_set_text(rank_entry(self, row), text);
}

static void add_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  CalorCompareDialog *self = CALOR_COMPARE_DIALOG(widget);

  if (find_next(self) < self->paths->len)
    add_row(self, find_next(self));
}

/* NAME.N is shown as its job and its rank. */
static void add_path(CalorCompareDialog *self, const char *path)
{
  const char *dot = strrchr(path, '.');
  g_autofree char *job = dot ? g_strndup(path, (gsize)(dot - path)) : NULL;
  gboolean is_rank = dot && dot[1] && !dot[1 + strspn(dot + 1, G_CSET_DIGITS)]
                     && !calor_result_is_remote(path) && calor_job_is_partial(path)
                     && calor_job_exists(job);

  add_row(self, find_or_add_candidate(self, is_rank ? job : path));
  if (is_rank)
    gtk_editable_set_text(rank_entry(self, self->rows->len - 1), dot + 1);
}

static void on_folder_chosen(GtkWidget *widget, const char *path)
{
  g_autofree char *job = calor_job_of_part(path);

  if (job || calor_job_exists(path))
    add_path(CALOR_COMPARE_DIALOG(widget), job ? job : path);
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
    g_autofree char *low_rank = g_strdup(gtk_editable_get_text(rank_entry(self, low)));

    gtk_editable_set_text(rank_entry(self, low), gtk_editable_get_text(rank_entry(self, high)));
    gtk_editable_set_text(rank_entry(self, high), low_rank);
    adw_combo_row_set_selected(self->rows->pdata[low], chosen(self, high));
    adw_combo_row_set_selected(self->rows->pdata[high], was_low);
  }
}

static void accept_action(GtkWidget *widget, const char *name, GVariant *unused)
{
  CalorCompareDialog *self = CALOR_COMPARE_DIALOG(widget);
  GVariantBuilder dirs = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_STRING_ARRAY);

  for (guint row = 0; row < self->rows->len; row++) {
    g_autofree char *path = chosen_path(self, row);

    g_variant_builder_add(&dirs, "s", path);
  }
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

static CalorCompareDialog *new_dialog(GtkWindow *parent, CalorWorkspace *workspace)
{
  CalorCompareDialog *self = g_object_new(CALOR_TYPE_COMPARE_DIALOG, "transient-for", parent, NULL);
  GPtrArray *projects = calor_workspace_get_projects(workspace);

  for (guint i = 0; i < projects->len; i++)
    add_candidates(self, calor_project_get_results(projects->pdata[i]));
  add_candidates(self, calor_workspace_get_other_results(workspace));
  return self;
}

/* A job that is there twice starts with its first rank against its last. */
static GtkWindow *finish(CalorCompareDialog *self)
{
  if (self->rows->len == 2 && chosen(self, 0) == chosen(self, 1)
      && !*gtk_editable_get_text(rank_entry(self, 1))) {
    if (!*gtk_editable_get_text(rank_entry(self, 0)))
      set_rank(self, 0, ranks_of(self, chosen(self, 0)).first);
    set_rank(self, 1, ranks_of(self, chosen(self, 0)).last);
  }
  update(self);
  gtk_widget_grab_focus(gtk_window_get_default_widget(GTK_WINDOW(self)));
  return GTK_WINDOW(self);
}

GtkWindow *calor_compare_dialog_new(GtkWindow *parent, CalorWorkspace *workspace,
                                    const char *const *result_dirs)
{
  CalorCompareDialog *self = new_dialog(parent, workspace);
  guint after;

  if (result_dirs && result_dirs[0] && !result_dirs[1]
      && g_ptr_array_find_with_equal_func(self->paths, result_dirs[0], g_str_equal, &after)
      && after > 0 && are_neighbours(self, after - 1, after))
    add_row(self, after - 1);
  for (; result_dirs && *result_dirs; result_dirs++)
    add_path(self, *result_dirs);
  for (guint n_rows = self->rows->len; n_rows < 2; n_rows++)
    add_action(GTK_WIDGET(self), NULL, NULL);
  return finish(self);
}

GtkWindow *calor_compare_dialog_new_for_ranks(GtkWindow *parent, CalorWorkspace *workspace,
                                              const char *job)
{
  CalorCompareDialog *self = new_dialog(parent, workspace);

  add_path(self, job);
  add_path(self, job);
  return finish(self);
}

static void calor_compare_dialog_finalize(GObject *object)
{
  CalorCompareDialog *self = CALOR_COMPARE_DIALOG(object);

  g_object_unref(self->labels);
  g_ptr_array_unref(self->paths);
  g_array_unref(self->ranks);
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
  self->ranks = g_array_new(FALSE, FALSE, sizeof(Ranks));
  self->rows = g_ptr_array_new();
  gtk_widget_init_template(GTK_WIDGET(self));
}
