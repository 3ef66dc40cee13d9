/* Where the frames of a tree go. Positions are shares of the root, from 0 to 1. It knows the tree
 * only through two functions, and asks for the children of no frame that is too narrow to see. */
#pragma once

#include <gio/gio.h>

#define CALOR_NO_FRAME G_MAXUINT

typedef struct {
  gpointer node;
  double start, end;
  guint depth;
  guint parent;
} CalorFrameBox;

typedef struct {
  /* Borrowed; NULL for none. */
  GPtrArray *(*children)(gpointer node);
  double (*weight)(gpointer node, gconstpointer data);
  gconstpointer data;
} CalorFlameSource;

typedef struct {
  GArray *frames;       /* CalorFrameBox, by depth and then by start; the root is the first */
  GArray *level_starts; /* guint: the first frame of each depth, and then the number of frames */
} CalorFlameGraph;

/* Of the frames between two positions that are at least `min_width` wide. A root of no weight gives
 * no frames. NULL when cancelled. */
CalorFlameGraph *calor_flame_graph_new(const CalorFlameSource *source, gpointer root, double start,
                                       double end, double min_width, GCancellable *cancellable);
void calor_flame_graph_free(CalorFlameGraph *graph);

guint calor_flame_graph_n_levels(const CalorFlameGraph *graph);
/* NULL for CALOR_NO_FRAME. */
const CalorFrameBox *calor_flame_graph_frame(const CalorFlameGraph *graph, guint frame);

/* These return a frame or CALOR_NO_FRAME. */
guint calor_flame_graph_at(const CalorFlameGraph *graph, guint depth, double position);
guint calor_flame_graph_find(const CalorFlameGraph *graph, gconstpointer node);
guint calor_flame_graph_widest_child(const CalorFlameGraph *graph, guint frame);
/* `direction` is -1 or 1. */
guint calor_flame_graph_neighbour(const CalorFlameGraph *graph, guint frame, int direction);
/* The deepest frame that holds both positions and is at least `min_width` wide. */
guint calor_flame_graph_around(const CalorFlameGraph *graph, double start, double end,
                               double min_width);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorFlameGraph, calor_flame_graph_free)
