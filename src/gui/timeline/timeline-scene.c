#include "timeline-scene.h"

#include "bisect.h"

#include <math.h>

static guint n_usages(const CalorTimelineScene *scene)
{
  return scene->data->timelines->len;
}

static int height_of(const CalorTimelineScene *scene, const guint *counts)
{
  int height = 0;

  for (CalorLaneSize size = 0; size < CALOR_N_SIZES; size++)
    height += (int)counts[size] * scene->heights[size];
  return height;
}

int calor_timeline_scene_arrange(CalorTimelineScene *scene, int height)
{
  int line = calor_canvas_line_height(scene->canvas), room = height - CALOR_TIMELINE_RULER_HEIGHT;
  int *heights = scene->heights;
  guint counts[CALOR_N_SIZES];

  if (!scene->data)
    return 0;

  const CalorLane *last = calor_timeline_scene_lane(scene, scene->lanes->len - 1);
  memcpy(counts, last->n_above, sizeof counts);
  counts[calor_lane_size(last)]++;

  int share = room / (int)(n_usages(scene) + 2 * counts[CALOR_SIZE_CHART] + 3);
  heights[CALOR_SIZE_USAGE] =
      scene->is_compact ? CLAMP(share, line + 12, 3 * line) : CLAMP(share, 2 * line + 8, 6 * line);
  heights[CALOR_SIZE_CHART] = CLAMP(2 * share, 2 * line + 6, 8 * line);
  heights[CALOR_SIZE_BAND] = line + (scene->is_compact ? 3 : 7);
  heights[CALOR_SIZE_THREAD] = 0;
  share = (room - height_of(scene, counts)) / (int)MAX(counts[CALOR_SIZE_THREAD], 1);
  heights[CALOR_SIZE_THREAD] = CLAMP(share, line + 3, scene->is_compact ? line + 12 : 3 * line);

  int usages_height = (int)n_usages(scene) * heights[CALOR_SIZE_USAGE];
  scene->pinned_height = CALOR_TIMELINE_RULER_HEIGHT;
  if (2 * usages_height <= room)
    scene->pinned_height += usages_height;
  return CALOR_TIMELINE_RULER_HEIGHT + height_of(scene, counts);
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

GdkRectangle calor_timeline_scene_lane_box(const CalorTimelineScene *scene, guint index)
{
  const CalorLane *lane = calor_timeline_scene_lane(scene, index);
  int y = CALOR_TIMELINE_RULER_HEIGHT + height_of(scene, lane->n_above);

  return (GdkRectangle){ 0, y - scroll_at(scene, y),
                         gtk_widget_get_width(GTK_WIDGET(scene->canvas)),
                         scene->heights[calor_lane_size(lane)] };
}

static int bottom_of(const CalorTimelineScene *scene, guint index)
{
  const CalorLane *lane = calor_timeline_scene_lane(scene, index);

  return height_of(scene, lane->n_above) + scene->heights[calor_lane_size(lane)];
}

guint calor_timeline_scene_lane_at(const CalorTimelineScene *scene, int y)
{
  if (!scene->data || y < CALOR_TIMELINE_RULER_HEIGHT)
    return G_MAXUINT;
  y += scroll_at(scene, y) - CALOR_TIMELINE_RULER_HEIGHT;

  guint lane = CALOR_BISECT(i, scene->lanes->len, bottom_of(scene, i) <= y);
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
