/* One cell of a table: a text or a figure, with an optional bar or expander. It draws itself, as
 * tables show hundreds, and gives its whole text to assistive technology. */
#pragma once

#include "palette.h"

typedef enum {
  CALOR_EXPANDER_NONE,
  CALOR_EXPANDER_LEAF, /* takes the room of one */
  CALOR_EXPANDER_CLOSED,
  CALOR_EXPANDER_OPEN,
} CalorExpander;

enum {
  CALOR_CELL_PADDING_PX = 8,
  CALOR_EXPANDER_WIDTH_PX = 18,
  CALOR_MAX_BAR_PARTS = 5,
};

typedef struct {
  double size; /* a fraction of the bar's room */
  CalorColor color;
} CalorBarPart;

/* All zeros is an empty cell. Every text is plain. */
typedef struct {
  char *text;
  char *short_text; /* shown in its place; or NULL */
  char *note;       /* faint, after the text; or NULL */
  gboolean is_figure, is_faint, is_strong;
  gboolean has_text_color;
  /* The bar's ends are fractions of its room. Its parts lie over it, side by side from its start.
   */
  gboolean has_bar;
  double bar_start, bar_end;
  int figure_digits; /* of the longest figure that a bar must leave room for; or 0 */
  CalorBarPart bar_parts[CALOR_MAX_BAR_PARTS];
  CalorColor color;
  int indent_px;
  CalorExpander expander;
} CalorCellContent;

void calor_cell_content_clear(CalorCellContent *content);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CalorCellContent, calor_cell_content_clear)

typedef struct {
  int digit_px, line_px;
} CalorFontSize;

CalorFontSize calor_measure_font(GtkWidget *widget);

#define CALOR_TYPE_CELL_VIEW (calor_cell_view_get_type())
G_DECLARE_FINAL_TYPE(CalorCellView, calor_cell_view, CALOR, CELL_VIEW, GtkWidget)

/* It asks for no size: its container gives it one. */
GtkWidget *calor_cell_view_new(void);
/* Takes the texts, and leaves the content empty. */
void calor_cell_view_set(CalorCellView *self, CalorCellContent *content);
/* Whether some of the text was left out when it was last drawn. */
gboolean calor_cell_view_is_abridged(CalorCellView *self);
const char *calor_cell_view_get_text(CalorCellView *self);
