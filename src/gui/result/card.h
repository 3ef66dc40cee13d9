/* Builds a section of the summary: a title over a card, which is filled row by row. */
#pragma once

#include "cell-view.h"
#include "tree.h"

typedef struct {
  GtkWidget *section; /* floating, for the caller to put somewhere */
  GtkGrid *grid;
  int row, column;
} CalorCard;

typedef enum {
  CALOR_LABEL_PLAIN = 0,
  CALOR_LABEL_FIGURE = 1 << 0,
  CALOR_LABEL_FAINT = 1 << 1,
  CALOR_LABEL_STRONG = 1 << 2,
  CALOR_LABEL_WIDE = 1 << 3,  /* it takes the room that is left */
  CALOR_LABEL_PROSE = 1 << 4, /* it wraps, where other text is cut */
} CalorLabelStyle;

CalorCard calor_card_new(const char *title);
void calor_card_add(CalorCard *card, GtkWidget *widget);
/* The text is plain, and need not be valid UTF-8. Returns its label. */
GtkWidget *calor_card_add_text(CalorCard *card, const char *text, CalorLabelStyle style);
/* Takes the content's texts. `tooltip` may be NULL. */
void calor_card_add_cell(CalorCard *card, CalorCellContent *content, const char *tooltip);
/* A row of its own: an icon, and a sentence that wraps. `title` may be NULL. Returns its box. */
GtkBox *calor_card_add_remark(CalorCard *card, gboolean is_warning, const char *title,
                              const char *text);
void calor_card_end_row(CalorCard *card);

/* The text is plain. It is cut where room is short, unless `natural_chars` is 0. */
GtkWidget *calor_link_new(const char *text, int natural_chars);
/* To the group's row in Bottom-up, or with an id of 0 to the first, sorted by the metric. */
void calor_link_to_rows(GtkWidget *button, CalorGroup group, CalorMetric metric);
void calor_link_to_source(GtkWidget *button, CalorPlace place, CalorMetric metric);
