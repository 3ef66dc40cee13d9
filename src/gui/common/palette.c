#include "palette.h"

#include <adwaita.h>

GdkRGBA calor_palette_tint(CalorColor color, double alpha)
{
  gboolean is_dark = adw_style_manager_get_dark(adw_style_manager_get_default());
  guint32 rgb = calor_color_rgb(color, is_dark);

  return (GdkRGBA){ (rgb >> 16) / 255.0, (rgb >> 8 & 0xff) / 255.0, (rgb & 0xff) / 255.0, alpha };
}

GdkRGBA calor_palette_color(CalorColor color)
{
  return calor_palette_tint(color, 1);
}

GdkRGBA calor_palette_mix(CalorColor from, CalorColor to, double amount)
{
  GdkRGBA a = calor_palette_color(from), b = calor_palette_color(to);

  return (GdkRGBA){ adw_lerp(a.red, b.red, amount), adw_lerp(a.green, b.green, amount),
                    adw_lerp(a.blue, b.blue, amount), 1 };
}

CalorColor calor_metric_color(CalorMetric metric)
{
  static const struct {
    CalorMetric metric;
    CalorColor color;
  } own[] = {
    { CALOR_METRIC_REGION_TIME, CALOR_COLOR_REGION },
    { CALOR_METRIC_BYTES_READ, CALOR_COLOR_READ },
    { CALOR_METRIC_BYTES_WRITTEN, CALOR_COLOR_WRITTEN },
    { CALOR_METRIC_MAPPED_BYTES, CALOR_COLOR_MAPPED },
  };
  static const struct {
    CalorMetricFamily families;
    CalorColor color;
  } shared[] = {
    { CALOR_METRICS_SAMPLED, CALOR_COLOR_RUNNING },
    { CALOR_METRICS_MPI, CALOR_COLOR_MPI },
    { CALOR_METRICS_MPI_WAITS, CALOR_COLOR_MPI_WAIT },
    { CALOR_METRICS_IO, CALOR_COLOR_IO },
    { CALOR_METRICS_MEMORY | CALOR_METRICS_PEAK, CALOR_COLOR_HEAP },
    { CALOR_METRICS_TASKS | CALOR_METRICS_FRAMES, CALOR_COLOR_TASK },
  };

  for (guint i = 0; i < G_N_ELEMENTS(own); i++) {
    if (own[i].metric == metric)
      return own[i].color;
  }
  for (guint i = 0; i < G_N_ELEMENTS(shared); i++) {
    if (shared[i].families & calor_metric_info(metric)->family)
      return shared[i].color;
  }
  return CALOR_COLOR_WASTED;
}

GdkRGBA calor_palette_stripe(CalorColor color)
{
  return calor_palette_mix(color, CALOR_COLOR_BACKGROUND, 0.55);
}

void calor_palette_watch(GtkWidget *widget)
{
  g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                          G_CALLBACK(gtk_widget_queue_draw), widget, G_CONNECT_SWAPPED);
}
