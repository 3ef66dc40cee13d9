/* What a grid shows of its rows, or in their place. */
#include "grid-private.h"

#include "legend.h"
#include "row-cells.h"

#include <glib/gi18n.h>

static void explain_emptiness(CalorGrid *self)
{
  gboolean is_filtered = calor_filter_is_narrowing(calor_session_get_filter(self->session));
  const char *title = _("No Samples"), *hint = _("Profile a run that keeps a CPU busy for longer.");

  if (!self->list) {
    title = _("No Function Selected");
    hint = _("Select a function in the list.");
    is_filtered = FALSE;
  } else if (calor_row_has_children(calor_tree_root(self->list->tree))) {
    title = _("No Matches");
    hint = _("No row has that text in its name. Try a shorter search.");
    is_filtered = FALSE;
  } else if (is_filtered) {
    title = _("Nothing Passes the Filter");
    hint = _("Remove a condition from the bar below, or clear them all.");
  } else if (self->kind == CALOR_GRID_BOTTOM_UP && !calor_grid_levels_families(&self->levels)) {
    title = _("These Groupings Do Not Nest");
    hint = _("No metric can be divided by all of them. Leave one out.");
  } else if (self->kind == CALOR_GRID_BOTTOM_UP
             && calor_grid_levels_families(&self->levels) == CALOR_METRICS_WAITS) {
    title = _("No Waits");
    hint = _("No thread had to wait. Group by function to see the CPU Time.");
  }
  gtk_label_set_text(self->empty_title, title);
  gtk_label_set_text(self->empty_hint, hint);
  gtk_widget_set_visible(self->clear_button, is_filtered);
}

static void update_legend(CalorGrid *self, gboolean has_wait_bars)
{
  if (has_wait_bars && !gtk_widget_get_first_child(GTK_WIDGET(self->legend)))
    calor_legend_add_utilizations(self->legend);
  gtk_widget_set_visible(GTK_WIDGET(self->legend), has_wait_bars);
}

void calor_grid_show_rows(CalorGrid *self)
{
  guint n_rows = self->list ? self->list->rows->len : 0;

  if (self->list)
    calor_grid_update_columns(self);
  else
    calor_table_view_set_columns(self->table, NULL, 0);
  calor_table_view_set_rows(self->table, n_rows,
                            n_rows ? calor_row_list_find(self->list, self->state->selected)
                                   : CALOR_NO_ROW);
  if (!n_rows)
    explain_emptiness(self);
  gtk_widget_set_visible(self->empty_box, !n_rows);
  update_legend(self, n_rows && self->kind <= CALOR_GRID_TOP_DOWN
                          && self->list->bar_metric == CALOR_METRIC_WAIT_TIME);
}

CalorTableRow calor_grid_describe_row(gpointer owner, guint index)
{
  CalorGrid *self = owner;
  const CalorListedRow *listed = calor_row_list_get(self->list, index);
  guint depth = calor_row_depth(listed->row) - (self->kind != CALOR_GRID_TOP_DOWN);

  if (!calor_row_has_children(listed->row))
    return (CalorTableRow){ depth, self->kind == CALOR_GRID_TOTALS ? CALOR_EXPANDER_NONE
                                                                   : CALOR_EXPANDER_LEAF };
  return (CalorTableRow){ depth, listed->is_open ? CALOR_EXPANDER_OPEN : CALOR_EXPANDER_CLOSED };
}

void calor_grid_describe_cell(gpointer owner, guint index, guint column, CalorCellContent *content)
{
  CalorGrid *self = owner;
  const CalorListedRow *listed = calor_row_list_get(self->list, index);
  CalorShownColumn shown = g_array_index(self->shown, CalorShownColumn, column);
  CalorBarScale scale = { 0 };

  if (!shown.column) {
    calor_row_describe_label(listed->row, content);
    content->is_strong = listed->is_match && calor_row_depth(listed->row) > 1;
    return;
  }
  if (shown.has_bar)
    scale = (CalorBarScale){ self->list->largest_value, self->list->largest_difference };
  calor_row_describe_cell(listed->row, shown.column, scale, content);
}

char *calor_grid_make_tooltip(gpointer owner, guint index, guint column)
{
  CalorGrid *self = owner;

  return calor_row_tooltip(calor_row_list_get(self->list, index)->row,
                           g_array_index(self->shown, CalorShownColumn, column).column);
}
