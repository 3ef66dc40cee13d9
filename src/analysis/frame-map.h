/* Which frame domains each process was in, over time. */
#pragma once

#include "filter.h"
#include "load/resource-series.h"

/* It lasts until the next one. */
typedef struct {
  guint64 start_ns;
  guint32 set;
  float share; /* that the frames cover: under 1 for a sum. The rest is outside any frame. */
} CalorFrameStretch;

typedef struct {
  CalorFrameCondition condition;
  /* A set of domains is a lesser set or 0, and one more domain. That of one domain has its id. */
  CalorInternTable sets;
  GPtrArray *runs; /* for each of the profile's, by process: CalorFrameStretch from time 0 on */
} CalorFrameMap;

/* Of the frames that meet the condition. */
CalorFrameMap *calor_frame_map_new(const CalorProfile *profile, CalorFrameCondition condition);
void calor_frame_map_free(CalorFrameMap *map);

gboolean calor_frame_meets(const CalorRunEvent *frame, CalorFrameCondition condition);
