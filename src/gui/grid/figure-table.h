/* A sortable table of figures that were worked out beforehand, or a note on why there are none.
 *
 * Signals:
 *   selected ()   calor_figure_table_get_row() has another answer
 *   activated ()  on that row
 */
#pragma once

#include "palette.h"
#include "tree.h"

#include <adwaita.h>

enum {
  CALOR_MAX_FIGURE_COLUMNS = 8
};

/* For `sorted_by`: rows stay in their order until the user sorts them. */
#define CALOR_UNSORTED_FIGURES G_MAXUINT

/* The texts are marked for translation. */
typedef struct {
  const char *title, *help;
  int width, stretch; /* see CalorTableColumn */
  gboolean is_text;
  gboolean has_bar;
  CalorColor color, part_color;
} CalorFigureColumn;

typedef struct {
  char *text;
  double number; /* what a figure sorts by; NAN when it is missing */
  double part;   /* of the number, drawn at the start of its bar */
  gboolean has_color;
  CalorColor color; /* of its text */
} CalorFigure;

typedef struct {
  CalorFigure cells[CALOR_MAX_FIGURE_COLUMNS];
  CalorGroup group;
  CalorPlace place;
  gboolean is_strong, is_faint;
} CalorFigureRow;

/* An array of CalorFigureRow that frees their texts. Any thread may fill it. */
GArray *calor_figure_rows_new(void);
CalorFigure calor_figure_of(double number, CalorUnit unit);

#define CALOR_TYPE_FIGURE_TABLE (calor_figure_table_get_type())
G_DECLARE_FINAL_TYPE(CalorFigureTable, calor_figure_table, CALOR, FIGURE_TABLE, AdwBin)

/* Once. `columns` outlives the table; all bars share one scale. */
void calor_figure_table_setup(CalorFigureTable *self, const char *name,
                              const CalorFigureColumn *columns, guint n_columns, guint sorted_by);
/* Keeps a reference to the rows. `note` shows when there is none. */
void calor_figure_table_show(CalorFigureTable *self, GArray *rows, const char *note);
/* The selected one, or NULL. */
const CalorFigureRow *calor_figure_table_get_row(CalorFigureTable *self);
