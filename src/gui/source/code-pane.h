/* A CalorCodeText with its headings, its gutter, and a scroll bar that shows where the heat is. */
#pragma once

#include "code-text.h"

#define CALOR_TYPE_CODE_PANE (calor_code_pane_get_type())
G_DECLARE_FINAL_TYPE(CalorCodePane, calor_code_pane, CALOR, CODE_PANE, GtkWidget)

typedef struct {
  const CalorCodeSheet *sheet; /* as for calor_code_text_set_sheet() */
  const char *path;            /* may be NULL */
  const char *title, *accessible_name;
  const char *placeholder; /* for a sheet with no rows */
} CalorPaneContent;

CalorCodePane *calor_code_pane_new(void);
CalorCodeText *calor_code_pane_get_text(CalorCodePane *self);
void calor_code_pane_show(CalorCodePane *self, const CalorPaneContent *content);
/* Lights up the rows of a line, and marks them on the scroll bar. */
void calor_code_pane_mark(CalorCodePane *self, guint32 number);
