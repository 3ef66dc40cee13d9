/* Draws throughput, the sizes of memory or a counter along a lane. */
#include "timeline-scene.h"

#include <glib/gi18n.h>
#include <math.h>

#define KEY_SCALE 0.82

enum {
  /* Columns of one pixel show single calls as noise. */
  RATE_STEP_PX = 3,
  HEAD_ROOM_PX = 4,
  SWATCH_PX = 10,
  GAP_PX = 4,
};

typedef struct {
  double low, high;
} Scale;

/* The values of a curve, in columns that stay where they are during a pan. */
typedef struct {
  int x, step;
  guint count;
  double values[];
} Columns;

static Columns *read_columns(const CalorTimelineScene *scene, const CalorTimeline *timeline,
                             guint curve)
{
  const CalorViewport *viewport = calor_canvas_viewport(scene->canvas);
  gboolean is_level = calor_timeline_curve(timeline, curve)->is_level;
  int width = MAX(calor_canvas_plot_width(scene->canvas), 1), step = is_level ? 1 : RATE_STEP_PX;
  int x =
      CALOR_TIMELINE_LABEL_WIDTH - (int)(llround(viewport->start / viewport->span * width) % step);
  guint count = width / step + 2;
  g_autofree CalorCurvePoint *points = g_new(CalorCurvePoint, count);
  Columns *columns = g_malloc(sizeof *columns + count * sizeof(double));

  *columns = (Columns){ x, step, count };
  calor_timeline_read_curve(
      timeline, curve, calor_timeline_scene_pixels(scene, x, (int)count * step), points, count);
  for (guint i = 0; i < count; i++)
    columns->values[i] = is_level ? points[i].top : points[i].mean;
  return columns;
}

static double peak_of(const CalorTimelineScene *scene, const CalorTimeline *timeline, guint curve)
{
  CalorCurvePoint whole;

  calor_timeline_read_curve(timeline, curve, (CalorTimeSpan){ 0, scene->data->elapsed_ns }, &whole,
                            1);
  return whole.top;
}

/* All results share it. */
static Scale find_scale(const CalorTimelineScene *scene, const CalorLane *lane)
{
  Scale scale = { 0 };

  for (guint result = 0; result < scene->data->timelines->len; result++) {
    const CalorTimeline *timeline = scene->data->timelines->pdata[result];

    for (guint curve = 0; curve < calor_timeline_n_curves(timeline); curve++) {
      const CalorCurveInfo *info = calor_timeline_curve(timeline, curve);

      if (!g_str_equal(info->chart, lane->label))
        continue;
      if (info->is_level)
        scale.high = fmax(scale.high, peak_of(scene, timeline, curve));
      if (info->unit == CALOR_UNIT_BYTES)
        continue;

      g_autofree Columns *columns = read_columns(scene, timeline, curve);
      for (guint i = 0; i < columns->count; i++)
        scale =
            (Scale){ fmin(scale.low, columns->values[i]), fmax(scale.high, columns->values[i]) };
    }
  }
  return scale;
}

static const CalorCurveInfo *info_of(const CalorTimelineScene *scene, const CalorLane *lane,
                                     guint index)
{
  return calor_timeline_curve(scene->data->timelines->pdata[lane->result], lane->row + index);
}

static CalorColor color_of(const CalorCurveInfo *info)
{
  if (info->is_outline)
    return CALOR_COLOR_NOISE;
  return info->unit == CALOR_UNIT_NUMBER ? CALOR_COLOR_TASK : calor_metric_color(info->metric);
}

static int y_of(Scale scale, GdkRectangle box, double value)
{
  double share = scale.high > scale.low ? (value - scale.low) / (scale.high - scale.low) : 0;

  return box.y + box.height - (int)round(CLAMP(share, 0, 1) * (box.height - HEAD_ROOM_PX));
}

/* An area with a solid edge. The edge joins each column to the one before. */
static void draw_curve(CalorPainter *painter, const CalorCurveInfo *info, const Columns *columns,
                       Scale scale, GdkRectangle box)
{
  guint32 *pixels = g_new0(guint32, (gsize)box.width * box.height);
  guint32 edge = calor_pixel_of(calor_palette_color(color_of(info)));
  guint32 area = info->is_outline ? 0 : calor_pixel_of(calor_palette_tint(color_of(info), 0.35));
  int base = y_of(scale, box, 0) - box.y, last = -1;

  for (int x = 0; x < box.width; x++) {
    guint column = (guint)(box.x + x - columns->x) / columns->step;
    double value = columns->values[MIN(column, columns->count - 1)];

    if (isnan(value) || (!info->is_level && value < 1)) {
      last = -1;
      continue;
    }

    int y = MIN(y_of(scale, box, value) - box.y, box.height - 1);
    last = last < 0 ? y : last;
    for (int row = MIN(y, base); row < MAX(y, base); row++)
      pixels[row * box.width + x] = area;
    for (int row = MIN(y, last) - 1; row <= MAX(y, last); row++)
      pixels[MAX(row, 0) * box.width + x] = edge;
    last = y;
  }
  calor_painter_take_pixels(painter, pixels, box.height, box);
}

static void mark_peak(CalorPainter *painter, const Columns *columns, double peak, Scale scale,
                      GdkRectangle box, int line)
{
  guint column = 0;

  while (column < columns->count && !(columns->values[column] >= peak))
    column++;
  if (column == columns->count || peak <= 0)
    return;

  g_autofree char *size = calor_value_format(peak, CALOR_UNIT_BYTES);
  g_autofree char *text = g_strdup_printf(_("Peak heap %s"), size);
  int x = columns->x + (int)column, y = y_of(scale, box, peak);
  int width = calor_painter_measure(painter, text) + 2 * GAP_PX;
  GdkRectangle label = { x - width - GAP_PX >= box.x ? x - width - GAP_PX : x + 2 * GAP_PX,
                         CLAMP(y - line / 2, box.y, box.y + box.height - line), width, line };

  calor_painter_fill(painter, calor_palette_tint(CALOR_COLOR_BACKGROUND, 0.75), label);
  calor_painter_text(painter, text, CALOR_TEXT_CENTERED, label);
  calor_painter_fill(painter, calor_palette_tint(CALOR_COLOR_TEXT, 0.5),
                     (GdkRectangle){ x, y, 1, box.y + box.height - y });
  cairo_arc(painter->cr, x + 0.5, y, 3, 0, 2 * G_PI);
  cairo_fill(painter->cr);
}

void calor_lane_chart_draw(const CalorTimelineScene *scene, CalorPainter *painter,
                           const CalorLane *lane, GdkRectangle box)
{
  const CalorTimeline *timeline = scene->data->timelines->pdata[lane->result];
  Scale scale = find_scale(scene, lane);

  for (guint i = lane->n_rows; i-- > 0;) {
    const CalorCurveInfo *info = info_of(scene, lane, i);
    g_autofree Columns *columns = read_columns(scene, timeline, lane->row + i);

    draw_curve(painter, info, columns, scale, box);
    if (info->metric == CALOR_METRIC_ALLOCATED_BYTES && !info->is_outline)
      mark_peak(painter, columns, peak_of(scene, timeline, lane->row + i), scale, box,
                calor_canvas_line_height(scene->canvas));
  }
}

void calor_lane_chart_draw_key(const CalorTimelineScene *scene, CalorPainter *painter,
                               const CalorLane *lane, GdkRectangle box)
{
  GdkRectangle room = { 0, 0, (int)(box.width / KEY_SCALE), (int)(box.height / KEY_SCALE) };

  cairo_save(painter->cr);
  cairo_translate(painter->cr, box.x, box.y);
  cairo_scale(painter->cr, KEY_SCALE, KEY_SCALE);
  for (guint i = 0; i < lane->n_rows && room.width > 2 * SWATCH_PX; i++) {
    const CalorCurveInfo *info = info_of(scene, lane, i);
    int height = info->is_outline ? 3 : SWATCH_PX, used = SWATCH_PX + GAP_PX;

    calor_painter_fill(painter, calor_palette_color(color_of(info)),
                       (GdkRectangle){ room.x, (room.height - height) / 2, SWATCH_PX, height });
    used += calor_painter_text(painter, info->title, CALOR_TEXT_PLAIN,
                               (GdkRectangle){ room.x + used, 0, room.width - used, room.height });
    room.x += used + 2 * GAP_PX;
    room.width -= used + 2 * GAP_PX;
  }
  cairo_restore(painter->cr);
}

char *calor_lane_chart_describe_scale(const CalorTimelineScene *scene, const CalorLane *lane)
{
  Scale scale = find_scale(scene, lane);
  CalorUnit unit = info_of(scene, lane, 0)->unit;
  g_autofree char *low = calor_value_format(scale.low, unit);
  g_autofree char *high = calor_value_format(scale.high, unit);

  return unit == CALOR_UNIT_NUMBER && scale.low < 0 ? g_strdup_printf(_("%s to %s"), low, high)
                                                    : g_steal_pointer(&high);
}
