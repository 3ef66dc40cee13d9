/* How wide each field of a text table is, and which fields a narrow terminal goes without. */
#pragma once

#include "table.h"

enum {
  CALOR_TEXT_GAP = 2
};

typedef struct {
  guint needed; /* by its widest cell */
  guint width;  /* 0 when the field is left out */
} CalorTextColumn;

/* Sets each column's width from its need; a `width` of 0 is no limit. Returns whether the names of
 * the fields have to be stacked, with a new line after each colon. */
gboolean calor_text_layout(const CalorTable *table, CalorTextColumn *columns, guint width);

/* The lines of a field's name. */
char **calor_text_heading(const CalorField *field, gboolean is_stacked);
