#include "flame-scene.h"

enum {
  PADDING = 4,
  MIN_LABEL_WIDTH = 34,
  MIN_WIDTH_FOR_FIGURE = 90,
  MIN_WIDTH_FOR_GAP = 3,
};

/* Turns a y of the widget into a distance from the root's edge, and back. */
static int from_root_edge(const CalorFlameScene *scene, int y)
{
  return scene->data->is_inverted ? y : gtk_widget_get_height(GTK_WIDGET(scene->canvas)) - 1 - y;
}

GdkRectangle calor_flame_scene_box(const CalorFlameScene *scene, const CalorFrameBox *frame)
{
  int left = MAX(calor_canvas_x_of(scene->canvas, frame->start), 0);
  int right =
      MIN(calor_canvas_x_of(scene->canvas, frame->end), calor_canvas_plot_width(scene->canvas));
  int near = frame->depth * scene->level_height - calor_canvas_scroll_offset(scene->canvas);
  int top = MIN(from_root_edge(scene, near), from_root_edge(scene, near + scene->level_height - 1));

  return (GdkRectangle){ left, top, right - left, scene->level_height };
}

static guint depth_at(const CalorFlameScene *scene, int distance)
{
  return MAX(distance + calor_canvas_scroll_offset(scene->canvas), 0) / scene->level_height;
}

const CalorFrameBox *calor_flame_scene_frame_at(const CalorFlameScene *scene, int x, int y)
{
  const CalorFlameGraph *graph = scene->data ? scene->data->graph : NULL;

  if (!graph)
    return NULL;
  return calor_flame_graph_frame(
      graph, calor_flame_graph_at(graph, depth_at(scene, from_root_edge(scene, y)),
                                  calor_canvas_position_at(scene->canvas, x + 0.5)));
}

guint calor_flame_scene_cursor(const CalorFlameScene *scene)
{
  return scene->data ? calor_flame_graph_find(scene->data->graph, scene->cursor) : CALOR_NO_FRAME;
}

/* A narrow frame would say "std::…" and no more. */
static const char *drop_scopes(CalorPainter *painter, const char *name, int width)
{
  const char *scope_end;

  while ((scope_end = strstr(name, "::")) && calor_painter_measure(painter, name) > width)
    name = scope_end + strlen("::");
  return name;
}

static void draw_label(const CalorFlameScene *scene, CalorPainter *painter, guint index,
                       GdkRectangle box, CalorTextStyle style)
{
  g_autofree char *name =
      calor_flame_name(calor_flame_graph_frame(scene->data->graph, index)->node);
  g_autofree char *figure = NULL;
  int used;

  box.x += PADDING;
  box.width -= 2 * PADDING;
  used =
      calor_painter_text(painter, drop_scopes(painter, name, box.width), style, box) + 2 * PADDING;
  if (box.width < MIN_WIDTH_FOR_FIGURE)
    return;
  box.x += used;
  box.width -= used;
  figure = calor_flame_figure(scene->data, index);
  if (figure && calor_painter_measure(painter, figure) <= box.width)
    calor_painter_text(painter, figure, CALOR_TEXT_DIM, box);
}

static gboolean is_match(const CalorFlameScene *scene, const CalorFrameBox *frame)
{
  return scene->search && calor_flame_search_matches(scene->search, frame->node);
}

/* What a search does not match is faded, and so are the callers of the frame that is zoomed to. */
static GdkRGBA fill_color(const CalorFlameScene *scene, guint index, const CalorFrameBox *frame)
{
  CalorBlend blend = calor_flame_color(scene->data, index);
  GdkRGBA color = calor_palette_mix(blend.from, blend.to, blend.amount);

  if (is_match(scene, frame))
    return scene->data->changes
               ? color
               : calor_palette_mix(CALOR_COLOR_BACKGROUND, CALOR_COLOR_HIGHLIGHT, 0.5);
  if (scene->search)
    color.alpha = 0.3f;
  else if (frame->end - frame->start > calor_canvas_viewport(scene->canvas)->span * 1.0001)
    color.alpha = 0.5f;
  return color;
}

static GdkRectangle inner_box(const CalorFlameScene *scene, const CalorFrameBox *frame)
{
  GdkRectangle box = calor_flame_scene_box(scene, frame);

  box.height--;
  box.width -= box.width >= MIN_WIDTH_FOR_GAP;
  return box;
}

static void fill_level(const CalorFlameScene *scene, CalorPainter *painter, guint first, guint end)
{
  guint32 *pixels = g_new0(guint32, painter->width);
  GdkRectangle box = { 0 };

  for (guint i = first; i < end; i++) {
    const CalorFrameBox *frame = calor_flame_graph_frame(scene->data->graph, i);
    guint32 pixel = calor_pixel_of(fill_color(scene, i, frame));

    box = inner_box(scene, frame);
    for (int x = box.x; x < MIN(box.x + box.width, painter->width); x++)
      pixels[x] = pixel;
  }
  calor_painter_take_pixels(painter, pixels, 1,
                            (GdkRectangle){ 0, box.y, painter->width, box.height });
}

static void decorate(const CalorFlameScene *scene, CalorPainter *painter, guint index)
{
  const CalorFrameBox *frame = calor_flame_graph_frame(scene->data->graph, index);
  GdkRectangle box = inner_box(scene, frame);
  CalorTextStyle style = CALOR_TEXT_PLAIN;

  if (scene->search)
    style = is_match(scene, frame) ? CALOR_TEXT_BOLD : CALOR_TEXT_DIM;
  if (box.width >= MIN_LABEL_WIDTH)
    draw_label(scene, painter, index, box, style);
  if (frame->node == scene->cursor)
    calor_painter_outline(painter, calor_palette_color(CALOR_COLOR_TEXT), box, 2);
  else if (frame->depth > 0 && calor_row_group(frame->node).id == scene->selected_function)
    calor_painter_outline(painter, calor_palette_color(CALOR_COLOR_HIGHLIGHT), box, 2);
}

void calor_flame_scene_draw(const CalorFlameScene *scene, CalorPainter *painter)
{
  const CalorFlameGraph *graph = scene->data ? scene->data->graph : NULL;
  guint n_levels = graph ? calor_flame_graph_n_levels(graph) : 0;

  for (guint depth = depth_at(scene, 0);
       depth < n_levels && depth <= depth_at(scene, painter->height); depth++) {
    guint first = g_array_index(graph->level_starts, guint, depth);
    guint end = g_array_index(graph->level_starts, guint, depth + 1);

    fill_level(scene, painter, first, end);
    for (guint i = first; i < end; i++)
      decorate(scene, painter, i);
  }
}
