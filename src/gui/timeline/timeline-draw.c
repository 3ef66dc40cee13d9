#include "timeline-scene.h"

#include "ruler.h"
#include "usage-graph.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  PLOT_X = CALOR_TIMELINE_LABEL_WIDTH,
  RULER_HEIGHT = CALOR_TIMELINE_RULER_HEIGHT,
  PADDING = 8,
  INDENT = 14,
  MIN_LABEL_DISTANCE = 80,
  MAX_LEVEL_LINES = 8,
  /* Columns of one pixel show single samples as noise. */
  THREAD_BUCKET_WIDTH = 2,
  SUM_BUCKET_WIDTH = 4,
};

static GdkRGBA line_color(void)
{
  return calor_palette_tint(CALOR_COLOR_TEXT, 0.14);
}

/* The part of `box` in the plot that a span covers; at least a pixel. */
static GdkRectangle box_of(const CalorTimelineScene *scene, CalorTimeSpan span, GdkRectangle box)
{
  int start = calor_canvas_x_of(scene->canvas, span.start_ns);
  int end = MAX(calor_canvas_x_of(scene->canvas, span.end_ns), start + 1);

  start = MAX(start, PLOT_X);
  return (GdkRectangle){ start, box.y, MIN(end, box.x + box.width) - start, box.height };
}

static void draw_triangle(CalorPainter *painter, GdkRGBA color, int x, int y, gboolean points_down)
{
  cairo_t *cr = painter->cr;

  cairo_save(cr);
  cairo_translate(cr, x, y);
  cairo_rotate(cr, points_down ? 0 : -G_PI_2);
  cairo_move_to(cr, -4, -2);
  cairo_line_to(cr, 4, -2);
  cairo_line_to(cr, 0, 3);
  gdk_cairo_set_source_rgba(cr, &color);
  cairo_fill(cr);
  cairo_restore(cr);
}

static void draw_ruler(const CalorTimelineScene *scene, CalorPainter *painter)
{
  const CalorViewport *viewport = calor_canvas_viewport(scene->canvas);
  int width = calor_canvas_plot_width(scene->canvas);
  CalorRuler ruler = calor_ruler_choose(viewport->span / width * MIN_LABEL_DISTANCE);
  guint64 first_ns = (guint64)viewport->start / ruler.step_ns * ruler.step_ns;

  calor_painter_clip(painter, (GdkRectangle){ PLOT_X, 0, width, painter->height });
  for (guint64 time_ns = first_ns;
       time_ns >= first_ns && time_ns <= viewport->start + viewport->span;
       time_ns += ruler.minor_step_ns) {
    int x = calor_canvas_x_of(scene->canvas, time_ns);
    gboolean has_label = time_ns % ruler.step_ns == 0;
    int length = has_label ? RULER_HEIGHT - 8 : 4;
    g_autofree char *label = has_label ? calor_ruler_label(ruler, time_ns) : NULL;

    calor_painter_fill(painter, calor_palette_tint(CALOR_COLOR_TEXT, 0.3),
                       (GdkRectangle){ x, RULER_HEIGHT - length, 1, length });
    if (!has_label)
      continue;
    calor_painter_fill(painter, calor_palette_tint(CALOR_COLOR_TEXT, 0.06),
                       (GdkRectangle){ x, RULER_HEIGHT, 1, painter->height });
    if (x + 4 + calor_painter_measure(painter, label) <= painter->width)
      calor_painter_text(painter, label, CALOR_TEXT_DIM,
                         (GdkRectangle){ x + 4, 2, MIN_LABEL_DISTANCE, RULER_HEIGHT - 5 });
  }
  cairo_restore(painter->cr);
  calor_painter_fill(painter, line_color(),
                     (GdkRectangle){ 0, RULER_HEIGHT - 1, painter->width, 1 });
}

static float full_cpus(const CalorTimelineScene *scene, const CalorLane *lane)
{
  guint n_cpus = scene->data->max_cpus;

  return calor_lane_track(scene->data, lane) ? MIN(n_cpus, lane->n_busy) : n_cpus;
}

static void draw_levels(CalorPainter *painter, GdkRectangle box, guint n_cpus)
{
  if (n_cpus > MAX_LEVEL_LINES || (int)n_cpus * 8 > box.height)
    return;
  for (guint i = 1; i < n_cpus; i++)
    calor_painter_fill(painter, calor_palette_tint(CALOR_COLOR_BACKGROUND, 0.55),
                       (GdkRectangle){ box.x, box.y + box.height * i / n_cpus, box.width, 1 });
}

static CalorBucket *read_buckets(const CalorTimelineScene *scene, const CalorLane *lane,
                                 CalorUsageGraph *graph)
{
  const CalorViewport *viewport = calor_canvas_viewport(scene->canvas);
  double pixel_ns = viewport->span / calor_canvas_plot_width(scene->canvas);
  guint n_buckets = graph->box.width / graph->bucket_width + 2;
  CalorBucket *buckets = g_new(CalorBucket, n_buckets);

  graph->first_offset =
      (llround(viewport->start / pixel_ns) + graph->box.x - PLOT_X) % graph->bucket_width;
  calor_lane_read(scene->data, lane,
                  calor_timeline_scene_pixels(scene, graph->box.x - graph->first_offset,
                                              n_buckets * graph->bucket_width),
                  buckets, n_buckets);
  return buckets;
}

static void draw_graph(const CalorTimelineScene *scene, CalorPainter *painter,
                       const CalorLane *lane, GdkRectangle box)
{
  gboolean has_waits = calor_timeline_data_has_waits(scene->data, lane->result);
  CalorUsageGraph graph = {
    .bucket_width = lane->kind == CALOR_LANE_THREAD ? THREAD_BUCKET_WIDTH : SUM_BUCKET_WIDTH,
    .full_cpus = full_cpus(scene, lane),
    .shows_waits = lane->kind == CALOR_LANE_THREAD,
    .shows_calls = calor_lane_track(scene->data, lane) != NULL,
    .box = box_of(scene, lane->life, (GdkRectangle){ 0, box.y + 2, box.width, box.height - 3 }),
    .band_height = CLAMP(box.height / 5, 4, 7),
  };
  GdkRectangle columns = graph.box;
  g_autofree CalorBucket *buckets = NULL;

  if (graph.box.width <= 0)
    return;
  if (lane->kind == CALOR_LANE_REGIONS || calor_lane_size(lane) == CALOR_SIZE_BAND) {
    calor_lane_bands_draw(scene, painter, lane, graph.box);
    return;
  }
  if (lane->kind == CALOR_LANE_CHART) {
    calor_lane_chart_draw(scene, painter, lane, graph.box);
    return;
  }
  graph.buckets = buckets = read_buckets(scene, lane, &graph);
  columns.height -= graph.band_height;
  calor_painter_fill(
      painter, calor_palette_color(has_waits ? CALOR_COLOR_OFF_CPU : CALOR_COLOR_WAITING), columns);
  calor_usage_graph_draw(&graph, painter);
  if (lane->kind == CALOR_LANE_USAGE)
    draw_levels(painter, columns, graph.full_cpus);
}

static void draw_pauses(const CalorTimelineScene *scene, CalorPainter *painter,
                        const CalorLane *lane, GdkRectangle box)
{
  const GArray *pauses = calor_timeline_data_run(scene->data, lane->result)->pauses;

  for (guint i = 0; i < pauses->len; i++) {
    GdkRectangle pause = box_of(scene, g_array_index(pauses, CalorTimeSpan, i), box);

    calor_painter_fill(painter, calor_palette_mix(CALOR_COLOR_BACKGROUND, CALOR_COLOR_TEXT, 0.1),
                       pause);
    if (lane->kind == CALOR_LANE_USAGE && pause.width > calor_painter_measure(painter, _("Paused")))
      calor_painter_text(painter, _("Paused"), CALOR_TEXT_DIM | CALOR_TEXT_CENTERED, pause);
  }
}

static void draw_marks(const CalorTimelineScene *scene, CalorPainter *painter,
                       const CalorLane *lane, GdkRectangle box)
{
  const GArray *marks = calor_timeline_data_run(scene->data, lane->result)->marks;
  GdkRGBA color = calor_palette_color(CALOR_COLOR_TEXT);
  int last_x = PLOT_X - 1;

  for (guint i = 0; i < marks->len; i++) {
    int x = calor_canvas_x_of(scene->canvas, g_array_index(marks, guint64, i));

    if (x < PLOT_X || x >= box.width || x == last_x)
      continue;
    calor_painter_fill(painter, color, (GdkRectangle){ x, box.y, 1, box.height });
    if (lane->kind == CALOR_LANE_USAGE)
      draw_triangle(painter, color, x, box.y + 2, TRUE);
    last_x = x;
  }
}

static char *lane_detail(const CalorTimelineScene *scene, const CalorLane *lane)
{
  guint n_cpus = scene->data->max_cpus;

  if (lane->kind == CALOR_LANE_USAGE)
    return g_strdup_printf(ngettext("%u CPU", "%u CPUs", n_cpus), n_cpus);
  if (lane->kind == CALOR_LANE_CHART)
    return calor_lane_chart_describe_scale(scene, lane);
  if (lane->kind == CALOR_LANE_TASKS && lane->is_collapsed)
    return g_strdup_printf(ngettext("%u level", "%u levels", lane->n_rows), lane->n_rows);
  return lane->is_collapsed ? g_strdup_printf("%u", lane->n_tracks) : NULL;
}

static void draw_label(const CalorTimelineScene *scene, CalorPainter *painter,
                       const CalorLane *lane, GdkRectangle box)
{
  g_autofree char *detail = lane_detail(scene, lane);
  const CalorTrack *track = calor_lane_track(scene->data, lane);
  CalorTextStyle style = lane->kind == CALOR_LANE_THREAD ? CALOR_TEXT_PLAIN : CALOR_TEXT_BOLD;

  if (lane->kind == CALOR_LANE_TASKS && lane->row > 0)
    return;
  if (lane->kind == CALOR_LANE_TASKS)
    style = CALOR_TEXT_DIM;
  box.x = PADDING + lane->indent * INDENT;
  if (calor_lane_key(lane)) {
    draw_triangle(painter, calor_palette_tint(CALOR_COLOR_TEXT, 0.7), box.x + 4,
                  box.y + box.height / 2, !lane->is_collapsed);
    box.x += INDENT;
  }
  box.width = PLOT_X - PADDING - box.x;
  if (lane->kind == CALOR_LANE_CHART && lane->n_rows > 1) {
    int line = calor_canvas_line_height(scene->canvas);

    box = (GdkRectangle){ box.x, box.y + box.height / 2, box.width, line };
    calor_lane_chart_draw_key(scene, painter, lane, box);
    box.y -= line;
  }
  if (detail)
    box.width -= calor_painter_text(painter, detail, CALOR_TEXT_DIM | CALOR_TEXT_RIGHT, box) + 4;
  if (lane->kind == CALOR_LANE_THREAD && track->cpu_time_s == 0)
    style |= CALOR_TEXT_DIM;
  calor_painter_text(painter, lane->label, style, box);
}

static void draw_lane(const CalorTimelineScene *scene, CalorPainter *painter, guint index)
{
  const CalorLane *lane = calor_timeline_scene_lane(scene, index);
  GdkRectangle box = calor_timeline_scene_lane_box(scene, index);
  gboolean is_heading = lane->kind == CALOR_LANE_RESULT || lane->kind == CALOR_LANE_PROCESS;

  if (is_heading)
    calor_painter_fill(painter, calor_palette_tint(CALOR_COLOR_TEXT, 0.05), box);
  if (scene->has_cursor && index == scene->cursor_lane)
    calor_painter_fill(painter, calor_palette_tint(CALOR_COLOR_ACCENT, 0.2),
                       (GdkRectangle){ 0, box.y, PLOT_X, box.height });
  draw_label(scene, painter, lane, box);
  /* An open heading would repeat what is below it. */
  if (!is_heading || lane->is_collapsed)
    draw_graph(scene, painter, lane, box);
  draw_pauses(scene, painter, lane, box);
  draw_marks(scene, painter, lane, box);
  if (lane->kind == CALOR_LANE_USAGE || lane->kind == CALOR_LANE_CHART)
    calor_painter_fill(painter, line_color(),
                       (GdkRectangle){ 0, box.y + box.height - 1, box.width, 1 });
}

static void draw_lanes(const CalorTimelineScene *scene, CalorPainter *painter, int top, int bottom)
{
  if (bottom <= top)
    return;
  calor_painter_clip(painter, (GdkRectangle){ 0, top, painter->width, bottom - top });
  for (guint lane = calor_timeline_scene_lane_at(scene, top),
             last = calor_timeline_scene_lane_at(scene, bottom - 1);
       lane < scene->lanes->len && lane <= last; lane++)
    draw_lane(scene, painter, lane);
  cairo_restore(painter->cr);
}

static void draw_filtered_times(const CalorTimelineScene *scene, CalorPainter *painter)
{
  int start = PLOT_X;

  for (int x = PLOT_X; x <= painter->width; x++) {
    double time_ns = calor_canvas_position_at(scene->canvas, x + 0.5);

    if (x < painter->width && !calor_timeline_data_includes(scene->data, time_ns))
      continue;
    calor_painter_fill(painter, calor_palette_tint(CALOR_COLOR_FILTERED_OUT, 0.35),
                       (GdkRectangle){ start, 0, x - start, RULER_HEIGHT });
    if (x > start) {
      GdkRGBA veil = calor_palette_mix(CALOR_COLOR_BACKGROUND, CALOR_COLOR_FILTERED_OUT, 0.45);

      veil.alpha = 0.78f;
      calor_painter_fill(painter, veil,
                         (GdkRectangle){ start, RULER_HEIGHT, x - start, painter->height });
    }
    start = x + 1;
  }
}

static void draw_cursor(const CalorTimelineScene *scene, CalorPainter *painter)
{
  const double edges_ns[] = { scene->anchor_ns, scene->cursor_ns };
  GdkRectangle everything = { 0, 0, painter->width, painter->height };

  if (calor_timeline_scene_has_selection(scene))
    calor_painter_fill(painter, calor_palette_tint(CALOR_COLOR_ACCENT, 0.22),
                       box_of(scene, calor_timeline_scene_cursor_span(scene), everything));
  for (guint i = 0; i < G_N_ELEMENTS(edges_ns); i++) {
    int x = calor_canvas_x_of(scene->canvas, edges_ns[i]);

    if (x >= PLOT_X && x <= painter->width)
      calor_painter_fill(painter, calor_palette_color(CALOR_COLOR_ACCENT),
                         (GdkRectangle){ MIN(x, painter->width - 1), 0, 1, painter->height });
  }
}

void calor_timeline_scene_draw(const CalorTimelineScene *scene, CalorPainter *painter)
{
  if (!scene->data)
    return;
  draw_ruler(scene, painter);
  draw_lanes(scene, painter, RULER_HEIGHT, scene->pinned_height);
  draw_lanes(scene, painter, scene->pinned_height, painter->height);
  calor_transitions_draw(scene, painter);
  calor_message_lines_draw(scene, painter);
  if (scene->data->filter->times->len > 0)
    draw_filtered_times(scene, painter);
  calor_painter_fill(painter, line_color(), (GdkRectangle){ PLOT_X - 1, 0, 1, painter->height });
  if (scene->has_cursor && scene->has_time)
    draw_cursor(scene, painter);
}
