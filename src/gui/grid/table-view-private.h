/* What the files of CalorTableView share. */
#pragma once

#include "table-view.h"

typedef struct {
  char *id;
  int least_px, natural_px, stretch;
  int x, width;
} CalorTableSlot;

struct _CalorTableView {
  GtkWidget parent_instance;
  const CalorTableSource *source;
  gpointer owner;
  GtkAdjustment *adjustments[2]; /* by GtkOrientation */

  GArray *slots;             /* CalorTableSlot, one for each column */
  GHashTable *chosen_widths; /* column id to pixels */
  GtkWidget *header;
  guint dragged_slot;
  int dragged_from_px;

  guint n_rows, selected;
  GPtrArray *lines; /* the widgets of the rows from first_row on */
  guint first_row;
  guint wanted_row; /* to scroll to when the table has a size */
  int row_height, header_height;
  gboolean is_allocating;
  guint refill_id;
  int filled_width; /* of the first column, when the rows were indented */

  /* A deep tree is indented from the shallowest row in sight, and by smaller steps. */
  guint indent_base;
  double indent_step_px;
  gboolean is_squeezed;
};

static inline CalorTableSlot *calor_table_view_slot(CalorTableView *self, guint column)
{
  return &g_array_index(self->slots, CalorTableSlot, column);
}

static inline double calor_table_view_offset(CalorTableView *self, GtkOrientation orientation)
{
  return gtk_adjustment_get_value(self->adjustments[orientation]);
}

CalorTableRow calor_table_view_describe_row(CalorTableView *self, guint row);
int calor_table_view_indent_px(CalorTableView *self, guint depth);

/* table-view-columns.c */
/* A row or the header: it puts its children at the columns of its parent. */
GtkWidget *calor_table_line_new(void);
void calor_table_view_init_columns(CalorTableView *self);
/* Returns the width of all columns, which is at least `width`. */
int calor_table_view_fit_columns(CalorTableView *self, int width);

/* table-view-input.c */
void calor_table_view_init_input(CalorTableView *self);
