/* The sections of the summary that list functions, as links to Bottom-up. */
#include "summary-sections.h"

#include "row-cells.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  MAX_ROWS = 8,
  NAME_CHARS = 18,
};

static void add_link(CalorCard *card, const CalorProfile *profile, guint32 function)
{
  const char *name = calor_profile_function(profile, function)->name;
  g_autofree char *short_name = calor_name_shorten(name);
  g_autofree char *tooltip = calor_function_tooltip(profile, function);
  GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", short_name, "xalign", 0.0, "ellipsize",
                                  PANGO_ELLIPSIZE_END, "max-width-chars", NAME_CHARS, NULL);
  GtkWidget *link =
      g_object_new(GTK_TYPE_BUTTON, "child", label, "hexpand", TRUE, "tooltip-text", tooltip, NULL);

  gtk_widget_set_css_classes(link, (const char *[]){ "flat", "function-link", NULL });
  gtk_widget_set_cursor_from_name(link, "pointer");
  gtk_accessible_update_property(GTK_ACCESSIBLE(link), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  gtk_actionable_set_action_target(GTK_ACTIONABLE(link), "u", function);
  gtk_actionable_set_action_name(GTK_ACTIONABLE(link), "result.show-bottom-up");
  calor_card_add(card, link);
}

static gboolean is_wanted(const CalorSummary *summary, const CalorColumn *column)
{
  if (column->kind == CALOR_COLUMN_ATTRIBUTE)
    return column->attribute == CALOR_ATTRIBUTE_MODULE && summary->n_results == 1;
  if (column->metric != CALOR_METRIC_CPU_TIME)
    return FALSE;
  return column->kind == CALOR_COLUMN_VALUE || column->kind == CALOR_COLUMN_DIFFERENCE
         || column->kind == CALOR_COLUMN_VERDICT
         || (column->kind == CALOR_COLUMN_SHARE && summary->n_results == 1);
}

static void add_cell(CalorCard *card, const CalorRow *row, const CalorColumn *column,
                     CalorBarScale scale)
{
  g_auto(CalorCellContent) content = { 0 };
  g_autofree char *tooltip = calor_row_tooltip(row, column);

  calor_row_describe_cell(
      row, column, column->kind == CALOR_COLUMN_SHARE ? (CalorBarScale){ 0 } : scale, &content);
  if (content.has_bar || column->kind == CALOR_COLUMN_VERDICT) {
    calor_card_add_cell(card, &content, tooltip);
    return;
  }

  GtkWidget *label =
      calor_card_add_text(card, content.text,
                          (content.is_figure ? CALOR_LABEL_FIGURE : CALOR_LABEL_FAINT)
                              | (content.is_faint ? CALOR_LABEL_FAINT : 0));
  if (tooltip)
    gtk_widget_set_tooltip_text(label, tooltip);
  if (!content.is_figure)
    gtk_label_set_max_width_chars(GTK_LABEL(label), NAME_CHARS * 2 / 3);
}

static CalorCard make_function_card(const CalorSummary *summary, const char *title, GPtrArray *rows)
{
  GPtrArray *all = calor_tree_columns(summary->functions);
  g_autoptr(GPtrArray) columns = g_ptr_array_new();
  CalorCard card = calor_card_new(title);
  CalorBarScale scale = { 0 };

  if (!rows->len) {
    calor_card_add_remark(&card, FALSE, NULL, _("No function has any time."));
    return card;
  }
  if (summary->n_results == 1)
    scale.value = calor_row_value(rows->pdata[0], 0, CALOR_METRIC_CPU_TIME, CALOR_SCOPE_SELF);
  calor_card_add_text(&card, _("Function"), CALOR_LABEL_FAINT);
  for (guint i = 0; i < all->len; i++) {
    const CalorColumn *column = all->pdata[i];

    if (!is_wanted(summary, column))
      continue;
    g_ptr_array_add(columns, (gpointer)column);
    calor_card_add_text(&card, column->title,
                        CALOR_LABEL_FAINT
                            | (column->unit == CALOR_UNIT_TEXT ? 0 : CALOR_LABEL_FIGURE));
  }
  calor_card_end_row(&card);
  for (guint i = 0; i < MIN(rows->len, MAX_ROWS); i++) {
    add_link(&card, calor_tree_profile(summary->functions), calor_row_group(rows->pdata[i]).id);
    for (guint j = 0; j < columns->len; j++)
      add_cell(&card, rows->pdata[i], columns->pdata[j], scale);
    calor_card_end_row(&card);
  }
  return card;
}

GtkWidget *calor_hotspot_section_new(const CalorSummary *summary)
{
  if (summary->n_results != 2)
    return make_function_card(summary, _("Top Hotspots"), summary->hotspots).section;

  /* After the changes come the hotspots that stayed as they were. */
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  g_ptr_array_extend(rows, summary->changes, NULL, NULL);
  for (guint i = 0; i < summary->hotspots->len; i++) {
    if (!g_ptr_array_find(rows, summary->hotspots->pdata[i], NULL))
      g_ptr_array_add(rows, summary->hotspots->pdata[i]);
  }

  CalorCard card = make_function_card(summary, _("What Changed Most"), rows);
  if (rows->len && !summary->changes->len)
    calor_card_add_remark(&card, FALSE, NULL, _("No function changed by more than the noise."));
  return card.section;
}

GtkWidget *calor_scaling_loss_section_new(const CalorSummary *summary)
{
  if (!summary->scaling)
    return NULL;

  GArray *losses = summary->scaling->losses;
  CalorCard card = calor_card_new(_("Functions That Do Not Scale"));

  if (!losses->len) {
    calor_card_add_remark(&card, FALSE, NULL, _("Every function scales well."));
    return card.section;
  }
  calor_card_add_text(&card, _("Function"), CALOR_LABEL_FAINT);
  calor_card_add_text(&card, _("Speed-up"), CALOR_LABEL_FAINT | CALOR_LABEL_FIGURE);
  gtk_widget_set_tooltip_text(
      calor_card_add_text(&card, _("Time Lost"), CALOR_LABEL_FAINT | CALOR_LABEL_FIGURE),
      _("Its share of the elapsed time with the most threads, less what perfect scaling would "
        "leave"));
  calor_card_end_row(&card);
  for (guint i = 0; i < MIN(losses->len, MAX_ROWS); i++) {
    CalorScalingLoss loss = g_array_index(losses, CalorScalingLoss, i);
    g_autofree char *speedup = calor_value_format(loss.speedup, CALOR_UNIT_FACTOR);
    CalorCellContent lost = {
      .text = calor_value_format(loss.lost_s, CALOR_UNIT_SECONDS),
      .is_figure = TRUE,
      .has_bar = TRUE,
      .bar_end = loss.lost_s / g_array_index(losses, CalorScalingLoss, 0).lost_s,
      .color = CALOR_COLOR_SLOWER,
    };

    add_link(&card, calor_tree_profile(summary->functions), loss.function);
    calor_card_add_text(&card, speedup, CALOR_LABEL_FIGURE);
    calor_card_add_cell(&card, &lost, NULL);
    calor_card_end_row(&card);
  }
  return card.section;
}
