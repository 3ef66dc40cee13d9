#include "cpu-graph.h"

#include "palette.h"
#include "profile.h"

#include <math.h>

enum {
  LEFT_PX = 26,
  TOP_PX = 8,
  RIGHT_PX = 16,
  BOTTOM_PX = 20,
  N_TIME_STEPS = 5,
  MAX_CPU_STEPS = 4,
};

typedef struct {
  GtkWidget *widget;
  cairo_t *cr;
  double width, height;
  double span_s;
  guint n_cpus, cpu_step;
} Plot;

static void use_color(const Plot *plot, CalorColor color, double alpha)
{
  GdkRGBA rgba = calor_palette_tint(color, alpha);

  gdk_cairo_set_source_rgba(plot->cr, &rgba);
}

static double time_x(const Plot *plot, double time_ns)
{
  return time_ns / 1e9 / plot->span_s * plot->width;
}

static double cpus_y(const Plot *plot, double n_cpus)
{
  return plot->height * (1 - MIN(n_cpus / plot->n_cpus, 1));
}

/* The anchor is the fraction of the text's size that lies before the point. */
static void draw_label(const Plot *plot, const char *text, double x, double y, double anchor_x,
                       double anchor_y)
{
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(plot->widget, text);
  int width, height;

  pango_layout_get_pixel_size(layout, &width, &height);
  use_color(plot, CALOR_COLOR_TEXT, 0.6);
  cairo_move_to(plot->cr, round(x - anchor_x * width), round(y - anchor_y * height));
  pango_cairo_show_layout(plot->cr, layout);
}

static void fill_box(const Plot *plot, double x, double y, double width, double height)
{
  cairo_rectangle(plot->cr, round(x), round(y), width, height);
  cairo_fill(plot->cr);
}

static void draw_axes(const Plot *plot)
{
  for (guint n = 0; n <= plot->n_cpus; n += plot->cpu_step) {
    g_autofree char *label = g_strdup_printf("%u", n);

    use_color(plot, CALOR_COLOR_TEXT, n == 0 ? 0.3 : 0.1);
    fill_box(plot, 0, cpus_y(plot, n), plot->width, 1);
    draw_label(plot, label, -6, cpus_y(plot, n), 1, 0.5);
  }
  for (guint i = 0; i <= N_TIME_STEPS; i++) {
    g_autofree char *label = g_strdup_printf("%.0fs", plot->span_s * i / N_TIME_STEPS);

    draw_label(plot, label, plot->width * i / N_TIME_STEPS, plot->height + 4, 0.5, 0);
  }
}

static void draw_usage(const Plot *plot, const CalorLiveSnapshot *snapshot)
{
  double end_x = time_x(plot, (double)snapshot->elapsed_ns);

  cairo_move_to(plot->cr, 0, cpus_y(plot, snapshot->busy_cpus[0]));
  for (guint i = 0; i < snapshot->n_buckets; i++)
    cairo_line_to(plot->cr, end_x * (i + 0.5) / snapshot->n_buckets,
                  cpus_y(plot, snapshot->busy_cpus[i]));
  cairo_line_to(plot->cr, end_x, cpus_y(plot, snapshot->busy_cpus[snapshot->n_buckets - 1]));
  use_color(plot, CALOR_COLOR_RUNNING, 1);
  cairo_set_line_width(plot->cr, 1.5);
  cairo_set_line_join(plot->cr, CAIRO_LINE_JOIN_ROUND);
  cairo_stroke_preserve(plot->cr);
  cairo_line_to(plot->cr, end_x, plot->height);
  cairo_line_to(plot->cr, 0, plot->height);
  use_color(plot, CALOR_COLOR_RUNNING, 0.35);
  cairo_fill(plot->cr);
}

static void draw_events(const Plot *plot, const CalorLiveSnapshot *snapshot)
{
  use_color(plot, CALOR_COLOR_TEXT, 0.1);
  for (guint i = 0; i < snapshot->pauses->len; i++) {
    CalorTimeSpan pause = g_array_index(snapshot->pauses, CalorTimeSpan, i);
    double start_x = time_x(plot, (double)pause.start_ns);

    fill_box(plot, start_x, 0, time_x(plot, (double)pause.end_ns) - start_x, plot->height);
  }
  use_color(plot, CALOR_COLOR_ACCENT, 1);
  for (guint i = 0; i < snapshot->marks->len; i++)
    fill_box(plot, time_x(plot, (double)g_array_index(snapshot->marks, guint64, i)), 0, 2,
             plot->height);
}

/* The scale changes in a few large steps, so that the curve stands still while it grows. */
static void choose_scales(Plot *plot, const CalorLiveSnapshot *snapshot)
{
  double busiest = 1;

  for (guint i = 0; snapshot && i < snapshot->n_buckets; i++)
    busiest = MAX(busiest, snapshot->busy_cpus[i] * 0.9);
  if (snapshot && snapshot->n_cpus > 0)
    busiest = MIN(busiest, snapshot->n_cpus);
  plot->cpu_step = (guint)ceil(busiest / MAX_CPU_STEPS);
  plot->n_cpus = (guint)ceil(busiest / plot->cpu_step) * plot->cpu_step;

  plot->span_s = 10;
  for (guint i = 0; snapshot && plot->span_s * 1e9 < (double)snapshot->elapsed_ns; i++)
    plot->span_s *= i % 3 == 1 ? 2.5 : 2;
}

void calor_cpu_graph_draw(GtkWidget *widget, cairo_t *cr, int width, int height,
                          const CalorLiveSnapshot *snapshot)
{
  Plot plot = { widget, cr, width - LEFT_PX - RIGHT_PX, height - TOP_PX - BOTTOM_PX };

  choose_scales(&plot, snapshot);
  cairo_translate(cr, LEFT_PX, TOP_PX);
  draw_axes(&plot);
  cairo_new_path(cr);
  if (snapshot && snapshot->n_buckets > 0) {
    draw_usage(&plot, snapshot);
    draw_events(&plot, snapshot);
  }
}
