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

void calor_painter_clip(CalorPainter *painter, GdkRectangle box)
{
  cairo_save(painter->cr);
  gdk_cairo_rectangle(painter->cr, &box);
  cairo_clip(painter->cr);
}
