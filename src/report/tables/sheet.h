/* A table that stores its rows, for those that come from no single query. Add every field before
 * the first row. */
#pragma once

#include "table.h"

CalorTable *calor_sheet_new(CalorTableShape shape);

/* A plain field that a narrow terminal keeps. */
void calor_sheet_add_field(CalorTable *sheet, const char *name, CalorUnit unit);
/* One cell for each field, or NULL for a blank row. Texts are copied. */
void calor_sheet_add(CalorTable *sheet, guint depth, const CalorCell *cells);
void calor_sheet_add_row(CalorTable *sheet, CalorCellFunc cell, gconstpointer row);
guint calor_sheet_n_rows(const CalorTable *sheet);

/* Stable; missing cells go last, and blank rows go away. */
void calor_sheet_sort(CalorTable *sheet, const CalorField *field, gboolean descending);
/* Keeps the first rows. Blank rows do not count. */
void calor_sheet_limit(CalorTable *sheet, guint n_rows);
