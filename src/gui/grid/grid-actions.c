/* What can be done with the selected row of a grid, and the menus that offer it. */
#include "grid-private.h"

#include "row-amount.h"

#include <glib/gi18n.h>

static CalorProfile *profile_of(CalorGrid *self)
{
  return calor_session_get_profile(self->session);
}

CalorCondition calor_grid_row_condition(CalorGrid *self, const CalorRow *row)
{
  /* Such a row stands for the function's own time; all others count its callees too. */
  gboolean is_leaf =
      self->kind == CALOR_GRID_BOTTOM_UP && calor_row_depth(row) <= self->levels.n_groupings;

  return (CalorCondition){ .group = calor_row_group(row), .with_callees = !is_leaf };
}

static guint32 selected_function(CalorGrid *self)
{
  CalorRow *row = calor_grid_get_row(self);

  return row ? calor_row_place(row).function : 0;
}

static guint32 selected_group(CalorGrid *self, CalorGrouping grouping)
{
  CalorRow *row = calor_grid_get_row(self);

  return row && calor_row_group(row).grouping == grouping ? calor_row_group(row).id : 0;
}

/* One that is code, and no stand-in such as [Unsampled]. */
static const CalorFunction *selected_code(CalorGrid *self)
{
  guint32 id = selected_function(self);
  const CalorFunction *function = id ? calor_profile_function(profile_of(self), id) : NULL;

  return function && !function->is_stand_in ? function : NULL;
}

static guint32 selected_module(CalorGrid *self)
{
  const CalorFunction *function = selected_code(self);

  return function ? function->module : selected_group(self, CALOR_BY_MODULE);
}

static gboolean has_source(CalorGrid *self)
{
  CalorRow *row = calor_grid_get_row(self);

  return selected_code(self) || selected_group(self, CALOR_BY_SOURCE_FILE)
         || (row && calor_row_place(row).line && !selected_function(self));
}

static void view_source(GtkWidget *widget, const char *name, GVariant *parameter)
{
  CalorGrid *self = CALOR_GRID(widget);
  CalorRow *row = calor_grid_get_row(self);
  CalorPlace place = calor_row_place(row);

  calor_session_open_source(self->session, place.function,
                            selected_group(self, CALOR_BY_SOURCE_FILE), place.line);
}

static void filter(GtkWidget *widget, const char *name, GVariant *parameter)
{
  CalorGrid *self = CALOR_GRID(widget);
  CalorCondition condition = calor_grid_row_condition(self, calor_grid_get_row(self));

  condition.exclude = g_str_equal(name, "grid.filter-out");
  calor_session_add_condition(self->session, condition);
}

static void charge_function(GtkWidget *widget, const char *name, GVariant *parameter)
{
  CalorGrid *self = CALOR_GRID(widget);

  calor_session_charge_to_callers(self->session,
                                  (CalorGroup){ CALOR_BY_FUNCTION, selected_function(self) });
}

static void charge_module(GtkWidget *widget, const char *name, GVariant *parameter)
{
  CalorGrid *self = CALOR_GRID(widget);

  calor_session_charge_to_callers(self->session,
                                  (CalorGroup){ CALOR_BY_MODULE, selected_module(self) });
}

static void show_caller_callee(GtkWidget *widget, const char *name, GVariant *parameter)
{
  gtk_widget_activate_action(widget, "result.show-caller-callee", "u",
                             selected_function(CALOR_GRID(widget)));
}

static void expand_hot_path(GtkWidget *widget, const char *name, GVariant *parameter)
{
  CalorGrid *self = CALOR_GRID(widget);
  CalorRow *row = calor_grid_get_row(self);

  if (row && !calor_row_has_children(row))
    self->state->selected = 0;
  calor_grid_refresh(self, CALOR_MOVE_HOT_PATH);
}

static void collapse_all(GtkWidget *widget, const char *name, GVariant *parameter)
{
  CalorGrid *self = CALOR_GRID(widget);
  CalorRow *row = calor_grid_get_row(self);

  while (row && calor_row_depth(row) > 1)
    row = calor_row_parent(row);
  calor_row_state_close_all(self->state);
  if (row) {
    calor_row_state_reveal(self->state, row);
    calor_table_view_choose(self->table, calor_row_list_find(self->list, self->state->selected));
  }
  calor_grid_refresh(self, CALOR_MOVE_KEEP);
}

static void search(GtkWidget *widget, const char *name, GVariant *parameter)
{
  gtk_widget_grab_focus(GTK_WIDGET(CALOR_GRID(widget)->search_entry));
}

static void copy(GtkWidget *widget, const char *name, GVariant *parameter)
{
  calor_grid_copy(CALOR_GRID(widget), g_str_equal(name, "grid.copy-all"));
}

static void export(GtkWidget *widget, const char *name, GVariant *parameter)
{
  calor_grid_export(CALOR_GRID(widget));
}

static void reset_columns(GtkWidget *widget, const char *name, GVariant *parameter)
{
  calor_grid_reset_columns(CALOR_GRID(widget));
}

static void sort(GtkWidget *widget, const char *name, GVariant *column)
{
  calor_grid_sort_by_column(widget, g_variant_get_uint32(column));
}

typedef enum {
  SECTION_NONE,
  SECTION_VIEW,
  SECTION_FILTER,
  SECTION_TREE,
  SECTION_EXPORT,
  N_SECTIONS,
} Section;

static const struct {
  const char *name;
  GtkWidgetActionActivateFunc activate;
  Section section;
  const char *label, *shortcut;
} actions[] = {
  { "grid.view-source", view_source, SECTION_VIEW, N_("View _Source") },
  { "grid.show-caller-callee", show_caller_callee, SECTION_VIEW, N_("Show in C_aller/Callee"),
    "<Control>Return" },
  { "grid.filter-in", filter, SECTION_FILTER, N_("Filter _In"), "<Control>i" },
  { "grid.filter-out", filter, SECTION_FILTER, N_("Filter _Out"), "<Control>u" },
  { "grid.charge-function", charge_function, SECTION_FILTER, N_("Charge _Function to Callers") },
  { "grid.charge-module", charge_module, SECTION_FILTER, N_("Charge _Module to Callers") },
  { "grid.expand-hot-path", expand_hot_path, SECTION_TREE, N_("Expand _Hot Path"), "<Control>h" },
  { "grid.collapse-all", collapse_all, SECTION_TREE, N_("Colla_pse All"), "<Control><Shift>h" },
  { "grid.copy", copy, SECTION_EXPORT, N_("_Copy Row"), "<Control>c" },
  { "grid.copy-all", copy, SECTION_EXPORT, N_("Copy All _Rows"), "<Control><Shift>c" },
  { "grid.export", export, SECTION_EXPORT, N_("_Export as CSV…"), "<Control>e" },
  { "grid.search", search, SECTION_NONE, NULL, "<Control>f" },
  { "grid.reset-columns", reset_columns },
};

void calor_grid_install_actions(GtkWidgetClass *class)
{
  for (guint i = 0; i < G_N_ELEMENTS(actions); i++) {
    guint key;
    GdkModifierType modifiers;

    gtk_widget_class_install_action(class, actions[i].name, NULL, actions[i].activate);
    if (actions[i].shortcut && gtk_accelerator_parse(actions[i].shortcut, &key, &modifiers))
      gtk_widget_class_add_binding_action(class, key, modifiers, actions[i].name, NULL);
  }
  gtk_widget_class_install_action(class, "grid.sort", "u", sort);
  for (guint key = GDK_KEY_1; key <= GDK_KEY_9; key++)
    gtk_widget_class_add_binding_action(class, key, GDK_CONTROL_MASK, "grid.sort", "u",
                                        key - GDK_KEY_1);
}

void calor_grid_update_actions(CalorGrid *self)
{
  GtkWidget *widget = GTK_WIDGET(self);
  CalorRow *row = calor_grid_get_row(self);
  gboolean has_group = row && calor_row_group(row).id;
  gboolean has_rows = self->list && self->list->rows->len;
  gboolean is_tree = has_rows && self->kind != CALOR_GRID_TOTALS;

  gtk_widget_action_set_enabled(widget, "grid.view-source", has_source(self));
  gtk_widget_action_set_enabled(widget, "grid.show-caller-callee",
                                selected_function(self) && self->kind != CALOR_GRID_TOTALS);
  gtk_widget_action_set_enabled(widget, "grid.filter-in", has_group);
  gtk_widget_action_set_enabled(widget, "grid.filter-out", has_group);
  gtk_widget_action_set_enabled(widget, "grid.charge-function", selected_code(self) != NULL);
  gtk_widget_action_set_enabled(widget, "grid.charge-module", selected_module(self) != 0);
  gtk_widget_action_set_enabled(widget, "grid.expand-hot-path", is_tree);
  gtk_widget_action_set_enabled(widget, "grid.collapse-all", is_tree);
  gtk_widget_action_set_enabled(widget, "grid.copy", row != NULL);
  gtk_widget_action_set_enabled(widget, "grid.copy-all", has_rows);
  gtk_widget_action_set_enabled(widget, "grid.export", has_rows);
  gtk_widget_action_set_enabled(widget, "grid.search", self->kind < CALOR_GRID_CALLERS);
}

/* Of a function such as pthread_mutex_lock or write, it is the callers that matter. */
static gboolean is_waiting_call(CalorGrid *self, const CalorRow *row)
{
  return self->kind == CALOR_GRID_BOTTOM_UP && selected_group(self, CALOR_BY_FUNCTION)
         && selected_code(self) && selected_code(self)->is_system
         && calor_row_metric(row)->family & (CALOR_METRICS_WAITS | CALOR_METRICS_IO)
         && calor_row_has_children(row);
}

void calor_grid_activate_row(gpointer grid, guint index)
{
  CalorGrid *self = grid;
  const CalorListedRow *listed = calor_row_list_get(self->list, index);

  if (has_source(self) && !is_waiting_call(self, listed->row)) {
    view_source(grid, NULL, NULL);
  } else {
    calor_row_state_set_open(self->state, listed->key, !listed->is_open);
    calor_grid_refresh(self, CALOR_MOVE_NONE);
  }
}

static GMenuModel *make_menu(CalorGrid *self, Section first)
{
  GMenu *menu = g_menu_new();
  g_autoptr(GMenuModel) columns = calor_grid_make_column_menu(self);

  for (Section section = first; section < N_SECTIONS; section++) {
    g_autoptr(GMenu) items = g_menu_new();

    for (guint i = 0; i < G_N_ELEMENTS(actions); i++) {
      if (actions[i].section == section)
        g_menu_append(items, _(actions[i].label), actions[i].name);
    }
    g_menu_append_section(menu, NULL, G_MENU_MODEL(items));
  }
  g_menu_append_section(menu, NULL, columns);
  return G_MENU_MODEL(menu);
}

void calor_grid_show_menu(gpointer grid, const GdkRectangle *where, gboolean on_header)
{
  CalorGrid *self = grid;
  GdkRectangle area = *where;
  double x, y;

  g_clear_pointer(&self->popover, gtk_widget_unparent);

  g_autoptr(GMenuModel) menu = make_menu(self, on_header ? N_SECTIONS : SECTION_VIEW);
  gtk_widget_translate_coordinates(GTK_WIDGET(self->table), grid, where->x, where->y, &x, &y);
  area.x = (int)x;
  area.y = (int)y;
  self->popover = gtk_popover_menu_new_from_model_full(menu, GTK_POPOVER_MENU_NESTED);
  gtk_widget_set_parent(self->popover, grid);
  gtk_widget_set_halign(self->popover, GTK_ALIGN_START);
  gtk_popover_set_has_arrow(GTK_POPOVER(self->popover), FALSE);
  gtk_popover_set_pointing_to(GTK_POPOVER(self->popover), &area);
  gtk_popover_popup(GTK_POPOVER(self->popover));
}

void calor_grid_fill_menu_button(GtkMenuButton *button, gpointer grid)
{
  g_autoptr(GMenuModel) menu = make_menu(grid, SECTION_TREE);

  gtk_menu_button_set_menu_model(button, menu);
}
