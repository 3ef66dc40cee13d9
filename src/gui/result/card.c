#include "card.h"

#include "wording.h"

enum {
  /* What a text asks for, so that two sections fit side by side. It takes more where there is. */
  NATURAL_CHARS = 28,
  BAR_CELL_PX = 132,
  CELL_HEIGHT_PX = 22,
};

CalorCard calor_card_new(const char *title)
{
  CalorCard card = { gtk_box_new(GTK_ORIENTATION_VERTICAL, 6), GTK_GRID(gtk_grid_new()) };
  GtkWidget *heading = gtk_label_new(title);

  gtk_label_set_xalign(GTK_LABEL(heading), 0);
  gtk_label_set_ellipsize(GTK_LABEL(heading), PANGO_ELLIPSIZE_END);
  gtk_widget_add_css_class(heading, "heading");
  gtk_widget_set_css_classes(GTK_WIDGET(card.grid),
                             (const char *[]){ "summary-card", "view", NULL });
  gtk_widget_set_vexpand(GTK_WIDGET(card.grid), TRUE);
  gtk_widget_set_vexpand(card.section, FALSE);
  gtk_box_append(GTK_BOX(card.section), heading);
  gtk_box_append(GTK_BOX(card.section), GTK_WIDGET(card.grid));
  gtk_accessible_update_property(GTK_ACCESSIBLE(card.grid), GTK_ACCESSIBLE_PROPERTY_LABEL, title,
                                 -1);
  return card;
}

void calor_card_add(CalorCard *card, GtkWidget *widget)
{
  gtk_grid_attach(card->grid, widget, card->column++, card->row, 1, 1);
}

static GtkWidget *make_label(const char *text, CalorLabelStyle style)
{
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GtkWidget *widget = gtk_label_new(valid);
  GtkLabel *label = GTK_LABEL(widget);

  gtk_label_set_xalign(label, style & CALOR_LABEL_FIGURE ? 1 : 0);
  gtk_widget_set_hexpand(widget, (style & CALOR_LABEL_WIDE) != 0);
  if (style & CALOR_LABEL_FIGURE)
    gtk_widget_add_css_class(widget, "numeric");
  else
    gtk_label_set_max_width_chars(label, NATURAL_CHARS);
  if (style & CALOR_LABEL_FAINT)
    gtk_widget_add_css_class(widget, "dim-label");
  if (style & CALOR_LABEL_STRONG)
    gtk_widget_add_css_class(widget, "strong");
  if (style & CALOR_LABEL_PROSE) {
    gtk_label_set_wrap(label, TRUE);
    gtk_label_set_wrap_mode(label, PANGO_WRAP_WORD_CHAR);
    gtk_label_set_yalign(label, 0);
  } else if (!(style & CALOR_LABEL_FIGURE)) {
    gtk_label_set_ellipsize(label, PANGO_ELLIPSIZE_END);
    gtk_label_set_single_line_mode(label, TRUE);
    gtk_widget_set_tooltip_text(widget, valid);
  }
  return widget;
}

GtkWidget *calor_card_add_text(CalorCard *card, const char *text, CalorLabelStyle style)
{
  GtkWidget *label = make_label(text, style);

  calor_card_add(card, label);
  return label;
}

void calor_card_add_cell(CalorCard *card, CalorCellContent *content, const char *tooltip)
{
  GtkWidget *cell = calor_cell_view_new();
  /* A verdict is as wide as its word, in any language. */
  int text_px =
      (int)g_utf8_strlen(content->short_text ?: "", -1) * calor_measure_font(cell).digit_px
      + 2 * CALOR_CELL_PADDING_PX;

  gtk_widget_set_size_request(cell, content->has_bar ? BAR_CELL_PX : text_px, CELL_HEIGHT_PX);
  gtk_widget_set_hexpand(cell, content->has_bar);
  gtk_widget_set_tooltip_text(cell, tooltip);
  calor_cell_view_set(CALOR_CELL_VIEW(cell), content);
  calor_card_add(card, cell);
}

GtkBox *calor_card_add_remark(CalorCard *card, gboolean is_warning, const char *title,
                              const char *text)
{
  GtkWidget *row = g_object_new(GTK_TYPE_BOX, "css-name", "remark", NULL);
  GtkWidget *texts = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *icon =
      g_object_new(GTK_TYPE_IMAGE, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, "valign",
                   GTK_ALIGN_START, "icon-name",
                   is_warning ? "dialog-warning-symbolic" : "dialog-information-symbolic", NULL);
  g_autofree char *sentence = calor_sentence_new(text);
  int n_columns = 1;

  gtk_widget_add_css_class(icon, is_warning ? "warning" : "accent");
  if (title)
    gtk_box_append(GTK_BOX(texts), make_label(title, CALOR_LABEL_PROSE | CALOR_LABEL_STRONG));
  gtk_box_append(GTK_BOX(texts), make_label(sentence, CALOR_LABEL_PROSE | CALOR_LABEL_WIDE));
  gtk_box_append(GTK_BOX(row), icon);
  gtk_box_append(GTK_BOX(row), texts);
  while (gtk_grid_get_child_at(card->grid, n_columns, 0))
    n_columns++;
  gtk_grid_attach(card->grid, row, 0, card->row++, n_columns, 1);
  return GTK_BOX(row);
}

void calor_card_end_row(CalorCard *card)
{
  card->row++;
  card->column = 0;
}

GtkWidget *calor_link_new(const char *text, int natural_chars)
{
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", valid, "xalign",
                                  natural_chars ? 0.0 : 1.0, "single-line-mode", TRUE, NULL);
  GtkWidget *link = g_object_new(GTK_TYPE_BUTTON, "child", label, NULL);

  if (natural_chars) {
    gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_END);
    gtk_label_set_max_width_chars(GTK_LABEL(label), natural_chars);
    gtk_widget_set_hexpand(link, TRUE);
    gtk_widget_set_tooltip_text(link, valid);
  }
  gtk_widget_set_css_classes(link, (const char *[]){ "flat", "function-link", NULL });
  gtk_widget_set_cursor_from_name(link, "pointer");
  gtk_accessible_update_property(GTK_ACCESSIBLE(link), GTK_ACCESSIBLE_PROPERTY_LABEL, valid, -1);
  return link;
}

void calor_link_to_rows(GtkWidget *button, CalorGroup group, CalorMetric metric)
{
  gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "(uuu)", group.grouping, group.id,
                                   metric);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "result.show-bottom-up");
}

void calor_link_to_source(GtkWidget *button, CalorPlace place, CalorMetric metric)
{
  gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "(uuu)", place.function, place.line,
                                   metric);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "result.show-source");
}
