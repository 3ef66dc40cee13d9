/* What the files of CalorGrid share. */
#pragma once

#include "grid-request.h"
#include "table-view.h"
#include "worker.h"

typedef struct {
  const CalorColumn *column; /* NULL for the label, which comes first */
  gboolean has_bar;
} CalorShownColumn;

struct _CalorGrid {
  AdwBin parent_instance;
  GtkBox *toolbar, *legend;
  GtkEditable *search_entry;
  GtkMenuButton *menu_button;
  GtkSpinner *spinner;
  CalorTableView *table;
  GtkWidget *empty_box, *clear_button;
  GtkLabel *empty_title, *empty_hint;
  GtkWidget *popover;

  CalorSession *session;
  CalorGridKind kind;
  CalorGridLevels levels;
  CalorWorker *job;
  CalorWorker *copy_job, *export_job; /* two, so that a copy does not cancel an export */
  guint spinner_id;

  CalorRowState *state;
  CalorRowList *list;       /* NULL before the first answer */
  GArray *shown;            /* CalorShownColumn */
  CalorMetric first_metric; /* its columns come first; a click on a title leaves it as it is */
  gboolean is_setting_metric;
  CalorGroup subject; /* the session's selection when it was last looked at */

  /* What the next answer has to do. */
  gboolean needs_query, needs_rows, needs_scroll;
  CalorGridMove move;
};

/* Makes the rows anew in the worker, now or when the grid is next mapped. */
void calor_grid_refresh(CalorGrid *self, CalorGridMove move);
/* The title of the first column. */
char *calor_grid_describe_labels(CalorGrid *self);

/* grid-display.c */
void calor_grid_show_rows(CalorGrid *self);
CalorTableRow calor_grid_describe_row(gpointer owner, guint index);
void calor_grid_describe_cell(gpointer owner, guint index, guint column, CalorCellContent *content);
char *calor_grid_make_tooltip(gpointer owner, guint index, guint column);

/* grid-columns.c */
void calor_grid_update_columns(CalorGrid *self);
void calor_grid_sort_by_column(gpointer grid, guint column);
/* The submenus that choose columns and their order. */
GMenuModel *calor_grid_make_column_menu(CalorGrid *self);
void calor_grid_reset_columns(CalorGrid *self);

/* grid-actions.c */
void calor_grid_install_actions(GtkWidgetClass *class);
void calor_grid_update_actions(CalorGrid *self);
void calor_grid_activate_row(gpointer grid, guint row);
void calor_grid_show_menu(gpointer grid, const GdkRectangle *where, gboolean on_header);
void calor_grid_fill_menu_button(GtkMenuButton *button, gpointer grid);
CalorCondition calor_grid_row_condition(CalorGrid *self, const CalorRow *row);

/* grid-export.c */
void calor_grid_copy(CalorGrid *self, gboolean all_rows);
void calor_grid_export(CalorGrid *self);
