/* A scrollable table or tree of any length, with one selected row. It has widgets only for the
 * rows in sight, and asks its owner what they hold. It goes inside a GtkScrolledWindow. */
#pragma once

#include "cell-view.h"

#define CALOR_NO_ROW G_MAXUINT

typedef enum {
  CALOR_UNSORTED,
  CALOR_SORTED_UP,
  CALOR_SORTED_DOWN,
} CalorSorting;

typedef struct {
  const char *id; /* under which a width that the user chose is kept */
  const char *title;
  const char *help; /* or NULL */
  gboolean is_figure;
  CalorSorting sorting;
  /* Widths are in digits. Room to spare is shared out by `stretch`. */
  int least_width, natural_width, stretch;
} CalorTableColumn;

typedef struct {
  guint depth; /* 0 at the top */
  CalorExpander expander;
} CalorTableRow;

typedef struct {
  void (*describe_cell)(gpointer owner, guint row, guint column, CalorCellContent *content);
  void (*activate)(gpointer owner, guint row);
  /* The rest may be NULL. A table that cannot sort has no header. */
  CalorTableRow (*describe_row)(gpointer owner, guint row);
  char *(*tooltip)(gpointer owner, guint row, guint column);
  void (*select)(gpointer owner, guint row); /* when the user does */
  void (*expand)(gpointer owner, guint row, gboolean expanded);
  void (*sort)(gpointer owner, guint column);
  void (*show_menu)(gpointer owner, const GdkRectangle *where, gboolean on_header);
} CalorTableSource;

#define CALOR_TYPE_TABLE_VIEW (calor_table_view_get_type())
G_DECLARE_FINAL_TYPE(CalorTableView, calor_table_view, CALOR, TABLE_VIEW, GtkWidget)

/* `source` outlives the table. */
void calor_table_view_set_source(CalorTableView *self, const CalorTableSource *source,
                                 gpointer owner);
/* Copies the columns. A call of calor_table_view_set_rows() has to follow. */
void calor_table_view_set_columns(CalorTableView *self, const CalorTableColumn *columns,
                                  guint n_columns);
void calor_table_view_reset_widths(CalorTableView *self);

/* Reads the rows anew, and keeps the scroll position. */
void calor_table_view_set_rows(CalorTableView *self, guint n_rows, guint selected);
guint calor_table_view_get_selected(CalorTableView *self);
/* Scrolls no further than it takes to show the row. */
void calor_table_view_scroll_to(CalorTableView *self, guint row);
/* Selects as the user does: the row comes into sight, and the owner is told. */
void calor_table_view_choose(CalorTableView *self, guint row);
