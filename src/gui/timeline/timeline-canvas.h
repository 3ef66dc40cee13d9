/* The timeline under the pointer and the keyboard. Its keys and its menu activate the "timeline"
 * actions of the view that holds it. */
#pragma once

#include "timeline-scene.h"

#define CALOR_TYPE_TIMELINE_CANVAS (calor_timeline_canvas_get_type())
G_DECLARE_FINAL_TYPE(CalorTimelineCanvas, calor_timeline_canvas, CALOR, TIMELINE_CANVAS,
                     CalorCanvas)

/* Call calor_canvas_update() after changing it. */
CalorTimelineScene *calor_timeline_canvas_scene(CalorTimelineCanvas *self);
/* Takes the data. */
void calor_timeline_canvas_set_data(CalorTimelineCanvas *self, CalorTimelineData *data);
/* The wait, call, region, task or frame at the cursor, or NULL. */
const CalorInterval *calor_timeline_canvas_event(CalorTimelineCanvas *self);
/* The lane at the cursor, or NULL. */
const CalorLane *calor_timeline_canvas_lane(CalorTimelineCanvas *self);
