/* The base of the Cairo drawings. It zooms and pans along x, scrolls along y inside a
 * GtkScrolledWindow, and has tooltips and a context menu.
 *
 * Signals:
 *   changed ()  after calor_canvas_update(), and after a zoom or a pan
 *   resized ()  during allocation
 */
#pragma once

#include "painter.h"
#include "viewport.h"

#define CALOR_TYPE_CANVAS (calor_canvas_get_type())
G_DECLARE_DERIVABLE_TYPE(CalorCanvas, calor_canvas, CALOR, CANVAS, GtkWidget)

struct _CalorCanvasClass {
  GtkWidgetClass parent_class;

  int plot_x;           /* the viewport takes the width from here on */
  gboolean wheel_zooms; /* over the plot, and with no Ctrl */

  /* Returns the height of the whole drawing. */
  int (*arrange)(CalorCanvas *self, int height);
  void (*draw)(CalorCanvas *self, CalorPainter *painter);
  /* The plain text of the tooltip and the area that it is about, or NULL. */
  char *(*describe)(CalorCanvas *self, int x, int y, GdkRectangle *area);
  /* Moves the cursor to a point. */
  void (*pick)(CalorCanvas *self, int x, int y);
  /* A new menu for what is at the cursor and where that is, or NULL. */
  GMenuModel *(*menu)(CalorCanvas *self, GdkRectangle *area);
};

/* Call calor_canvas_update() after changing it. */
CalorViewport *calor_canvas_viewport(CalorCanvas *self);
void calor_canvas_update(CalorCanvas *self);

int calor_canvas_plot_width(CalorCanvas *self);
/* Positions far outside the plot come out just outside it. */
int calor_canvas_x_of(CalorCanvas *self, double position);
double calor_canvas_position_at(CalorCanvas *self, double x);
/* The height of a line of text. */
int calor_canvas_line_height(CalorCanvas *self);

/* An upward drawing starts at the bottom edge; the next two count from where it starts. */
void calor_canvas_set_upward(CalorCanvas *self, gboolean is_upward);
int calor_canvas_scroll_offset(CalorCanvas *self);
void calor_canvas_reveal(CalorCanvas *self, int from, int to);

/* Shown in the middle, in place of the drawing; NULL for none. */
void calor_canvas_set_message(CalorCanvas *self, const char *message);
