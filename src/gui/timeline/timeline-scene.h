/* What a timeline shows and where, as its canvas arranges it, and how that is drawn. */
#pragma once

#include "canvas.h"
#include "timeline-data.h"

enum {
  CALOR_TIMELINE_LABEL_WIDTH = 210,
  CALOR_TIMELINE_RULER_HEIGHT = 28,
};

typedef struct {
  CalorCanvas *canvas;
  gboolean is_compact;
  CalorTimelineData *data; /* NULL at first */
  GArray *lanes;           /* CalorLane */
  GHashTable *toggled;     /* see calor_timeline_data_lanes() */

  int heights[CALOR_N_SIZES];
  int pinned_height; /* of the ruler and the lanes that do not scroll */

  /* The times between the anchor and the cursor are selected. */
  gboolean has_cursor;
  gboolean has_time; /* else the cursor is a lane alone */
  guint cursor_lane;
  double cursor_ns, anchor_ns;
} CalorTimelineScene;

/* Returns the height of everything. */
int calor_timeline_scene_arrange(CalorTimelineScene *scene, int height);
const CalorLane *calor_timeline_scene_lane(const CalorTimelineScene *scene, guint lane);
GdkRectangle calor_timeline_scene_lane_box(const CalorTimelineScene *scene, guint index);
/* G_MAXUINT where there is none. */
guint calor_timeline_scene_lane_at(const CalorTimelineScene *scene, int y);

/* The lane that shows each track of a result, as a new array; 0 for one that none shows. */
guint *calor_timeline_scene_find_lanes(const CalorTimelineScene *scene, guint result);
CalorTimeSpan calor_timeline_scene_view(const CalorTimelineScene *scene);

gboolean calor_timeline_scene_has_selection(const CalorTimelineScene *scene);
/* The selected times, or else a few pixels at the cursor, or else the life of its lane. */
CalorTimeSpan calor_timeline_scene_cursor_span(const CalorTimelineScene *scene);
CalorTimeSpan calor_timeline_scene_span_around(const CalorTimelineScene *scene, double time_ns);

/* The times of `width` pixels from `x` on. Their edges stay during a pan, or graphs would shimmer.
 */
CalorTimeSpan calor_timeline_scene_pixels(const CalorTimelineScene *scene, int x, int width);

void calor_timeline_scene_draw(const CalorTimelineScene *scene, CalorPainter *painter);

/* lane-bands.c: regions, tasks and frames */
void calor_lane_bands_draw(const CalorTimelineScene *scene, CalorPainter *painter,
                           const CalorLane *lane, GdkRectangle box);

/* lane-chart.c */
void calor_lane_chart_draw(const CalorTimelineScene *scene, CalorPainter *painter,
                           const CalorLane *lane, GdkRectangle box);
/* The names of its curves, in one line. */
void calor_lane_chart_draw_key(const CalorTimelineScene *scene, CalorPainter *painter,
                               const CalorLane *lane, GdkRectangle box);
/* What its height stands for: "1.2 GB". */
char *calor_lane_chart_describe_scale(const CalorTimelineScene *scene, const CalorLane *lane);

/* transitions.c */
guint calor_transitions_count(const CalorTimelineScene *scene);
/* Whether those in view are few enough to tell apart. */
gboolean calor_transitions_fit(const CalorTimelineScene *scene);
void calor_transitions_draw(const CalorTimelineScene *scene, CalorPainter *painter);

/* message-lines.c; these are as for transitions */
guint calor_message_lines_count(const CalorTimelineScene *scene);
gboolean calor_message_lines_fit(const CalorTimelineScene *scene);
void calor_message_lines_draw(const CalorTimelineScene *scene, CalorPainter *painter);
