#include "cpu-graph.h"

#include "chart.h"
#include "profile.h"

#include <math.h>

enum {
  N_TIME_STEPS = 5
};

typedef struct {
  CalorChart chart;
  double span_s;
} Plot;

static double time_x(const Plot *plot, double time_ns)
{
  return plot->chart.left + time_ns / 1e9 / plot->span_s * (plot->chart.right - plot->chart.left);
}

static double cpus_y(const Plot *plot, double n_cpus)
{
  return calor_chart_y(&plot->chart, MIN(n_cpus, plot->chart.top_value));
}

static void fill_column(const Plot *plot, double x, double width)
{
  cairo_rectangle(plot->chart.cr, round(x), plot->chart.top, width,
                  plot->chart.bottom - plot->chart.top);
  cairo_fill(plot->chart.cr);
}

static void draw_times(const Plot *plot)
{
  for (guint i = 0; i <= N_TIME_STEPS; i++) {
    double time_s = plot->span_s * i / N_TIME_STEPS;
    g_autofree char *label = g_strdup_printf("%.0fs", time_s);

    calor_chart_label(&plot->chart, label, time_x(plot, time_s * 1e9),
                      plot->chart.bottom + 0.7 * CALOR_CHART_LINE_PX, 0.5, INFINITY);
  }
}

static void draw_usage(const Plot *plot, const CalorLiveSnapshot *snapshot)
{
  cairo_t *cr = plot->chart.cr;
  double end_ns = (double)snapshot->elapsed_ns;

  cairo_move_to(cr, plot->chart.left, cpus_y(plot, snapshot->busy_cpus[0]));
  for (guint i = 0; i < snapshot->n_buckets; i++)
    cairo_line_to(cr, time_x(plot, end_ns * (i + 0.5) / snapshot->n_buckets),
                  cpus_y(plot, snapshot->busy_cpus[i]));
  cairo_line_to(cr, time_x(plot, end_ns),
                cpus_y(plot, snapshot->busy_cpus[snapshot->n_buckets - 1]));
  calor_chart_set_color(&plot->chart, CALOR_COLOR_RUNNING, 1);
  cairo_set_line_width(cr, 1.5);
  cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
  cairo_stroke_preserve(cr);
  cairo_line_to(cr, time_x(plot, end_ns), plot->chart.bottom);
  cairo_line_to(cr, plot->chart.left, plot->chart.bottom);
  calor_chart_set_color(&plot->chart, CALOR_COLOR_RUNNING, 0.35);
  cairo_fill(cr);
}

static void draw_events(const Plot *plot, const CalorLiveSnapshot *snapshot)
{
  calor_chart_set_color(&plot->chart, CALOR_COLOR_TEXT, 0.1);
  for (guint i = 0; i < snapshot->pauses->len; i++) {
    CalorTimeSpan pause = g_array_index(snapshot->pauses, CalorTimeSpan, i);
    double start_x = time_x(plot, (double)pause.start_ns);

    fill_column(plot, start_x, time_x(plot, (double)pause.end_ns) - start_x);
  }
  calor_chart_set_color(&plot->chart, CALOR_COLOR_ACCENT, 1);
  for (guint i = 0; i < snapshot->marks->len; i++)
    fill_column(plot, time_x(plot, (double)g_array_index(snapshot->marks, guint64, i)), 2);
}

/* The scales change in a few large steps, so that the curve stands still while it grows. */
static double most_cpus(const CalorLiveSnapshot *snapshot)
{
  double busiest = 1;

  for (guint i = 0; snapshot && i < snapshot->n_buckets; i++)
    busiest = MAX(busiest, snapshot->busy_cpus[i] * 0.9);
  busiest = calor_chart_round_step(busiest);
  return snapshot && snapshot->n_cpus > 0 ? MIN(busiest, snapshot->n_cpus) : busiest;
}

void calor_cpu_graph_draw(GtkDrawingArea *area, cairo_t *cr, const CalorLiveSnapshot *snapshot)
{
  double elapsed_s = snapshot ? (double)snapshot->elapsed_ns / 1e9 : 0;
  Plot plot = { calor_chart_begin(area, cr, most_cpus(snapshot), "", 1),
                calor_chart_round_step(MAX(elapsed_s, 10)) };

  draw_times(&plot);
  if (snapshot && snapshot->n_buckets > 0) {
    draw_usage(&plot, snapshot);
    draw_events(&plot, snapshot);
  }
}
