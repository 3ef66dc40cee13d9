/* The visible part of a range that starts at 0, in any unit. It never leaves the range. */
#pragma once

#include <glib.h>

typedef struct {
  double total, min_span;
  double start, span;
} CalorViewport;

/* Keeps what is visible where it can; a viewport that showed everything still does. */
void calor_viewport_set_range(CalorViewport *viewport, double total, double min_span);
void calor_viewport_show(CalorViewport *viewport, double start, double end);
void calor_viewport_fit(CalorViewport *viewport);
gboolean calor_viewport_is_zoomed(const CalorViewport *viewport);

/* A factor above 1 magnifies. The position `anchor` stays where it is on the screen. */
void calor_viewport_zoom(CalorViewport *viewport, double factor, double anchor);
void calor_viewport_pan(CalorViewport *viewport, double distance);
/* Pans no further than it takes to show a position. */
void calor_viewport_reveal(CalorViewport *viewport, double position);
