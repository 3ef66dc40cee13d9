/* The elapsed time that was spent with each number of CPUs busy, or of threads ready to run. */
#include "summary-sections.h"

#include "chart.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  MAX_BAR_PX = 56,
  LEAST_LABEL_STEP_PX = 30,
};

typedef struct {
  const char *title, *name, *axis; /* marked for translation */
  char *(*describe_count)(guint count);
} Kind;

/* The histograms of several results share their scales. */
typedef struct {
  const Kind *kind;
  GArray *bars; /* CalorHistogramBar */
  guint n_slots;
  double largest_s;
} Histogram;

static void histogram_free(gpointer data)
{
  g_array_unref(((Histogram *)data)->bars);
  g_free(data);
}

static double slot_width(GtkWidget *widget, const Histogram *histogram)
{
  return (double)(gtk_widget_get_width(widget) - CALOR_CHART_LEFT_PX - CALOR_CHART_RIGHT_PX)
         / histogram->n_slots;
}

/* A band with a name under the bars of each class, which says what their colour does. */
static void draw_classes(const CalorChart *chart, GArray *bars, double slot)
{
  for (guint first = 0, end; first < bars->len; first = end) {
    CalorUtilization class = g_array_index(bars, CalorHistogramBar, first).utilization;

    for (end = first; end < bars->len; end++) {
      if (g_array_index(bars, CalorHistogramBar, end).utilization != class)
        break;
    }

    double left = chart->left + first * slot, width = (end - first) * slot;
    double top = chart->bottom + CALOR_CHART_LINE_PX + 3;
    calor_chart_set_color(chart, CALOR_COLOR_IDLE + class, 0.22);
    cairo_rectangle(chart->cr, round(left), top, MAX(1, round(width) - 1), CALOR_CHART_LINE_PX);
    cairo_fill(chart->cr);
    calor_chart_label(chart, _(calor_utilization_name(class)), left + width / 2,
                      top + CALOR_CHART_LINE_PX / 2.0, 0.5, width);
  }
}

static void draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const Histogram *histogram = data;
  CalorChart chart = calor_chart_begin(area, cr, histogram->largest_s, "s", 2);
  double slot = slot_width(GTK_WIDGET(area), histogram);
  double bar_width = CLAMP(slot * 0.75, 1, MAX_BAR_PX);
  guint label_step = calor_chart_round_step(MAX(1, LEAST_LABEL_STEP_PX / slot));

  for (guint i = 0; i < histogram->bars->len; i++) {
    CalorHistogramBar bar = g_array_index(histogram->bars, CalorHistogramBar, i);
    double centre = chart.left + (i + 0.5) * slot,
           top = round(calor_chart_y(&chart, bar.elapsed_s));
    g_autofree char *count = g_strdup_printf("%u", bar.n_cpus);
    g_autofree char *time = calor_value_format(bar.elapsed_s, CALOR_UNIT_SECONDS);

    calor_chart_set_color(&chart, CALOR_COLOR_IDLE + bar.utilization, 1);
    cairo_rectangle(cr, round(centre - bar_width / 2), top, round(bar_width), chart.bottom - top);
    cairo_fill(cr);
    if (bar.elapsed_s > 0)
      calor_chart_label(&chart, time, centre, top - CALOR_CHART_LINE_PX / 2.0, 0.5, slot);
    if (i % label_step == 0)
      calor_chart_label(&chart, count, centre, chart.bottom + CALOR_CHART_LINE_PX / 2.0 + 2, 0.5,
                        INFINITY);
  }
  calor_chart_label(&chart, _(histogram->kind->axis), chart.left - 6,
                    chart.bottom + CALOR_CHART_LINE_PX * 1.5 + 3, 1, INFINITY);
  draw_classes(&chart, histogram->bars, slot);
}

static char *describe_bar(const Histogram *histogram, guint index)
{
  CalorHistogramBar bar = g_array_index(histogram->bars, CalorHistogramBar, index);
  g_autofree char *time = calor_value_format(bar.elapsed_s, CALOR_UNIT_SECONDS);
  g_autofree char *count = histogram->kind->describe_count(bar.n_cpus);

  /* Translators: "1.200s with 2 CPUs busy (Ideal)". */
  return g_strdup_printf(_("%s with %s (%s)"), time, count,
                         _(calor_utilization_name(bar.utilization)));
}

static gboolean on_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                 GtkTooltip *tooltip, const Histogram *histogram)
{
  double index = (x - CALOR_CHART_LEFT_PX) / slot_width(widget, histogram);

  if (index < 0 || index >= histogram->bars->len)
    return FALSE;

  g_autofree char *text = describe_bar(histogram, (guint)index);
  gtk_tooltip_set_text(tooltip, text);
  return TRUE;
}

static GtkWidget *make_chart(Histogram scales, GArray *bars, int height)
{
  Histogram *histogram = g_memdup2(&scales, sizeof scales);
  g_autoptr(GString) description = g_string_new(NULL);

  histogram->bars = g_array_ref(bars);
  for (guint i = 0; i < bars->len; i++) {
    g_autofree char *text = describe_bar(histogram, i);

    if (g_array_index(bars, CalorHistogramBar, i).elapsed_s > 0)
      g_string_append_printf(description, "%s%s", description->len ? "; " : "", text);
  }

  GtkWidget *chart = calor_chart_widget_new(_(scales.kind->name), description->str, height, draw,
                                            histogram, histogram_free);
  gtk_widget_set_has_tooltip(chart, TRUE);
  g_signal_connect(chart, "query-tooltip", G_CALLBACK(on_query_tooltip), histogram);
  return chart;
}

static GtkWidget *make_section(const CalorSummary *summary, GArray **histograms, const Kind *kind)
{
  Histogram scales = { kind };

  for (guint i = 0; i < summary->n_results; i++) {
    GArray *bars = histograms[i];

    scales.n_slots = MAX(scales.n_slots, bars->len);
    for (guint j = 0; j < bars->len; j++)
      scales.largest_s =
          fmax(scales.largest_s, g_array_index(bars, CalorHistogramBar, j).elapsed_s);
  }
  if (scales.largest_s <= 0)
    return NULL;

  CalorCard card = calor_card_new(_(kind->title));
  for (guint i = 0; i < summary->n_results; i++) {
    if (!histograms[i]->len)
      continue;
    if (summary->n_results > 1) {
      calor_card_add_text(&card, calor_summary_result_name(summary, i), CALOR_LABEL_FAINT);
      calor_card_end_row(&card);
    }
    calor_card_add(&card, make_chart(scales, histograms[i], summary->n_results > 1 ? 116 : 160));
    calor_card_end_row(&card);
  }
  return card.section;
}

static char *describe_cpus(guint count)
{
  return g_strdup_printf(ngettext("%u CPU busy", "%u CPUs busy", count), count);
}

GtkWidget *calor_histogram_section_new(const CalorSummary *summary)
{
  static const Kind kind = { N_("Elapsed Time by Number of Busy CPUs"),
                             N_("CPU Utilization Histogram"), N_("CPUs"), describe_cpus };

  return make_section(summary, summary->histograms, &kind);
}

static char *describe_threads(guint count)
{
  return g_strdup_printf(ngettext("%u thread ready to run", "%u threads ready to run", count),
                         count);
}

GtkWidget *calor_concurrency_section_new(const CalorSummary *summary)
{
  static const Kind kind = { N_("Elapsed Time by Number of Threads Ready to Run"),
                             N_("Thread Concurrency Histogram"), N_("Threads"), describe_threads };

  return make_section(summary, summary->concurrency, &kind);
}
