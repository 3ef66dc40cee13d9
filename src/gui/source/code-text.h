/* A read-only GtkSourceView of a sheet. Its buffer holds a few thousand rows around those in view,
 * so that a sheet of any size costs the same, and it scrolls by an adjustment that counts rows.
 *
 * Signals:
 *   row-moved ()      by the user
 *   row-activated ()  by Enter or a double click
 */
#pragma once

#include "code-sheet.h"

#include <gtksourceview/gtksource.h>

#define CALOR_TYPE_CODE_TEXT (calor_code_text_get_type())
G_DECLARE_FINAL_TYPE(CalorCodeText, calor_code_text, CALOR, CODE_TEXT, GtkSourceView)

/* The sheet is borrowed until the next call, and the last one is still alive during this. The
 * place is kept when the text is the same. `path` chooses the syntax; it may be NULL. */
void calor_code_text_set_sheet(CalorCodeText *self, const CalorCodeSheet *sheet, const char *path);
const CalorCodeSheet *calor_code_text_get_sheet(CalorCodeText *self);
GtkAdjustment *calor_code_text_get_rows(CalorCodeText *self);

/* May be CALOR_NO_ROW. */
guint calor_code_text_get_current(CalorCodeText *self);
/* Centres the row unless it is well in view. */
void calor_code_text_set_current(CalorCodeText *self, guint row);
/* As if the user had gone there. */
void calor_code_text_go_to(CalorCodeText *self, guint row);
/* Lights up every row of a line; 0 for none. */
void calor_code_text_set_marked(CalorCodeText *self, guint32 number);
guint32 calor_code_text_get_marked(CalorCodeText *self);
void calor_code_text_highlight(CalorCodeText *self, const char *search_text);

/* The row that a line of the buffer shows. */
guint calor_code_text_row_of_line(CalorCodeText *self, guint line);
/* Returns whether the row has a background of its own. */
gboolean calor_code_text_row_color(CalorCodeText *self, guint row, GdkRGBA *color);
