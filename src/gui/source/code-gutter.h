/* The columns beside the rows of a CalorCodeText: self and total time with heat, address and line.
 */
#pragma once

#include "code-text.h"

#define CALOR_TYPE_CODE_GUTTER (calor_code_gutter_get_type())
G_DECLARE_FINAL_TYPE(CalorCodeGutter, calor_code_gutter, CALOR, CODE_GUTTER,
                     GtkSourceGutterRenderer)

/* The text owns the gutter. */
CalorCodeGutter *calor_code_gutter_add(CalorCodeText *text);
/* Fits the columns to the text's sheet, and fills `headings` with a label over each. */
void calor_code_gutter_update(CalorCodeGutter *self, GtkBox *headings);
