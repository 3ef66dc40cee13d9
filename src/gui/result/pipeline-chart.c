/* The top-down split as bars: one for each result, and one for each of the hottest functions. */
#include "summary-sections.h"

#include "chart.h"
#include "legend.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  BAR_PX = 22,
  LEAST_WIDTH_PX = 260,
};

/* But for the last, each is followed by its two parts among the metrics. */
static const struct {
  CalorMetric metric;
  CalorColor color;
} classes[] = {
  { CALOR_METRIC_RETIRING, CALOR_COLOR_RUNNING },
  { CALOR_METRIC_FRONT_END_BOUND, CALOR_COLOR_FRONT_END },
  { CALOR_METRIC_BAD_SPECULATION, CALOR_COLOR_OK },
  { CALOR_METRIC_BACK_END_BOUND, CALOR_COLOR_BACK_END },
  { CALOR_METRIC_SMT_CONTENTION, CALOR_COLOR_NOISE },
};

typedef struct {
  double wholes[G_N_ELEMENTS(classes)], first_parts[G_N_ELEMENTS(classes)];
  double sum; /* at least 100; sampling may take it a little past that */
  gboolean is_estimate;
} Bar;

static void draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const Bar *bar = data;
  CalorChart chart = { GTK_WIDGET(area), cr };
  double start = 0, scale = width / bar->sum;

  calor_chart_set_color(&chart, CALOR_COLOR_TEXT, 0.06);
  cairo_paint(cr);
  for (guint i = 0; i < G_N_ELEMENTS(classes); i++) {
    double left = round(start * scale), right = round((start + bar->wholes[i]) * scale);
    g_autofree char *text =
        g_strdup_printf("%s%.0f%%", bar->is_estimate ? "~" : "", bar->wholes[i]);

    calor_chart_set_color(&chart, classes[i].color, 0.45);
    cairo_rectangle(cr, left, 0, fmax(right - left - 1, 0), height);
    cairo_fill(cr);
    calor_chart_set_color(&chart, classes[i].color, 1);
    cairo_rectangle(cr, left, height - 4,
                    CLAMP(round(bar->first_parts[i] * scale), 0, fmax(right - left - 1, 0)), 4);
    cairo_fill(cr);
    calor_chart_label(&chart, text, (left + right) / 2, height / 2.0 - 1, 0.5, right - left - 2);
    start += bar->wholes[i];
  }
}

static double describe(GString *text, const CalorRow *row, guint result, CalorMetric metric)
{
  const CalorMetricInfo *info = calor_metric_info(metric);
  CalorCell cell = { NULL, calor_row_value(row, result, metric, CALOR_SCOPE_TOTAL),
                     calor_row_is_estimate(row, result, metric, CALOR_SCOPE_TOTAL) };
  g_autofree char *figure = calor_cell_format(cell, info->unit);

  if (isnan(cell.number))
    return 0;
  g_string_append_printf(text, "%s%s%s: %s", text->len ? "\n" : "", info->is_part ? "    " : "",
                         _(info->title), figure);
  return cell.number;
}

static void add_bar(CalorCard *card, const char *name, const CalorRow *row, guint result)
{
  g_autoptr(GString) text = g_string_new(NULL);
  Bar bar = { .is_estimate =
                  calor_row_is_estimate(row, result, CALOR_METRIC_RETIRING, CALOR_SCOPE_TOTAL) };

  for (guint i = 0; i < G_N_ELEMENTS(classes); i++) {
    bar.wholes[i] = describe(text, row, result, classes[i].metric);
    bar.sum += bar.wholes[i];
    if (i + 1 < G_N_ELEMENTS(classes)) {
      bar.first_parts[i] = describe(text, row, result, classes[i].metric + 1);
      describe(text, row, result, classes[i].metric + 2);
    }
  }
  if (bar.sum == 0) {
    calor_card_add_text(card, _("Not measured, or too few samples"), CALOR_LABEL_FAINT);
  } else {
    g_autofree char *title = g_strdup_printf(_("Pipeline slots of %s"), name);

    bar.sum = fmax(bar.sum, 100);

    GtkWidget *chart =
        calor_chart_widget_new(title, text->str, BAR_PX, draw, g_memdup2(&bar, sizeof bar), g_free);
    gtk_widget_set_tooltip_text(chart, text->str);
    gtk_widget_set_size_request(chart, LEAST_WIDTH_PX, -1);
    gtk_widget_set_hexpand(chart, TRUE);
    gtk_widget_set_margin_bottom(chart, 3);
    calor_card_add(card, chart);
  }
  calor_card_end_row(card);
}

GtkWidget *calor_pipeline_card_new(const CalorSummary *summary)
{
  const CalorRow *all = calor_tree_root(summary->functions);
  guint last = summary->n_results - 1;

  if (isnan(calor_row_value(all, last, CALOR_METRIC_RETIRING, CALOR_SCOPE_TOTAL)))
    return NULL;

  CalorCard card = calor_card_new(_("Pipeline Slots"));
  GtkBox *legend = g_object_new(GTK_TYPE_BOX, "spacing", 12, NULL);

  gtk_widget_set_tooltip_text(
      gtk_widget_get_first_child(card.section),
      _("What became of each chance to start an operation. The dark strips are Light Operations, "
        "Front-End Latency, Branch Mispredict and Memory Bound."));
  for (guint result = 0; result <= last; result++) {
    const char *name = last > 0 ? calor_summary_result_name(summary, result) : _("All code");

    calor_card_add_text(&card, name, CALOR_LABEL_STRONG);
    add_bar(&card, name, all, result);
  }
  for (guint i = 0; last == 0 && i < summary->hotspots->len; i++) {
    const CalorRow *row = summary->hotspots->pdata[i];
    g_autofree char *label = calor_row_label(row);
    g_autofree char *name = calor_name_shorten(label);
    GtkWidget *link = calor_link_new(name, 24);

    calor_link_to_rows(link, calor_row_group(row), CALOR_METRIC_CPU_TIME);
    calor_card_add(&card, link);
    add_bar(&card, name, row, 0);
  }
  for (guint i = 0; i < G_N_ELEMENTS(classes); i++) {
    if (!isnan(calor_row_value(all, last, classes[i].metric, CALOR_SCOPE_TOTAL)))
      calor_legend_add(legend, classes[i].color, _(calor_metric_info(classes[i].metric)->title));
  }
  calor_card_add_text(&card, "", CALOR_LABEL_PLAIN);
  calor_card_add(&card, GTK_WIDGET(legend));
  return card.section;
}
