/* Which columns a grid shows, how wide, and which one it is sorted by. */
#include "grid-private.h"

#include "menu-text.h"
#include "row-cells.h"
#include "settings.h"

#include <glib/gi18n.h>

static const char HIDDEN_KEY[] = "hidden-columns", SHOWN_KEY[] = "shown-columns";

static gboolean is_listed(const char *key, const char *name)
{
  g_auto(GStrv) names = g_settings_get_strv(calor_settings_get(), key);

  return g_strv_contains((const char *const *)names, name);
}

static void set_listed(const char *key, const char *name, gboolean listed)
{
  g_auto(GStrv) names = g_settings_get_strv(calor_settings_get(), key);
  g_autoptr(GPtrArray) kept = g_ptr_array_new();

  for (guint i = 0; names[i]; i++) {
    if (!g_str_equal(names[i], name))
      g_ptr_array_add(kept, names[i]);
  }
  if (listed)
    g_ptr_array_add(kept, (char *)name);
  g_ptr_array_add(kept, NULL);
  g_settings_set_strv(calor_settings_get(), key, (const char *const *)kept->pdata);
}

/* Three grids share the Caller/Callee view, so they start with the main figures alone. */
static gboolean is_shown_at_first(CalorGrid *self, const CalorColumn *column)
{
  const CalorColumn *sorted = self->list->sort_column;

  if (column->kind == CALOR_COLUMN_ATTRIBUTE)
    return column->is_primary && self->kind < CALOR_GRID_TOTALS;
  /* A difference says little without its two sides. */
  return column->is_primary || column == sorted
         || (sorted && sorted->kind == CALOR_COLUMN_DIFFERENCE && column->metric == sorted->metric
             && column->scope == sorted->scope
             && (column->kind == CALOR_COLUMN_VALUE || column->kind == CALOR_COLUMN_VERDICT));
}

static gboolean is_shown(CalorGrid *self, const CalorColumn *column)
{
  if (column->is_key || is_listed(HIDDEN_KEY, column->name))
    return FALSE;
  return is_shown_at_first(self, column) || is_listed(SHOWN_KEY, column->name);
}

/* One metric has bars, but one amount has no more than one. */
static gboolean gets_bar(CalorGrid *self, const CalorColumn *column)
{
  gboolean is_difference = column->kind == CALOR_COLUMN_DIFFERENCE;

  if ((!is_difference && column->kind != CALOR_COLUMN_VALUE && column->kind != CALOR_COLUMN_SHARE)
      || column->metric != self->list->bar_metric)
    return FALSE;
  for (guint i = 0; !is_difference && i < self->shown->len; i++) {
    CalorShownColumn other = g_array_index(self->shown, CalorShownColumn, i);

    if (other.has_bar && other.column->result == column->result
        && other.column->scope == column->scope)
      return FALSE;
  }
  return TRUE;
}

static CalorSorting sorting_of(CalorGrid *self, const CalorColumn *column)
{
  if (column != self->list->sort_column)
    return CALOR_UNSORTED;
  return self->state->is_descending ? CALOR_SORTED_DOWN : CALOR_SORTED_UP;
}

/* The longest word in the window's language, behind its sign. */
static int verdict_width(void)
{
  glong most = 0;

  for (CalorVerdict verdict = CALOR_VERDICT_SAME; verdict <= CALOR_VERDICT_GONE; verdict++)
    most = MAX(most, g_utf8_strlen(_(calor_verdict_name(verdict)), -1));
  return (int)most + 2;
}

static CalorTableColumn lay_out(CalorGrid *self, CalorShownColumn shown)
{
  const CalorColumn *column = shown.column;
  CalorTableColumn layout = {
    .id = column->name,
    .title = column->title,
    .help = column->help,
    .is_figure = column->unit != CALOR_UNIT_TEXT,
    .sorting = sorting_of(self, column),
    .least_width = 8,
    .natural_width = 8,
  };

  if (column->kind == CALOR_COLUMN_VERDICT)
    layout.least_width = layout.natural_width = verdict_width();
  /* The sums of a job can be days long, and no row has more than all. */
  if (column->kind == CALOR_COLUMN_VALUE || column->kind == CALOR_COLUMN_DIFFERENCE) {
    double most = calor_row_value(calor_tree_root(self->list->tree), column->result, column->metric,
                                  CALOR_SCOPE_TOTAL);

    layout.least_width = MAX(layout.least_width, calor_figure_digits(most, column->metric));
    layout.natural_width = layout.least_width;
    /* A bar keeps a little room beside a long figure. */
    layout.least_width += shown.has_bar && layout.least_width > 8 ? 3 : 0;
  }
  if (shown.has_bar) {
    layout.natural_width += 11;
    layout.stretch = 1;
  } else if (column->kind == CALOR_COLUMN_ATTRIBUTE && !layout.is_figure) {
    layout.natural_width = 14;
    layout.stretch = 1;
  }
  return layout;
}

/* A narrow window has to show what the grid is about, and can do without attributes. */
typedef enum {
  PLACE_FIRST_METRIC,
  PLACE_KIN,
  PLACE_REGIONS,
  PLACE_MPI,
  PLACE_FIGURES,
  PLACE_ATTRIBUTES,
  N_PLACES,
} Place;

/* The families that are read together with a metric of I/O, memory, tasks or frames. */
static CalorMetricFamily kin_of(CalorMetric metric)
{
  const CalorMetricFamily heap = CALOR_METRICS_MEMORY | CALOR_METRICS_PEAK;
  CalorMetricFamily family = calor_metric_info(metric)->family;

  return family & heap ? heap
                       : family & (CALOR_METRICS_IO | CALOR_METRICS_TASKS | CALOR_METRICS_FRAMES);
}

static Place place_of(CalorGrid *self, const CalorColumn *column)
{
  if (column->kind == CALOR_COLUMN_ATTRIBUTE)
    return PLACE_ATTRIBUTES;
  if (column->metric == self->first_metric)
    return PLACE_FIRST_METRIC;
  if (calor_metric_info(column->metric)->family & kin_of(self->first_metric))
    return PLACE_KIN;
  if (calor_metric_info(column->metric)->family & CALOR_METRICS_ALL_MPI)
    return PLACE_MPI;
  return calor_metric_info(column->metric)->family == CALOR_METRICS_REGIONS ? PLACE_REGIONS
                                                                            : PLACE_FIGURES;
}

/* The labels of these differ at their end, which says where they are. */
static gboolean has_long_labels(CalorGrid *self)
{
  for (guint i = 0; self->kind == CALOR_GRID_BOTTOM_UP && i < self->levels.n_groupings; i++) {
    if (calor_grouping_info(self->levels.groupings[i])->needs
        || self->levels.groupings[i] == CALOR_BY_LOOP)
      return TRUE;
  }
  return FALSE;
}

void calor_grid_update_columns(CalorGrid *self)
{
  GPtrArray *columns = calor_tree_columns(self->list->tree);
  g_autoptr(GArray) layouts = g_array_new(FALSE, FALSE, sizeof(CalorTableColumn));
  g_autofree char *title = calor_grid_describe_labels(self);
  CalorTableColumn layout = {
    "", title, NULL, FALSE, sorting_of(self, NULL), has_long_labels(self) ? 34 : 20, 44, 4
  };
  CalorShownColumn shown = { 0 };

  g_array_set_size(self->shown, 0);
  g_array_append_val(self->shown, shown);
  g_array_append_val(layouts, layout);
  for (guint i = 0; i < N_PLACES * columns->len; i++) {
    const CalorColumn *column = columns->pdata[i % columns->len];

    if (place_of(self, column) != i / columns->len || !is_shown(self, column))
      continue;
    shown = (CalorShownColumn){ column, gets_bar(self, column) };
    layout = lay_out(self, shown);
    g_array_append_val(self->shown, shown);
    g_array_append_val(layouts, layout);
  }
  calor_table_view_set_columns(self->table, &g_array_index(layouts, CalorTableColumn, 0),
                               layouts->len);
}

void calor_grid_sort_by_column(gpointer grid, guint index)
{
  CalorGrid *self = grid;

  if (!self->list || index >= self->shown->len)
    return;

  const CalorColumn *column = g_array_index(self->shown, CalorShownColumn, index).column;
  gboolean is_amount = column && column->kind != CALOR_COLUMN_ATTRIBUTE;

  calor_row_state_set_sort(self->state, column ? column->name : "",
                           column == self->list->sort_column ? !self->state->is_descending
                                                             : is_amount);
  self->needs_scroll = TRUE;
  self->is_setting_metric = TRUE;
  if (is_amount && column->metric != calor_tree_metric(self->list->tree))
    calor_session_set_metric(self->session, column->metric);
  self->is_setting_metric = FALSE;
  calor_grid_refresh(self, CALOR_MOVE_NONE);
}

void calor_grid_reset_columns(CalorGrid *self)
{
  g_settings_reset(calor_settings_get(), HIDDEN_KEY);
  g_settings_reset(calor_settings_get(), SHOWN_KEY);
  calor_table_view_reset_widths(self->table);
}

static void on_column_toggled(GSimpleAction *action, GVariant *shown, const char *name)
{
  g_simple_action_set_state(action, shown);
  set_listed(SHOWN_KEY, name, g_variant_get_boolean(shown));
  set_listed(HIDDEN_KEY, name, !g_variant_get_boolean(shown));
}

static void on_sort_chosen(GSimpleAction *action, GVariant *index, CalorGrid *self)
{
  calor_grid_sort_by_column(self, g_variant_get_uint32(index));
}

static void free_name(gpointer name, GClosure *closure)
{
  g_free(name);
}

static GMenuModel *make_chooser(CalorGrid *self, GActionMap *actions)
{
  GPtrArray *columns = calor_tree_columns(self->list->tree);
  GMenu *menu = g_menu_new();
  g_autoptr(GMenu) last = g_menu_new();

  for (guint i = 0; i < columns->len; i++) {
    const CalorColumn *column = columns->pdata[i];
    g_autofree char *name = g_strdup_printf("columns.show-%u", i);

    if (column->is_key)
      continue;

    g_autoptr(GSimpleAction) action = g_simple_action_new_stateful(
        strchr(name, '.') + 1, NULL, g_variant_new_boolean(is_shown(self, column)));
    g_autofree char *label = calor_menu_text(column->title);
    g_autoptr(GMenuItem) item = g_menu_item_new(label, name);
    g_signal_connect_data(action, "change-state", G_CALLBACK(on_column_toggled),
                          g_strdup(column->name), free_name, G_CONNECT_DEFAULT);
    g_action_map_add_action(actions, G_ACTION(action));
    g_menu_append_item(menu, item);
  }
  g_menu_append(last, _("_Reset Columns"), "grid.reset-columns");
  g_menu_append_section(menu, NULL, G_MENU_MODEL(last));
  return G_MENU_MODEL(menu);
}

static GMenuModel *make_sorter(CalorGrid *self, GActionMap *actions)
{
  GMenu *menu = g_menu_new();
  g_autoptr(GSimpleAction) action =
      g_simple_action_new_stateful("sort", G_VARIANT_TYPE_UINT32, g_variant_new_uint32(G_MAXUINT));

  for (guint i = 0; i < self->shown->len; i++) {
    const CalorColumn *column = g_array_index(self->shown, CalorShownColumn, i).column;
    g_autofree char *label = calor_menu_text(column ? column->title : _("Name"));
    g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);

    g_menu_item_set_action_and_target(item, "columns.sort", "u", i);
    g_menu_append_item(menu, item);
    if (column == self->list->sort_column)
      g_simple_action_set_state(action, g_variant_new_uint32(i));
  }
  g_signal_connect(action, "activate", G_CALLBACK(on_sort_chosen), self);
  g_action_map_add_action(actions, G_ACTION(action));
  return G_MENU_MODEL(menu);
}

GMenuModel *calor_grid_make_column_menu(CalorGrid *self)
{
  GMenu *menu = g_menu_new();

  if (self->list) {
    g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
    g_autoptr(GMenuModel) chooser = make_chooser(self, G_ACTION_MAP(actions));
    g_autoptr(GMenuModel) sorter = make_sorter(self, G_ACTION_MAP(actions));

    gtk_widget_insert_action_group(GTK_WIDGET(self), "columns", G_ACTION_GROUP(actions));
    g_menu_append_submenu(menu, _("Co_lumns"), chooser);
    g_menu_append_submenu(menu, _("Sort _By"), sorter);
  }
  return G_MENU_MODEL(menu);
}
