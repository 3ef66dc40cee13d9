/* One option or knob of Configure Analysis: its title, the control for its kind, and a note under
 * it. Its value is always a text, which is empty for the default. It emits "changed" on an edit. */
#pragma once

#include "run-config.h"

#include <gtk/gtk.h>

typedef enum {
  CALOR_NOTE_PLAIN,
  CALOR_NOTE_CAUTION,
  CALOR_NOTE_PROBLEM,
  CALOR_NOTE_SUCCESS,
} CalorNoteLevel;

#define CALOR_TYPE_OPTION_ROW (calor_option_row_get_type())
G_DECLARE_FINAL_TYPE(CalorOptionRow, calor_option_row, CALOR, OPTION_ROW, GtkListBoxRow)

/* The titles of text fields are added to `titles`, to line the fields up. */
CalorOptionRow *calor_option_row_new(const CalorRunOption *option, const char *key,
                                     const char *text, GtkSizeGroup *titles);
const char *calor_option_row_get_key(CalorOptionRow *self);
const char *calor_option_row_get_text(CalorOptionRow *self);
/* For a text field, or the lines that stand for a script. */
void calor_option_row_set_text(CalorOptionRow *self, const char *text);
/* Paths on another host cannot be browsed. */
void calor_option_row_set_local(CalorOptionRow *self, gboolean is_local);

/* NULL removes the note. */
void calor_option_row_set_note(CalorOptionRow *self, CalorNoteLevel level, const char *text);
void calor_option_row_set_placeholder(CalorOptionRow *self, const char *text);
