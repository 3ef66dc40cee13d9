/* Draws a line for each MPI message, from the start of its send to the end of its receive. */
#include "timeline-scene.h"

#include <math.h>

enum {
  /* On average, for each rank; closer lines would hide the ranks. */
  LEAST_DISTANCE_PX = 10,
  MAX_LINES = 4000,
  HEAD_PX = 6,
};

guint calor_message_lines_count(const CalorTimelineScene *scene)
{
  guint most = 0;

  for (guint result = 0; result < scene->data->timelines->len; result++) {
    guint count = calor_timeline_count_messages(scene->data->timelines->pdata[result],
                                                calor_timeline_scene_view(scene));

    most = MAX(most, count);
  }
  return most;
}

gboolean calor_message_lines_fit(const CalorTimelineScene *scene)
{
  guint n_ranks = 1, per_rank = calor_canvas_plot_width(scene->canvas) / LEAST_DISTANCE_PX;

  for (guint result = 0; result < scene->data->timelines->len; result++)
    n_ranks = MAX(n_ranks, calor_profile_result(scene->data->profile, result)->n_ranks);
  return calor_message_lines_count(scene) <= MIN((guint64)per_rank * n_ranks, MAX_LINES);
}

typedef struct {
  double x, y;
} Point;

/* Not clamped, so that a line keeps its slope when an end is out of sight. */
static Point point_of(const CalorTimelineScene *scene, guint lane, guint64 time_ns)
{
  const CalorViewport *viewport = calor_canvas_viewport(scene->canvas);
  GdkRectangle box = calor_timeline_scene_lane_box(scene, lane);
  double share = ((double)time_ns - viewport->start) / viewport->span;

  return (Point){ CALOR_TIMELINE_LABEL_WIDTH + share * calor_canvas_plot_width(scene->canvas),
                  box.y + box.height * 0.4 };
}

/* Cairo's coordinates end at a few million, which a long message passes in a close view. */
static Point cut_at_edges(Point end, Point other, int width)
{
  double x = CLAMP(end.x, 0, width + 2 * HEAD_PX);

  if (x == end.x || other.x == end.x)
    return end;
  return (Point){ x, end.y + (other.y - end.y) * (x - end.x) / (other.x - end.x) };
}

static void draw_line(CalorPainter *painter, Point from, Point to)
{
  const double spread = 0.4;
  Point start = cut_at_edges(from, to, painter->width),
        end = cut_at_edges(to, from, painter->width);
  double angle = atan2(from.y - to.y, from.x - to.x);
  cairo_t *cr = painter->cr;

  if (MAX(start.y, end.y) < 0 || MIN(start.y, end.y) > painter->height)
    return;
  cairo_move_to(cr, start.x, start.y);
  cairo_line_to(cr, end.x, end.y);
  cairo_stroke(cr);
  cairo_move_to(cr, end.x, end.y);
  cairo_line_to(cr, end.x + HEAD_PX * cos(angle - spread), end.y + HEAD_PX * sin(angle - spread));
  cairo_line_to(cr, end.x + HEAD_PX * cos(angle + spread), end.y + HEAD_PX * sin(angle + spread));
  cairo_fill(cr);
}

void calor_message_lines_draw(const CalorTimelineScene *scene, CalorPainter *painter)
{
  GdkRGBA color = calor_palette_tint(CALOR_COLOR_TEXT, 0.85);

  if (!calor_message_lines_count(scene) || !calor_message_lines_fit(scene))
    return;
  calor_painter_clip(painter, (GdkRectangle){ CALOR_TIMELINE_LABEL_WIDTH, scene->pinned_height,
                                              painter->width, painter->height });
  gdk_cairo_set_source_rgba(painter->cr, &color);
  cairo_set_line_width(painter->cr, 1);
  for (guint result = 0; result < scene->data->timelines->len; result++) {
    g_autoptr(GArray) messages = calor_timeline_messages(
        scene->data->timelines->pdata[result], calor_timeline_scene_view(scene), MAX_LINES);
    g_autofree guint *lanes = calor_timeline_scene_find_lanes(scene, result);

    for (guint i = 0; i < messages->len; i++) {
      const CalorMessage *message = &g_array_index(messages, CalorMessage, i);
      guint from = lanes[message->from_track], to = lanes[message->to_track];

      if (from && to && from != to)
        draw_line(painter, point_of(scene, from, message->span.start_ns),
                  point_of(scene, to, message->span.end_ns));
    }
  }
  cairo_restore(painter->cr);
}
