/* Speed-up against the number of threads, beside the ideal. */
#include "summary-sections.h"

#include "chart.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  INSET_PX = 14,
  DOT_RADIUS_PX = 4,
  LEAST_LABEL_STEP_PX = 24,
  N_TABLE_COLUMNS = 5,
};

static CalorScalingPoint point_at(GArray *points, guint index)
{
  return g_array_index(points, CalorScalingPoint, index);
}

static double x_of(const CalorChart *chart, GArray *points, guint index)
{
  double fewest = point_at(points, 0).n_threads, most = point_at(points, points->len - 1).n_threads;
  double share = (point_at(points, index).n_threads - fewest) / MAX(1, most - fewest);

  return chart->left + INSET_PX + share * (chart->right - chart->left - 2 * INSET_PX);
}

static void draw_ideal(const CalorChart *chart, GArray *points, double ideal)
{
  const double dashes[] = { 5, 4 };
  double right = x_of(chart, points, points->len - 1);

  cairo_save(chart->cr);
  calor_chart_set_color(chart, CALOR_COLOR_NOISE, 1);
  cairo_set_dash(chart->cr, dashes, G_N_ELEMENTS(dashes), 0);
  cairo_set_line_width(chart->cr, 1.5);
  cairo_move_to(chart->cr, x_of(chart, points, 0), calor_chart_y(chart, 1));
  cairo_line_to(chart->cr, right, calor_chart_y(chart, ideal));
  cairo_stroke(chart->cr);
  cairo_restore(chart->cr);
  calor_chart_label(chart, _("Ideal"), right, calor_chart_y(chart, ideal) - 9, 1, INFINITY);
}

static void draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  GArray *points = data;
  double ideal =
      (double)point_at(points, points->len - 1).n_threads / MAX(1, point_at(points, 0).n_threads);
  double largest = ideal, labelled_x = -INFINITY;

  for (guint i = 0; i < points->len; i++)
    largest = fmax(largest, point_at(points, i).speedup);

  CalorChart chart = calor_chart_begin(area, cr, largest, "x", 2);
  draw_ideal(&chart, points, ideal);
  calor_chart_set_color(&chart, CALOR_COLOR_ACCENT, 1);
  for (guint i = 0; i < points->len; i++)
    cairo_line_to(cr, x_of(&chart, points, i), calor_chart_y(&chart, point_at(points, i).speedup));
  cairo_stroke(cr);
  for (guint i = 0; i < points->len; i++) {
    double x = x_of(&chart, points, i);
    g_autofree char *count = g_strdup_printf("%u", point_at(points, i).n_threads);

    calor_chart_set_color(&chart, CALOR_COLOR_ACCENT, 1);
    cairo_arc(cr, x, calor_chart_y(&chart, point_at(points, i).speedup), DOT_RADIUS_PX, 0,
              2 * G_PI);
    cairo_fill(cr);
    if (x - labelled_x >= LEAST_LABEL_STEP_PX) {
      calor_chart_label(&chart, count, x, chart.bottom + CALOR_CHART_LINE_PX / 2.0 + 2, 0.5,
                        INFINITY);
      labelled_x = x;
    }
  }
  calor_chart_label(&chart, _("Threads"), (chart.left + chart.right) / 2,
                    chart.bottom + CALOR_CHART_LINE_PX * 1.5, 0.5, INFINITY);
}

static void add_table(CalorCard *card, const CalorSummary *summary)
{
  static const char *const titles[] = { N_("Threads"), N_("Elapsed Time"), N_("Speed-up"),
                                        N_("Efficiency") };
  static const CalorUnit units[] = { CALOR_UNIT_COUNT, CALOR_UNIT_SECONDS, CALOR_UNIT_FACTOR,
                                     CALOR_UNIT_PERCENT };

  calor_card_add_text(card, _("Result"), CALOR_LABEL_FAINT | CALOR_LABEL_WIDE);
  for (guint j = 0; j < G_N_ELEMENTS(titles); j++)
    calor_card_add_text(card, _(titles[j]), CALOR_LABEL_FAINT | CALOR_LABEL_FIGURE);
  calor_card_end_row(card);
  for (guint i = 0; i < summary->scaling->points->len; i++) {
    CalorScalingPoint point = point_at(summary->scaling->points, i);
    double values[] = { point.n_threads, point.elapsed_s, point.speedup, point.efficiency_percent };

    calor_card_add_text(card, calor_summary_result_name(summary, point.result), CALOR_LABEL_PLAIN);
    for (guint j = 0; j < G_N_ELEMENTS(values); j++) {
      g_autofree char *text = calor_value_format(values[j], units[j]);

      calor_card_add_text(card, text, CALOR_LABEL_FIGURE);
    }
    calor_card_end_row(card);
  }
}

GtkWidget *calor_scaling_section_new(const CalorSummary *summary)
{
  if (!summary->scaling)
    return NULL;

  CalorCard card = calor_card_new(_("Speed-up"));
  GtkWidget *chart = calor_chart_widget_new(
      _("Scaling Curve"), _("Speed-up against threads; the table below has the figures"), 190, draw,
      g_array_ref(summary->scaling->points), (GDestroyNotify)g_array_unref);

  gtk_grid_attach(card.grid, chart, 0, card.row++, N_TABLE_COLUMNS, 1);
  add_table(&card, summary);
  return card.section;
}
