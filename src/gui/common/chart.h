/* What charts share: a canvas, a value axis from 0, and small labels. */
#pragma once

#include "palette.h"

enum {
  CALOR_CHART_LEFT_PX = 48,
  CALOR_CHART_RIGHT_PX = 12,
  CALOR_CHART_LINE_PX = 17, /* the room of a line of labels */
};

typedef struct {
  GtkWidget *widget;
  cairo_t *cr;
  double left, right, top, bottom; /* of the plot */
  double top_value;
} CalorChart;

/* Frees `data` with the widget. */
GtkWidget *calor_chart_widget_new(const char *name, const char *description, int height,
                                  GtkDrawingAreaDrawFunc draw, gpointer data,
                                  GDestroyNotify free_data);

/* Draws the value axis up to at least `largest`, and leaves lines for labels below the plot. */
CalorChart calor_chart_begin(GtkDrawingArea *area, cairo_t *cr, double largest, const char *unit,
                             int n_lines_below);
double calor_chart_y(const CalorChart *chart, double value);
void calor_chart_set_color(const CalorChart *chart, CalorColor color, double alpha);
/* Centred on y. `xalign` is 0 to start at x and 1 to end there. Left out if wider than `room`. */
void calor_chart_label(const CalorChart *chart, const char *text, double x, double y, double xalign,
                       double room);
/* The least of 1, 2, 5, 10... times a power of ten that is no less than `least`. */
double calor_chart_round_step(double least);
