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

GdkRGBA calor_palette_stripe(CalorColor color)
{
  return calor_palette_mix(color, CALOR_COLOR_BACKGROUND, 0.55);
}

void calor_palette_watch(GtkWidget *widget)
{
  g_signal_connect_object(adw_style_manager_get_default(), "notify::dark",
                          G_CALLBACK(gtk_widget_queue_draw), widget, G_CONNECT_SWAPPED);
}
