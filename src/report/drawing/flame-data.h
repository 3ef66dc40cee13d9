/* A tree and the flame graph of its visible part, for the window or an SVG. The graph's nodes are
 * rows. */
#pragma once

#include "colors.h"
#include "compare/verdict.h"
#include "flame-graph.h"

/* Widths from the time of all results together, so that what only one has still shows. */
#define CALOR_FLAME_ALL_RESULTS G_MAXUINT

typedef struct {
  CalorProfile *profile;
  CalorFilter *filter; /* to query a new tree; NULL to go on with `tree` */
  CalorTree *tree;     /* may be NULL with a filter */
  gboolean is_inverted;
  guint result; /* whose time sets the widths */
  double start, end;
  int width;
  /* Rows of `tree`, or NULL. A new tree zooms to the like of one and has its cursor at the other.
   */
  CalorRow *zoomed, *cursor;
} CalorFlameRequest;

typedef struct {
  CalorVerdict verdict;
  float strength; /* the difference as a share of the greater side */
} CalorFrameChange;

typedef struct {
  CalorTree *tree;
  gboolean is_inverted;
  guint result;
  gboolean is_new_tree; /* then the next two lines say where to be in it */
  double start, end;
  CalorRow *cursor;
  CalorFlameGraph *graph;
  GArray *changes; /* CalorFrameChange by frame with two results; else NULL */
} CalorFlameData;

/* These three suit a job of the window, which makes the data on another thread. */
gpointer calor_flame_data_load(gpointer request, GCancellable *cancellable, GError **error);
void calor_flame_request_free(gpointer request);
void calor_flame_data_free(gpointer data);

/* NULL for the root. */
const CalorFunction *calor_flame_function(const CalorRow *row);
/* What sets its width. */
double calor_flame_weight(const CalorFlameData *data, const CalorRow *row);
/* A short name. */
char *calor_flame_name(const CalorRow *row);
/* By whose code it is and how much of it is self time, or with two results by what changed. */
CalorBlend calor_flame_color(const CalorFlameData *data, guint frame);
/* The share of the root, or with two results what changed; NULL within noise. */
char *calor_flame_figure(const CalorFlameData *data, guint frame);
/* The name and the times in plain text, with `separator` between them. */
char *calor_flame_describe(const CalorFlameData *data, const CalorRow *row, const char *separator);
