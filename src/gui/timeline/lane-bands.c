/* Draws the instances of OpenMP regions, tasks or frames along a lane. */
#include "timeline-scene.h"

#include "wording.h"

#include <math.h>

enum {
  LEAST_DIVIDED_PX = 4,
  LEAST_LABELLED_PX = 44,
  PADDING = 4,
  STRIP_PX = 3,
};

static guint32 group_of(const CalorBand *band)
{
  return band->segment ? band->segment->group.id : 0;
}

static gboolean is_selected(const CalorTimelineScene *scene, const CalorInterval *event)
{
  return calor_group_equal(event->group, scene->data->highlight.group);
}

/* Neighbours are often different regions, which get different shades. */
static GdkRGBA color_region(const CalorTimelineScene *scene, const CalorInterval *segment)
{
  static const double shades[] = { 0.5, 0.75, 0.3 };

  if (is_selected(scene, segment))
    return calor_palette_tint(CALOR_COLOR_HIGHLIGHT, 0.6);
  return calor_palette_tint(CALOR_COLOR_REGION, shades[segment->group.id % G_N_ELEMENTS(shades)]);
}

/* Steps of the golden angle keep the hues of any few types apart. */
static GdkRGBA color_task(const CalorInterval *task)
{
  GdkRGBA color = { .alpha = 0.5f };

  gtk_hsv_to_rgb((float)fmod(task->group.id * 0.381966 + 0.4, 1), 0.62f, 0.86f, &color.red,
                 &color.green, &color.blue);
  return color;
}

static GdkRGBA color_frame(CalorFrameCondition wanted, const CalorInterval *frame)
{
  double length_ns = 1e9 * frame->time_s / (double)MAX(frame->count, 1);

  if (length_ns < (double)wanted.shortest_ns || (wanted.only_slow && !frame->is_slow)
      || (wanted.longest_ns > 0 && length_ns >= (double)wanted.longest_ns))
    return calor_palette_tint(CALOR_COLOR_FILTERED_OUT, 0.6);
  return calor_palette_tint(frame->is_slow ? CALOR_COLOR_SLOWER : CALOR_COLOR_TASK, 0.5);
}

static GdkRGBA color_of(const CalorTimelineScene *scene, const CalorLane *lane,
                        const CalorBand *band)
{
  GdkRGBA color = lane->kind == CALOR_LANE_REGIONS ? color_region(scene, band->segment)
                  : lane->kind == CALOR_LANE_TASKS
                      ? color_task(band->segment)
                      : color_frame(scene->data->filter->frames, band->segment);

  color.alpha *= CLAMP(band->share, 0.25f, 1);
  return color;
}

static void fill_bands(const CalorTimelineScene *scene, CalorPainter *painter,
                       const CalorLane *lane, const CalorBand *bands, GdkRectangle box)
{
  guint32 *pixels = g_new0(guint32, box.width);

  for (int x = 0, start = 0; x < box.width; x++) {
    if (bands[x].segment != bands[start].segment) {
      if (x - start >= LEAST_DIVIDED_PX)
        pixels[x - 1] = 0;
      start = x;
    }
    if (bands[x].segment)
      pixels[x] = calor_pixel_of(color_of(scene, lane, &bands[x]));
  }
  calor_painter_take_pixels(painter, pixels, 1, box);
}

/* A strip above slow frames, and one under the selection, so that neither needs its colour. */
static void add_strips(const CalorTimelineScene *scene, CalorPainter *painter,
                       const CalorBand *bands, GdkRectangle box)
{
  guint32 *above = g_new0(guint32, box.width), *below = g_new0(guint32, box.width);
  guint32 slow = calor_pixel_of(calor_palette_color(CALOR_COLOR_SLOWER));
  guint32 selected = calor_pixel_of(calor_palette_color(CALOR_COLOR_HIGHLIGHT));

  for (int x = 0; x < box.width; x++) {
    above[x] = bands[x].segment && bands[x].segment->is_slow ? slow : 0;
    below[x] = bands[x].segment && is_selected(scene, bands[x].segment) ? selected : 0;
  }
  calor_painter_take_pixels(painter, above, 1, (GdkRectangle){ box.x, box.y, box.width, STRIP_PX });
  calor_painter_take_pixels(
      painter, below, 1,
      (GdkRectangle){ box.x, box.y + box.height - STRIP_PX, box.width, STRIP_PX });
}

/* The segments of one region share a label, as do sums of short tasks. */
static gboolean shares_label(const CalorLane *lane, const CalorBand *first, const CalorBand *next)
{
  if (lane->kind == CALOR_LANE_REGIONS || (first->segment && first->segment->is_sum))
    return group_of(first) == group_of(next);
  return first->segment == next->segment;
}

static void label_bands(const CalorTimelineScene *scene, CalorPainter *painter,
                        const CalorLane *lane, const CalorBand *bands, GdkRectangle box)
{
  for (int start = 0, end = 0; start < box.width; start = end) {
    const CalorInterval *event = bands[start].segment;

    while (end < box.width && shares_label(lane, &bands[start], &bands[end]))
      end++;
    if (!event || end - start < LEAST_LABELLED_PX)
      continue;

    g_autofree char *label = lane->kind == CALOR_LANE_FRAMES && !event->is_sum
                                 ? calor_duration_format(event->time_s * 1e9)
                                 : calor_group_label(scene->data->profile, event->group);
    calor_painter_text(
        painter, label, CALOR_TEXT_PLAIN,
        (GdkRectangle){ box.x + start + PADDING, box.y, end - start - 2 * PADDING, box.height });
  }
}

static void read_events(const CalorTimelineData *data, const CalorLane *lane, CalorTimeSpan span,
                        CalorBand *bands, int n_bands)
{
  double pixel_ns = (double)(span.end_ns - span.start_ns) / n_bands;

  for (int x = 0; x < n_bands; x++) {
    const CalorInterval *event =
        calor_lane_interval(data, lane,
                            (CalorTimeSpan){ span.start_ns + (guint64)(x * pixel_ns),
                                             span.start_ns + (guint64)((x + 1) * pixel_ns) });

    bands[x] = (CalorBand){ 1, event };
    if (event && event->is_sum)
      bands[x].share =
          (float)(1e9 * event->time_s / (double)(event->span.end_ns - event->span.start_ns));
  }
}

void calor_lane_bands_draw(const CalorTimelineScene *scene, CalorPainter *painter,
                           const CalorLane *lane, GdkRectangle box)
{
  g_autofree CalorBand *bands = g_new(CalorBand, box.width);
  CalorTimeSpan span = calor_timeline_scene_pixels(scene, box.x, box.width);

  if (lane->kind == CALOR_LANE_REGIONS)
    calor_timeline_read_bands(scene->data->timelines->pdata[lane->result], span, bands, box.width);
  else
    read_events(scene->data, lane, span, bands, box.width);
  fill_bands(scene, painter, lane, bands, box);
  if (lane->kind != CALOR_LANE_REGIONS)
    add_strips(scene, painter, bands, box);
  label_bands(scene, painter, lane, bands, box);
}
