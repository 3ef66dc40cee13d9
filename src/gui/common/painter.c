#include "painter.h"

void calor_painter_fill(CalorPainter *painter, GdkRGBA color, GdkRectangle box)
{
  if (box.width <= 0 || box.height <= 0)
    return;
  gdk_cairo_set_source_rgba(painter->cr, &color);
  gdk_cairo_rectangle(painter->cr, &box);
  cairo_fill(painter->cr);
}

void calor_painter_outline(CalorPainter *painter, GdkRGBA color, GdkRectangle box, int thickness)
{
  if (box.width <= 2 * thickness) {
    calor_painter_fill(painter, color, box);
    return;
  }
  gdk_cairo_set_source_rgba(painter->cr, &color);
  cairo_set_line_width(painter->cr, thickness);
  cairo_rectangle(painter->cr, box.x + thickness / 2.0, box.y + thickness / 2.0,
                  box.width - thickness, box.height - thickness);
  cairo_stroke(painter->cr);
}

int calor_painter_text(CalorPainter *painter, const char *text, CalorTextStyle style,
                       GdkRectangle box)
{
  GdkRGBA color = calor_palette_tint(CALOR_COLOR_TEXT, style & CALOR_TEXT_DIM ? 0.62 : 1);
  PangoLayout *layout;
  int width, height;

  if (box.width <= 0)
    return 0;
  layout = calor_label_cache_get(painter->labels, text, box.width, style & CALOR_TEXT_BOLD);
  pango_layout_get_pixel_size(layout, &width, &height);
  if (style & CALOR_TEXT_RIGHT)
    box.x += box.width - width;
  else if (style & CALOR_TEXT_CENTERED)
    box.x += (box.width - width) / 2;
  box.y += (box.height - height) / 2;
  gdk_cairo_set_source_rgba(painter->cr, &color);
  cairo_move_to(painter->cr, box.x, box.y);
  pango_cairo_show_layout(painter->cr, layout);
  cairo_new_path(painter->cr);
  return width;
}

int calor_painter_measure(CalorPainter *painter, const char *text)
{
  int width;

  pango_layout_get_pixel_size(calor_label_cache_get(painter->labels, text, -1, FALSE), &width,
                              NULL);
  return width;
}

void calor_painter_take_pixels(CalorPainter *painter, guint32 *pixels, int n_rows, GdkRectangle box)
{
  static const cairo_user_data_key_t owner;
  cairo_surface_t *image = cairo_image_surface_create_for_data(
      (guchar *)pixels, CAIRO_FORMAT_ARGB32, box.width, n_rows, box.width * sizeof *pixels);

  cairo_surface_set_user_data(image, &owner, pixels, g_free);
  cairo_set_source_surface(painter->cr, image, box.x, box.y);
  cairo_pattern_set_filter(cairo_get_source(painter->cr), CAIRO_FILTER_NEAREST);
  if (n_rows < box.height)
    cairo_pattern_set_extend(cairo_get_source(painter->cr), CAIRO_EXTEND_REPEAT);
  gdk_cairo_rectangle(painter->cr, &box);
  cairo_fill(painter->cr);
  cairo_surface_destroy(image);
}

guint32 calor_pixel_of(GdkRGBA color)
{
  float scale = 255 * color.alpha;

  return (guint32)scale << 24 | (guint32)(color.red * scale) << 16
         | (guint32)(color.green * scale) << 8 | (guint32)(color.blue * scale);
}

void calor_painter_clip(CalorPainter *painter, GdkRectangle box)
{
  cairo_save(painter->cr);
  gdk_cairo_rectangle(painter->cr, &box);
  cairo_clip(painter->cr);
}
