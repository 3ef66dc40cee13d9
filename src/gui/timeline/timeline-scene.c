#include "timeline-scene.h"

#include <math.h>

static guint n_usages(const CalorTimelineScene *scene)
{
  return scene->data->timelines->len;
}

int calor_timeline_scene_arrange(CalorTimelineScene *scene, int height)
{
  int line = calor_canvas_line_height(scene->canvas), room = height - CALOR_TIMELINE_RULER_HEIGHT;
  int n_others, usages_height, share;

  if (!scene->data)
    return 0;
  n_others = scene->lanes->len - n_usages(scene);
  share = room / (int)(n_usages(scene) + 3);
  scene->usage_height =
      scene->is_compact ? CLAMP(share, line + 12, 3 * line) : CLAMP(share, 2 * line + 8, 6 * line);
  usages_height = n_usages(scene) * scene->usage_height;
  share = (room - usages_height) / MAX(n_others, 1);
  scene->lane_height = CLAMP(share, line + 3, scene->is_compact ? line + 12 : 3 * line);
  scene->pinned_height = CALOR_TIMELINE_RULER_HEIGHT;
  if (2 * usages_height <= room)
    scene->pinned_height += usages_height;
  return CALOR_TIMELINE_RULER_HEIGHT + usages_height + n_others * scene->lane_height;
}

const CalorLane *calor_timeline_scene_lane(const CalorTimelineScene *scene, guint lane)
{
  return &g_array_index(scene->lanes, CalorLane, lane);
}

/* How far what is at `y` of the drawing or of the screen has scrolled. */
static int scroll_at(const CalorTimelineScene *scene, int y)
{
  return y < scene->pinned_height ? 0 : calor_canvas_scroll_offset(scene->canvas);
}

GdkRectangle calor_timeline_scene_lane_box(const CalorTimelineScene *scene, guint lane)
{
  guint usages_above = MIN(lane, n_usages(scene));
  int y = CALOR_TIMELINE_RULER_HEIGHT + usages_above * scene->usage_height
          + (lane - usages_above) * scene->lane_height;

  return (GdkRectangle){ 0, y - scroll_at(scene, y),
                         gtk_widget_get_width(GTK_WIDGET(scene->canvas)),
                         lane < n_usages(scene) ? scene->usage_height : scene->lane_height };
}

guint calor_timeline_scene_lane_at(const CalorTimelineScene *scene, int y)
{
  int usages_height;
  guint lane;

  if (!scene->data || y < CALOR_TIMELINE_RULER_HEIGHT)
    return G_MAXUINT;
  usages_height = n_usages(scene) * scene->usage_height;
  y += scroll_at(scene, y) - CALOR_TIMELINE_RULER_HEIGHT;
  if (y < usages_height)
    return y / scene->usage_height;
  lane = n_usages(scene) + (y - usages_height) / scene->lane_height;
  return lane < scene->lanes->len ? lane : G_MAXUINT;
}

guint *calor_timeline_scene_find_lanes(const CalorTimelineScene *scene, guint result)
{
  guint *lanes = g_new0(guint, calor_timeline_n_tracks(scene->data->timelines->pdata[result]));

  for (guint i = 0; i < scene->lanes->len; i++) {
    const CalorLane *lane = calor_timeline_scene_lane(scene, i);

    if (lane->result != result || !calor_lane_track(scene->data, lane))
      continue;
    for (guint track = lane->first_track; track < lane->first_track + lane->n_tracks; track++)
      lanes[track] = i;
  }
  return lanes;
}

CalorTimeSpan calor_timeline_scene_view(const CalorTimelineScene *scene)
{
  const CalorViewport *viewport = calor_canvas_viewport(scene->canvas);

  return (CalorTimeSpan){ viewport->start, viewport->start + viewport->span };
}

gboolean calor_timeline_scene_has_selection(const CalorTimelineScene *scene)
{
  return scene->has_cursor && scene->has_time && fabs(scene->cursor_ns - scene->anchor_ns) >= 1;
}

CalorTimeSpan calor_timeline_scene_span_around(const CalorTimelineScene *scene, double time_ns)
{
  double reach_ns =
      2 * calor_canvas_viewport(scene->canvas)->span / calor_canvas_plot_width(scene->canvas);

  return (CalorTimeSpan){ MAX(time_ns - reach_ns, 0), time_ns + reach_ns + 1 };
}

CalorTimeSpan calor_timeline_scene_cursor_span(const CalorTimelineScene *scene)
{
  if (scene->has_cursor && !scene->has_time)
    return calor_timeline_scene_lane(scene, scene->cursor_lane)->life;
  if (!calor_timeline_scene_has_selection(scene))
    return calor_timeline_scene_span_around(scene, scene->cursor_ns);
  return (CalorTimeSpan){ MIN(scene->cursor_ns, scene->anchor_ns),
                          MAX(scene->cursor_ns, scene->anchor_ns) };
}

CalorTimeSpan calor_timeline_scene_pixels(const CalorTimelineScene *scene, int x, int width)
{
  const CalorViewport *viewport = calor_canvas_viewport(scene->canvas);
  double pixel_ns = viewport->span / calor_canvas_plot_width(scene->canvas);
  double first = round(viewport->start / pixel_ns) + x - CALOR_TIMELINE_LABEL_WIDTH;

  return (CalorTimeSpan){ MAX(first, 0) * pixel_ns, (first + width) * pixel_ns };
}
