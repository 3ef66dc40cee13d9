#include "flame-graph.h"

/* Sums of shares are not exact. */
#define ROUNDING 1e-12

typedef struct {
  const CalorFlameSource *source;
  double root_weight;
  double start, end, min_width;
} Window;

const CalorFrameBox *calor_flame_graph_frame(const CalorFlameGraph *graph, guint frame)
{
  return frame < graph->frames->len ? &g_array_index(graph->frames, CalorFrameBox, frame) : NULL;
}

static void add_children(CalorFlameGraph *graph, guint index, const Window *window)
{
  const CalorFlameSource *source = window->source;
  CalorFrameBox parent = *calor_flame_graph_frame(graph, index);
  GPtrArray *children = source->children(parent.node);
  double start = parent.start;

  for (guint i = 0; children && i < children->len && start < window->end - ROUNDING; i++) {
    double width = source->weight(children->pdata[i], source->data) / window->root_weight;
    CalorFrameBox child = { children->pdata[i], start, start + width, parent.depth + 1, index };

    if (width >= window->min_width && child.end > window->start + ROUNDING)
      g_array_append_val(graph->frames, child);
    start = child.end;
  }
}

CalorFlameGraph *calor_flame_graph_new(const CalorFlameSource *source, gpointer root, double start,
                                       double end, double min_width, GCancellable *cancellable)
{
  g_autoptr(CalorFlameGraph) graph = g_new(CalorFlameGraph, 1);
  Window window = { source, source->weight(root, source->data), start, end, min_width };
  CalorFrameBox root_box = { root, 0, 1, 0, CALOR_NO_FRAME };

  graph->frames = g_array_new(FALSE, FALSE, sizeof(CalorFrameBox));
  graph->level_starts = g_array_new(FALSE, FALSE, sizeof(guint));
  if (window.root_weight > 0)
    g_array_append_val(graph->frames, root_box);
  for (guint i = 0; i < graph->frames->len; i++) {
    if (g_cancellable_is_cancelled(cancellable))
      return NULL;
    if (calor_flame_graph_frame(graph, i)->depth == graph->level_starts->len)
      g_array_append_val(graph->level_starts, i);
    add_children(graph, i, &window);
  }
  g_array_append_val(graph->level_starts, graph->frames->len);
  return g_steal_pointer(&graph);
}

void calor_flame_graph_free(CalorFlameGraph *graph)
{
  g_array_unref(graph->frames);
  g_array_unref(graph->level_starts);
  g_free(graph);
}

guint calor_flame_graph_n_levels(const CalorFlameGraph *graph)
{
  return graph->level_starts->len - 1;
}

static guint level_start(const CalorFlameGraph *graph, guint depth)
{
  return g_array_index(graph->level_starts, guint, MIN(depth, calor_flame_graph_n_levels(graph)));
}

guint calor_flame_graph_at(const CalorFlameGraph *graph, guint depth, double position)
{
  for (guint i = level_start(graph, depth); i < level_start(graph, depth + 1); i++) {
    const CalorFrameBox *frame = calor_flame_graph_frame(graph, i);

    if (position >= frame->start && position < frame->end)
      return i;
  }
  return CALOR_NO_FRAME;
}

guint calor_flame_graph_find(const CalorFlameGraph *graph, gconstpointer node)
{
  for (guint i = 0; node && i < graph->frames->len; i++) {
    if (calor_flame_graph_frame(graph, i)->node == node)
      return i;
  }
  return CALOR_NO_FRAME;
}

guint calor_flame_graph_widest_child(const CalorFlameGraph *graph, guint frame)
{
  guint depth = calor_flame_graph_frame(graph, frame)->depth + 1, widest = CALOR_NO_FRAME;
  double width = 0;

  for (guint i = level_start(graph, depth); i < level_start(graph, depth + 1); i++) {
    const CalorFrameBox *child = calor_flame_graph_frame(graph, i);

    if (child->parent == frame && child->end - child->start > width + ROUNDING) {
      widest = i;
      width = child->end - child->start;
    }
  }
  return widest;
}

guint calor_flame_graph_neighbour(const CalorFlameGraph *graph, guint frame, int direction)
{
  const CalorFrameBox *other = calor_flame_graph_frame(graph, frame + direction);

  if (!other || other->depth != calor_flame_graph_frame(graph, frame)->depth)
    return CALOR_NO_FRAME;
  return frame + direction;
}

guint calor_flame_graph_around(const CalorFlameGraph *graph, double start, double end,
                               double min_width)
{
  guint found = CALOR_NO_FRAME;

  for (guint depth = 0;; depth++) {
    guint index = calor_flame_graph_at(graph, depth, (start + end) / 2);
    const CalorFrameBox *frame = calor_flame_graph_frame(graph, index);

    if (!frame || frame->start > start + ROUNDING || frame->end < end - ROUNDING
        || frame->end - frame->start < min_width)
      return found;
    found = index;
  }
}
