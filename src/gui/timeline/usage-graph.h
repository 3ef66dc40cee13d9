/* Draws buckets as stacked columns. */
#pragma once

#include "painter.h"
#include "timeline/timeline.h"

typedef struct {
  const CalorBucket *buckets;
  int bucket_width;                  /* in pixels */
  int first_offset;                  /* how much of the first bucket is left of the box */
  float full_cpus;                   /* what fills the height */
  gboolean shows_waits, shows_calls; /* of MPI and of I/O */
  GdkRectangle box;
  int band_height; /* of the band at the bottom of the box that shows the highlight */
} CalorUsageGraph;

void calor_usage_graph_draw(const CalorUsageGraph *graph, CalorPainter *painter);
