/* The sections of the summary that list metrics, advice and facts. */
#include "summary-sections.h"

#include "row-cells.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  INDENT_PX = 16
};

static void add_result_names(CalorCard *card, const CalorSummary *summary, CalorLabelStyle style)
{
  calor_card_add_text(card, "", CALOR_LABEL_PLAIN);
  for (guint i = 0; i < summary->n_results; i++)
    calor_card_add_text(card, calor_summary_result_name(summary, i), style | CALOR_LABEL_FAINT);
}

static void add_change(CalorCard *card, const CalorSummaryItem *item)
{
  g_autofree char *difference = calor_cell_format(
      (CalorCell){ NULL, item->change.difference, item->is_estimate }, item->unit);
  g_autofree char *tooltip = calor_change_tooltip(&item->change, item->unit);
  CalorLabelStyle style = item->change.verdict == CALOR_VERDICT_SAME ? CALOR_LABEL_FAINT : 0;
  CalorCellContent verdict = { 0 };

  gtk_widget_set_tooltip_text(calor_card_add_text(card, difference, style | CALOR_LABEL_FIGURE),
                              tooltip);
  calor_verdict_describe(item->change.verdict, item->unit, &verdict);
  calor_card_add_cell(card, &verdict, tooltip);
}

/* Whether a table other than the hotspots explains it. */
static gboolean has_table(const CalorSummaryItem *item)
{
  return item->metric != CALOR_METRIC_CPU_TIME || item->grouping != CALOR_BY_FUNCTION;
}

static GtkWidget *add_value(CalorCard *card, const CalorSummaryItem *item, const char *text,
                            gboolean is_link, CalorLabelStyle style)
{
  if (!is_link)
    return calor_card_add_text(card, text, style | CALOR_LABEL_FIGURE);

  GtkWidget *link = calor_link_new(text, 0);
  gtk_widget_set_halign(link, GTK_ALIGN_END);
  gtk_widget_add_css_class(link, "numeric");
  calor_link_to_rows(link, (CalorGroup){ item->grouping }, item->metric);
  calor_card_add(card, link);
  return link;
}

static void add_item(CalorCard *card, const CalorSummary *summary, const CalorSummaryItem *item,
                     guint top_level)
{
  CalorLabelStyle style = item->level == 0 ? CALOR_LABEL_STRONG : CALOR_LABEL_PLAIN;
  GtkWidget *label = calor_card_add_text(card, _(item->label), style | CALOR_LABEL_WIDE);

  gtk_widget_set_margin_start(label, (MAX(item->level, top_level) - top_level) * INDENT_PX);
  if (item->help)
    gtk_widget_set_tooltip_text(label, _(item->help));
  for (guint i = 0; i < summary->n_results; i++) {
    /* Side by side there is no room for more than the figure. */
    g_autofree char *figure = calor_cell_format(
        (CalorCell){ NULL, item->values[i], item->texts[i][0] == '~' }, item->unit);
    gboolean is_flagged = item->advice && i == summary->n_results - 1;
    g_autofree char *text =
        g_strconcat(is_flagged ? "⚑ " : "", summary->n_results > 1 ? figure : item->texts[i], NULL);
    gboolean is_link = (is_flagged || item->section) && has_table(item) && !isnan(item->values[i]);
    GtkWidget *value = add_value(card, item, text, is_link, style);

    gtk_widget_set_tooltip_text(value, is_flagged ? item->advice : item->texts[i]);
    if (is_flagged)
      gtk_widget_add_css_class(value, "warning");
  }
  if (item->has_change)
    add_change(card, item);
  calor_card_end_row(card);
}

static void add_items(CalorCard *card, const CalorSummary *summary, gboolean is_quality,
                      const char *topic)
{
  if (summary->n_results > 1) {
    add_result_names(card, summary, CALOR_LABEL_FIGURE);
    if (summary->n_results == 2 && !is_quality) {
      gtk_widget_set_tooltip_text(
          calor_card_add_text(card, _("Difference"), CALOR_LABEL_FIGURE | CALOR_LABEL_FAINT),
          _("The first minus the second"));
      calor_card_add_text(card, _("Verdict"), CALOR_LABEL_FAINT);
    }
    calor_card_end_row(card);
  }
  for (guint i = 0; i < summary->items->len; i++) {
    const CalorSummaryItem *item = &g_array_index(summary->items, CalorSummaryItem, i);

    if (!item->is_quality == !is_quality && g_strcmp0(item->section, topic) == 0)
      add_item(card, summary, item, is_quality || topic ? 1 : 0);
  }
}

GtkWidget *calor_metric_section_new(const CalorSummary *summary)
{
  CalorCard card = calor_card_new(_("Metrics"));

  add_items(&card, summary, FALSE, NULL);
  return card.section;
}

GtkWidget *calor_topic_metric_card_new(const CalorSummary *summary, const char *topic)
{
  for (guint i = 0; i < summary->items->len; i++) {
    if (g_strcmp0(g_array_index(summary->items, CalorSummaryItem, i).section, topic) != 0)
      continue;

    g_autofree char *title = g_strdup_printf(_("Metrics of %s"), _(topic));
    CalorCard card = calor_card_new(title);

    add_items(&card, summary, FALSE, topic);
    return card.section;
  }
  return NULL;
}

GtkWidget *calor_quality_section_new(const CalorSummary *summary)
{
  /* A result may have a warning for each of thousands of modules; the log has them all. */
  const guint max_warnings = 8;
  /* Those after the profile's only say why a value is missing. */
  guint n_faults =
      g_strv_length((char **)calor_profile_warnings(calor_tree_profile(summary->functions)));

  if (calor_profile_is_check(calor_tree_profile(summary->functions)) && !summary->warnings->len)
    return NULL;

  CalorCard card = calor_card_new(_("Data Quality"));
  add_items(&card, summary, TRUE, NULL);
  for (guint i = 0; i < MIN(summary->warnings->len, max_warnings); i++)
    calor_card_add_remark(&card, i < n_faults, NULL, summary->warnings->pdata[i]);
  if (summary->warnings->len > max_warnings)
    calor_card_add_remark(&card, FALSE, NULL, _("The Log has more warnings."));
  return card.section;
}

static void add_advice(CalorCard *card, const CalorSummaryItem *item, guint result)
{
  g_autofree char *title = g_strdup_printf(_("%s: %s"), _(item->label), item->texts[result]);
  GtkBox *remark = calor_card_add_remark(card, TRUE, title, item->advice);

  if (!has_table(item))
    return;

  g_autofree char *label = g_strdup_printf(_("Show %s"), _(calor_metric_info(item->metric)->title));
  GtkWidget *button =
      g_object_new(GTK_TYPE_BUTTON, "label", label, "valign", GTK_ALIGN_CENTER, NULL);
  calor_link_to_rows(button, (CalorGroup){ item->grouping }, item->metric);
  gtk_box_append(remark, button);
}

GtkWidget *calor_advice_section_new(const CalorSummary *summary)
{
  CalorCard card = calor_card_new(_("What to Look At"));

  /* That of topics comes first, since they are what the user came for. */
  for (guint i = 0, count = summary->items->len; i < 2 * count; i++) {
    const CalorSummaryItem *item = &g_array_index(summary->items, CalorSummaryItem, i % count);

    if (item->advice && (item->section != NULL) == (i < count))
      add_advice(&card, item, summary->n_results - 1);
  }
  for (guint i = 0; i < summary->notes->len; i++)
    calor_card_add_remark(&card, FALSE, NULL, summary->notes->pdata[i]);
  if (!card.row)
    g_object_unref(g_object_ref_sink(g_steal_pointer(&card.section)));
  return card.section;
}

static gboolean differs(const CalorSummaryFact *fact, guint n_results)
{
  for (guint i = 1; i < n_results; i++) {
    if (!g_str_equal(fact->texts[i], fact->texts[0]))
      return TRUE;
  }
  return FALSE;
}

/* What all results have in common is said once. */
static char *describe_fact(const CalorSummary *summary, const CalorSummaryFact *fact)
{
  if (!differs(fact, summary->n_results))
    return g_strdup(fact->texts[0]);

  GString *text = g_string_new(NULL);
  for (guint i = 0; i < summary->n_results; i++) {
    const char *name = calor_summary_result_name(summary, i);

    g_string_append_printf(text, "%s%s", i ? "\n" : "", name);
    if (!g_str_equal(name, fact->texts[i]))
      g_string_append_printf(text, ": %s", *fact->texts[i] ? fact->texts[i] : _("unknown"));
  }
  return g_string_free(text, FALSE);
}

static GtkWidget *make_fact_section(const CalorSummary *summary, const char *title,
                                    gboolean is_host)
{
  CalorCard card = calor_card_new(title);

  for (guint i = 0; i < summary->facts->len; i++) {
    const CalorSummaryFact *fact = &g_array_index(summary->facts, CalorSummaryFact, i);
    g_autofree char *text = describe_fact(summary, fact);

    if (!fact->is_host != !is_host || !*text)
      continue;
    gtk_label_set_yalign(GTK_LABEL(calor_card_add_text(&card, _(fact->label), CALOR_LABEL_FAINT)),
                         0);

    GtkWidget *value = calor_card_add_text(&card, text, CALOR_LABEL_PROSE | CALOR_LABEL_WIDE);
    gtk_label_set_selectable(GTK_LABEL(value), TRUE);
    gtk_widget_set_focusable(value, FALSE);
    calor_card_end_row(&card);
  }
  return card.section;
}

GtkWidget *calor_collection_section_new(const CalorSummary *summary)
{
  return make_fact_section(summary, _("Collection"), FALSE);
}

GtkWidget *calor_host_section_new(const CalorSummary *summary)
{
  return make_fact_section(summary, _("Host"), TRUE);
}
