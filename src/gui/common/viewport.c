#include "viewport.h"

static double allowed_span(const CalorViewport *viewport, double span)
{
  return MIN(MAX(span, viewport->min_span), viewport->total);
}

static void place(CalorViewport *viewport, double start, double span)
{
  viewport->span = allowed_span(viewport, span);
  viewport->start = CLAMP(start, 0, viewport->total - viewport->span);
}

void calor_viewport_set_range(CalorViewport *viewport, double total, double min_span)
{
  gboolean was_zoomed = calor_viewport_is_zoomed(viewport);

  viewport->total = MAX(total, min_span);
  viewport->min_span = min_span;
  place(viewport, viewport->start, was_zoomed ? viewport->span : viewport->total);
}

void calor_viewport_show(CalorViewport *viewport, double start, double end)
{
  double span = allowed_span(viewport, end - start);

  place(viewport, start - (span - (end - start)) / 2, span);
}

void calor_viewport_fit(CalorViewport *viewport)
{
  place(viewport, 0, viewport->total);
}

gboolean calor_viewport_is_zoomed(const CalorViewport *viewport)
{
  return viewport->span < viewport->total * (1 - 1e-9);
}

void calor_viewport_zoom(CalorViewport *viewport, double factor, double anchor)
{
  double span = allowed_span(viewport, viewport->span / factor);

  place(viewport, anchor - (anchor - viewport->start) * span / viewport->span, span);
}

void calor_viewport_pan(CalorViewport *viewport, double distance)
{
  place(viewport, viewport->start + distance, viewport->span);
}

void calor_viewport_reveal(CalorViewport *viewport, double position)
{
  place(viewport, CLAMP(viewport->start, position - viewport->span, position), viewport->span);
}
