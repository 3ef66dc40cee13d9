/* One colour for each meaning, in every view, for the light or the dark style now in use. */
#pragma once

#include "colors.h"
#include "metric.h"

#include <gtk/gtk.h>

GdkRGBA calor_palette_color(CalorColor color);
/* The colour, made translucent. */
GdkRGBA calor_palette_tint(CalorColor color, double alpha);
/* The opaque colour that is `amount`, from 0 to 1, of the way from one to the other. */
GdkRGBA calor_palette_mix(CalorColor from, CalorColor to, double amount);

/* Of its bars and curves. */
CalorColor calor_metric_color(CalorMetric metric);

/* Spin and overhead are striped, as their orange is as bright as the green beside it. */
GdkRGBA calor_palette_stripe(CalorColor color);

/* `y` counts upwards. */
static inline gboolean calor_is_stripe(int x, int y)
{
  return ((x - y) & 7) < 2;
}

/* Redraws the widget whenever the style turns light or dark. */
void calor_palette_watch(GtkWidget *widget);
