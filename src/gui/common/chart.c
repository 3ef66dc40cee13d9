#include "chart.h"

#include <math.h>

enum {
  LEAST_GRID_STEP_PX = 26
};

GtkWidget *calor_chart_widget_new(const char *name, const char *description, int height,
                                  GtkDrawingAreaDrawFunc draw, gpointer data,
                                  GDestroyNotify free_data)
{
  GtkWidget *area =
      g_object_new(GTK_TYPE_DRAWING_AREA, "accessible-role", GTK_ACCESSIBLE_ROLE_IMG,
                   "content-width", 280, "content-height", height, "hexpand", TRUE, NULL);

  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(area), draw, data, free_data);
  gtk_accessible_update_property(GTK_ACCESSIBLE(area), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                 GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
  calor_palette_watch(area);
  return area;
}

double calor_chart_round_step(double least)
{
  double power = pow(10, floor(log10(least)));

  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

CalorChart calor_chart_begin(GtkDrawingArea *area, cairo_t *cr, double largest, const char *unit,
                             int n_lines_below)
{
  GtkWidget *widget = GTK_WIDGET(area);
  CalorChart chart = {
    .widget = widget,
    .cr = cr,
    .left = CALOR_CHART_LEFT_PX,
    .right = gtk_widget_get_width(widget) - CALOR_CHART_RIGHT_PX,
    .top = CALOR_CHART_LINE_PX,
    .bottom = gtk_widget_get_height(widget) - n_lines_below * CALOR_CHART_LINE_PX - 4,
    .top_value = largest > 0 ? largest : 1,
  };
  double step = calor_chart_round_step(chart.top_value * LEAST_GRID_STEP_PX
                                       / MAX(LEAST_GRID_STEP_PX, chart.bottom - chart.top));

  for (int i = 0; i * step <= chart.top_value * (1 + 1e-9); i++) {
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *label =
        g_strconcat(g_ascii_formatd(number, sizeof number, "%g", i * step), unit, NULL);
    double y = round(calor_chart_y(&chart, i * step));

    calor_chart_set_color(&chart, CALOR_COLOR_TEXT, i ? 0.08 : 0.3);
    cairo_rectangle(cr, chart.left, y, chart.right - chart.left, 1);
    cairo_fill(cr);
    calor_chart_label(&chart, label, chart.left - 6, y, 1, INFINITY);
  }
  return chart;
}

double calor_chart_y(const CalorChart *chart, double value)
{
  return chart->bottom - (chart->bottom - chart->top) * value / chart->top_value;
}

void calor_chart_set_color(const CalorChart *chart, CalorColor color, double alpha)
{
  GdkRGBA rgba = calor_palette_tint(color, alpha);

  gdk_cairo_set_source_rgba(chart->cr, &rgba);
}

void calor_chart_label(const CalorChart *chart, const char *text, double x, double y, double xalign,
                       double room)
{
  g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(chart->widget, text);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  int width, height;

  pango_attr_list_insert(attributes, pango_attr_scale_new(PANGO_SCALE_SMALL));
  pango_layout_set_attributes(layout, attributes);
  pango_layout_get_pixel_size(layout, &width, &height);
  if (width > room)
    return;
  calor_chart_set_color(chart, CALOR_COLOR_TEXT, 0.7);
  cairo_move_to(chart->cr,
                round(CLAMP(x - width * xalign, 0, gtk_widget_get_width(chart->widget) - width)),
                round(y - height / 2.0));
  pango_cairo_show_layout(chart->cr, layout);
  cairo_new_path(chart->cr);
}
