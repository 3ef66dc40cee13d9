#include "navigator.h"

#include "menu-text.h"
#include "navigator-row.h"
#include "result-name.h"
#include "widgets.h"

#include <glib/gi18n.h>

/* Older results of a project are listed on request, so that a large project starts as fast. */
enum {
  RESULTS_PER_STEP = 30
};

struct _CalorNavigator {
  AdwBin parent_instance;
  GtkListBox *list;
  GtkPopoverMenu *popover;
  CalorWorkspace *workspace;
  GHashTable *limits; /* a project's folder to how many results it lists; 0 when folded */
  char *current;
  guint rebuild_source;
};

G_DEFINE_FINAL_TYPE(CalorNavigator, calor_navigator, ADW_TYPE_BIN)

static GtkWidget *find_row(CalorNavigator *self, const char *path)
{
  GtkWidget *row = gtk_widget_get_first_child(GTK_WIDGET(self->list));

  for (; row && path; row = gtk_widget_get_next_sibling(row)) {
    if (CALOR_IS_NAVIGATOR_ROW(row)
        && g_str_equal(calor_navigator_row_get_path(CALOR_NAVIGATOR_ROW(row)), path))
      return row;
  }
  return NULL;
}

static void mark_current(CalorNavigator *self)
{
  gtk_list_box_select_row(self->list, GTK_LIST_BOX_ROW(find_row(self, self->current)));
}

static guint get_limit(CalorNavigator *self, const char *dir)
{
  gpointer limit;

  return g_hash_table_lookup_extended(self->limits, dir, NULL, &limit) ? GPOINTER_TO_UINT(limit)
                                                                       : RESULTS_PER_STEP;
}

static GtkWidget *add_caption(CalorNavigator *self, const char *text, const char *css_class)
{
  GtkWidget *row = g_object_new(
      GTK_TYPE_LIST_BOX_ROW, "selectable", FALSE, "activatable", FALSE, "focusable", FALSE, "child",
      g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, NULL), NULL);

  gtk_widget_add_css_class(row, css_class);
  gtk_list_box_append(self->list, row);
  return row;
}

static void add_results(CalorNavigator *self, const GPtrArray *results, guint first)
{
  for (guint i = first; i < results->len; i++)
    gtk_list_box_append(self->list, calor_navigator_row_new_for_result(results->pdata[i]));
}

static void add_project(CalorNavigator *self, CalorProject *project)
{
  const char *dir = calor_project_get_dir(project);
  GPtrArray *results = calor_project_get_results(project);
  guint limit = get_limit(self, dir);

  gtk_list_box_append(self->list, calor_navigator_row_new_for_project(project, limit == 0));
  if (limit == 0)
    return;
  if (results->len == 0)
    add_caption(self, _("No results yet"), "remark");
  if (results->len > limit)
    g_object_set(add_caption(self, _("Show Older Results"), "remark"), "activatable", TRUE,
                 "focusable", TRUE, "action-target", g_variant_new_string(dir), "action-name",
                 "navigator.more", NULL);
  add_results(self, results, results->len - MIN(results->len, limit));
}

static void rebuild(gpointer data)
{
  CalorNavigator *self = data;
  GPtrArray *projects = calor_workspace_get_projects(self->workspace);
  GPtrArray *others = calor_workspace_get_other_results(self->workspace);
  GtkWidget *row = gtk_widget_get_focus_child(GTK_WIDGET(self->list));
  g_autofree char *focused = CALOR_IS_NAVIGATOR_ROW(row)
                                 ? g_strdup(calor_navigator_row_get_path(CALOR_NAVIGATOR_ROW(row)))
                                 : NULL;

  self->rebuild_source = 0;
  calor_list_box_clear(self->list);
  for (guint i = 0; i < projects->len; i++)
    add_project(self, projects->pdata[i]);
  if (others->len > 0)
    add_caption(self, _("Other Results"), "section");
  add_results(self, others, 0);
  mark_current(self);
  if ((row = find_row(self, focused)))
    gtk_widget_grab_focus(row);
}

/* Later, because the cause is often a row that is still handling its click. */
static void queue_rebuild(CalorNavigator *self)
{
  if (!self->rebuild_source && self->popover)
    self->rebuild_source = g_idle_add_once(rebuild, self);
}

static void set_limit(CalorNavigator *self, const char *dir, guint limit)
{
  g_hash_table_insert(self->limits, g_strdup(dir), GUINT_TO_POINTER(limit));
  queue_rebuild(self);
}

static void fold_action(GtkWidget *widget, const char *name, GVariant *parameter)
{
  CalorNavigator *self = CALOR_NAVIGATOR(widget);
  const char *dir = g_variant_get_string(parameter, NULL);

  set_limit(self, dir, get_limit(self, dir) == 0 ? RESULTS_PER_STEP : 0);
}

static void more_action(GtkWidget *widget, const char *name, GVariant *parameter)
{
  CalorNavigator *self = CALOR_NAVIGATOR(widget);
  const char *dir = g_variant_get_string(parameter, NULL);

  set_limit(self, dir, 2 * get_limit(self, dir));
}

static void add_item(GMenu *menu, const char *label, const char *action, GVariant *target)
{
  g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);

  g_menu_item_set_action_and_target_value(item, action, target);
  g_menu_append_item(menu, item);
}

static GMenu *add_section(GMenu *menu)
{
  g_autoptr(GMenu) section = g_menu_new();

  g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
  return section;
}

static void fill_project_menu(GMenu *menu, GVariant *dir)
{
  GMenu *files;

  add_item(menu, _("Configure _Analysis"), "win.open", dir);
  files = add_section(menu);
  add_item(files, _("Show in _Files"), "win.show-folder", dir);
  add_item(files, _("_Close Project"), "win.forget", dir);
}

static void add_comparison(GMenu *menu, const char *before, const char *after, const char *named)
{
  g_autofree char *name = calor_result_short_name(named);
  g_autofree char *text = g_strdup_printf(_("Compare with %s"), name);
  g_autofree char *label = calor_menu_text(text);

  add_item(menu, label, "win.compare", g_variant_new_strv((const char *[]){ before, after }, 2));
}

static gboolean is_comparable(GtkWidget *row)
{
  return row && gtk_widget_has_css_class(row, "result")
         && calor_navigator_row_get_kind(CALOR_NAVIGATOR_ROW(row)) != CALOR_RESULT_BATCH;
}

/* Offers the result that is open, or else the one before; the older of the two comes first. */
static void offer_comparison(CalorNavigator *self, GMenu *menu, GtkWidget *row, const char *path)
{
  GtkWidget *other = find_row(self, self->current);

  if (other == row || !is_comparable(other))
    other = gtk_widget_get_prev_sibling(row);
  if (!is_comparable(other))
    return;

  const char *other_path = calor_navigator_row_get_path(CALOR_NAVIGATOR_ROW(other));
  if (gtk_list_box_row_get_index(GTK_LIST_BOX_ROW(other))
      < gtk_list_box_row_get_index(GTK_LIST_BOX_ROW(row)))
    add_comparison(menu, other_path, path, other_path);
  else
    add_comparison(menu, path, other_path, other_path);
}

static void fill_result_menu(CalorNavigator *self, GMenu *menu, GtkWidget *row, GVariant *dir)
{
  const char *path = g_variant_get_string(dir, NULL);
  CalorResultKind kind = calor_navigator_row_get_kind(CALOR_NAVIGATOR_ROW(row));
  gboolean is_folder = kind == CALOR_RESULT_PLAIN || kind == CALOR_RESULT_JOB;
  GMenu *files;

  if (kind == CALOR_RESULT_BATCH) {
    add_item(menu, _("_Show Job"), "win.open", dir);
    add_item(menu, _("_Forget Job…"), "win.forget-job", dir);
    return;
  }
  if (is_folder)
    add_item(menu, _("Run _Again"), "win.run-again", dir);
  offer_comparison(self, menu, row, path);
  add_item(menu, _("_Compare With…"), "win.compare", g_variant_new_strv(&path, 1));
  if (kind == CALOR_RESULT_JOB)
    add_item(menu, _("Compare Ran_ks…"), "win.compare-ranks", dir);
  files = add_section(menu);
  if (kind != CALOR_RESULT_ARCHIVE)
    add_item(files, _("_Save as Archive…"), "win.archive", dir);
  if (kind != CALOR_RESULT_REMOTE) {
    add_item(files, _("_Rename…"), "win.rename", dir);
    add_item(files, _("Show in _Files"), "win.show-folder", dir);
  }
  if (!calor_workspace_find_owner(self->workspace, path))
    add_item(files, _("Remove from _List"), "win.forget", dir);
  if (kind != CALOR_RESULT_REMOTE)
    add_item(files, _("Move to _Trash"), "win.trash", dir);
}

static void menu_action(GtkWidget *widget, const char *name, GVariant *dir)
{
  CalorNavigator *self = CALOR_NAVIGATOR(widget);
  GtkWidget *row = find_row(self, g_variant_get_string(dir, NULL));
  g_autoptr(GMenu) menu = g_menu_new();
  graphene_rect_t bounds;

  if (!row || !gtk_widget_compute_bounds(row, widget, &bounds))
    return;
  if (gtk_widget_has_css_class(row, "project"))
    fill_project_menu(menu, dir);
  else
    fill_result_menu(self, menu, row, dir);
  gtk_popover_menu_set_menu_model(self->popover, G_MENU_MODEL(menu));
  gtk_popover_set_pointing_to(GTK_POPOVER(self->popover),
                              &(GdkRectangle){ (int)bounds.origin.x, (int)bounds.origin.y,
                                               (int)bounds.size.width, (int)bounds.size.height });
  /* It would cover the menu. The rows are made anew when that closes. */
  gtk_widget_set_has_tooltip(row, FALSE);
  gtk_popover_popup(GTK_POPOVER(self->popover));
}

void calor_navigator_set_workspace(CalorNavigator *self, CalorWorkspace *workspace)
{
  self->workspace = g_object_ref(workspace);
  g_signal_connect_object(workspace, "changed", G_CALLBACK(queue_rebuild), self, G_CONNECT_SWAPPED);
  rebuild(self);
}

void calor_navigator_set_current(CalorNavigator *self, const char *path)
{
  g_free(self->current);
  self->current = g_strdup(path);
  mark_current(self);
}

static void calor_navigator_dispose(GObject *object)
{
  CalorNavigator *self = CALOR_NAVIGATOR(object);

  g_clear_handle_id(&self->rebuild_source, g_source_remove);
  if (self->popover)
    gtk_widget_unparent(GTK_WIDGET(g_steal_pointer(&self->popover)));
  g_clear_object(&self->workspace);
  g_clear_pointer(&self->limits, g_hash_table_unref);
  g_clear_pointer(&self->current, g_free);
  G_OBJECT_CLASS(calor_navigator_parent_class)->dispose(object);
}

static void calor_navigator_class_init(CalorNavigatorClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_navigator_dispose;
  gtk_widget_class_install_action(widget_class, "navigator.fold", "s", fold_action);
  gtk_widget_class_install_action(widget_class, "navigator.menu", "s", menu_action);
  gtk_widget_class_install_action(widget_class, "navigator.more", "s", more_action);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/navigator.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorNavigator, list);
}

static void calor_navigator_init(CalorNavigator *self)
{
  self->limits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  gtk_widget_init_template(GTK_WIDGET(self));
  self->popover = GTK_POPOVER_MENU(gtk_popover_menu_new_from_model(NULL));
  gtk_popover_set_has_arrow(GTK_POPOVER(self->popover), FALSE);
  g_signal_connect_swapped(self->popover, "closed", G_CALLBACK(queue_rebuild), self);
  gtk_widget_set_parent(GTK_WIDGET(self->popover), GTK_WIDGET(self));
}
