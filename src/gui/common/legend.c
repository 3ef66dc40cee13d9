#include "legend.h"

#include "metric.h"

#include <glib/gi18n.h>

enum {
  SWATCH_SIZE = 11
};

static void draw_swatch(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer color)
{
  GdkRGBA fill = calor_palette_color(GPOINTER_TO_INT(color));

  gdk_cairo_set_source_rgba(cr, &fill);
  cairo_paint(cr);
  if (GPOINTER_TO_INT(color) != CALOR_COLOR_WASTED)
    return;
  fill = calor_palette_stripe(CALOR_COLOR_WASTED);
  gdk_cairo_set_source_rgba(cr, &fill);
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++)
      cairo_rectangle(cr, x, height - 1 - y, calor_is_stripe(x, y), 1);
  }
  cairo_fill(cr);
}

GtkWidget *calor_legend_add(GtkBox *legend, CalorColor color, const char *label)
{
  GtkWidget *entry = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 5);
  GtkWidget *text = gtk_label_new(label);
  GtkWidget *swatch =
      g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", SWATCH_SIZE, "content-height",
                   SWATCH_SIZE, "valign", GTK_ALIGN_CENTER, "overflow", GTK_OVERFLOW_HIDDEN,
                   "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, "css-name", "swatch", NULL);

  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(swatch), draw_swatch, GINT_TO_POINTER(color),
                                 NULL);
  calor_palette_watch(swatch);
  gtk_widget_add_css_class(text, "caption");
  gtk_box_append(GTK_BOX(entry), swatch);
  gtk_box_append(GTK_BOX(entry), text);
  gtk_box_append(legend, entry);
  return entry;
}

void calor_legend_add_utilizations(GtkBox *legend)
{
  GtkWidget *title = gtk_label_new(_("CPU utilization during the wait:"));

  gtk_widget_set_css_classes(title, (const char *[]){ "caption", "dim-label", NULL });
  gtk_box_append(legend, title);
  for (CalorUtilization class = 0; class < CALOR_N_UTILIZATIONS; class ++)
    gtk_widget_set_tooltip_text(
        calor_legend_add(legend, CALOR_COLOR_IDLE + class, _(calor_utilization_name(class))),
        _(calor_metric_info(CALOR_METRIC_WAIT_IDLE + class)->help));
}
