/* Boxes and text on a Cairo context, in whole pixels so that edges are sharp. */
#pragma once

#include "label-cache.h"
#include "palette.h"

typedef struct {
  cairo_t *cr;
  CalorLabelCache *labels;
  int width, height;
} CalorPainter;

typedef enum {
  CALOR_TEXT_PLAIN = 0,
  CALOR_TEXT_BOLD = 1 << 0,
  CALOR_TEXT_DIM = 1 << 1,
  CALOR_TEXT_RIGHT = 1 << 2,
  CALOR_TEXT_CENTERED = 1 << 3,
} CalorTextStyle;

void calor_painter_fill(CalorPainter *painter, GdkRGBA color, GdkRectangle box);
/* The line lies inside the box. */
void calor_painter_outline(CalorPainter *painter, GdkRGBA color, GdkRectangle box, int thickness);
/* One line, ellipsized to the box and centred in its height. Returns its width. */
int calor_painter_text(CalorPainter *painter, const char *text, CalorTextStyle style,
                       GdkRectangle box);
int calor_painter_measure(CalorPainter *painter, const char *text);

/* For thousands of thin boxes, which Cairo takes several frames' time to fill one by one. The
 * pixels are `n_rows` rows of the box's width, and repeat down its height. */
void calor_painter_take_pixels(CalorPainter *painter, guint32 *pixels, int n_rows,
                               GdkRectangle box);
guint32 calor_pixel_of(GdkRGBA color);

/* Until the matching cairo_restore(). */
void calor_painter_clip(CalorPainter *painter, GdkRectangle box);
