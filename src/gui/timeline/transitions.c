/* Draws an arrow from each thread that ended a wait to the thread that waited. */
#include "timeline-scene.h"

enum {
  /* On average; closer arrows would hide the threads. */
  LEAST_DISTANCE_PX = 10,
  HEAD_PX = 3,
};

static const CalorInterval *const *in_view(const CalorTimelineScene *scene, guint result,
                                           guint *count)
{
  return calor_timeline_transitions(scene->data->timelines->pdata[result],
                                    calor_timeline_scene_view(scene), count);
}

guint calor_transitions_count(const CalorTimelineScene *scene)
{
  guint most = 0;

  for (guint result = 0, count; result < scene->data->timelines->len; result++) {
    in_view(scene, result, &count);
    most = MAX(most, count);
  }
  return most;
}

gboolean calor_transitions_fit(const CalorTimelineScene *scene)
{
  return calor_transitions_count(scene)
         <= (guint)calor_canvas_plot_width(scene->canvas) / LEAST_DISTANCE_PX;
}

/* One that is scrolled far away comes out just outside. */
static int middle_of(const CalorTimelineScene *scene, const CalorPainter *painter, guint lane)
{
  GdkRectangle box = calor_timeline_scene_lane_box(scene, lane);

  return CLAMP(box.y + box.height / 2, -box.height, painter->height + box.height);
}

static void add_arrow(cairo_t *cr, int x, int from_y, int to_y)
{
  int back = from_y < to_y ? -2 * HEAD_PX : 2 * HEAD_PX;

  cairo_rectangle(cr, x, MIN(from_y, to_y), 1, ABS(to_y - from_y));
  cairo_rectangle(cr, x - 1, from_y - 1, 3, 3);
  cairo_fill(cr);
  cairo_move_to(cr, x + 0.5, to_y);
  cairo_line_to(cr, x + 0.5 - HEAD_PX, to_y + back);
  cairo_line_to(cr, x + 0.5 + HEAD_PX, to_y + back);
  cairo_fill(cr);
}

void calor_transitions_draw(const CalorTimelineScene *scene, CalorPainter *painter)
{
  GdkRGBA color = calor_palette_mix(CALOR_COLOR_BACKGROUND, CALOR_COLOR_TEXT, 0.8);

  if (!calor_transitions_count(scene) || !calor_transitions_fit(scene))
    return;
  calor_painter_clip(painter, (GdkRectangle){ CALOR_TIMELINE_LABEL_WIDTH, scene->pinned_height,
                                              painter->width, painter->height });
  gdk_cairo_set_source_rgba(painter->cr, &color);
  for (guint result = 0, count; result < scene->data->timelines->len; result++) {
    const CalorInterval *const *waits = in_view(scene, result, &count);
    g_autofree guint *lanes = calor_timeline_scene_find_lanes(scene, result);

    for (guint i = 0; i < count; i++) {
      guint from = lanes[waits[i]->peer_track], to = lanes[waits[i]->track];

      if (from && to && from != to)
        add_arrow(painter->cr, calor_canvas_x_of(scene->canvas, waits[i]->span.end_ns),
                  middle_of(scene, painter, from), middle_of(scene, painter, to));
    }
  }
  cairo_restore(painter->cr);
}
