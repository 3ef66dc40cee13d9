/* What can be done with the timeline's cursor and selection: zoom, filter, and open another view.
 */
#include "timeline-view-private.h"

#include "tree.h"
#include "widget-class.h"

/* On a thread's name, that thread. Its id may be 0. */
static CalorGroup group_at_cursor(CalorTimelineView *self)
{
  const CalorLane *lane = calor_timeline_canvas_lane(self->canvas);

  if (lane && (self->scene->has_time || lane->kind == CALOR_LANE_FRAMES))
    return calor_lane_subject(self->scene->data, lane,
                              calor_timeline_scene_cursor_span(self->scene));
  if (lane && lane->kind == CALOR_LANE_THREAD)
    return calor_lane_track(self->scene->data, lane)->thread;
  return (CalorGroup){ 0 };
}

/* What the rows of a grouping are read for. */
static CalorMetric metric_of(CalorGrouping grouping)
{
  static const CalorMetric metrics[CALOR_N_GROUPINGS] = {
    [CALOR_BY_SYNC_OBJECT] = CALOR_METRIC_WAIT_TIME,
    [CALOR_BY_MPI_FUNCTION] = CALOR_METRIC_MPI_TIME,
    [CALOR_BY_REGION] = CALOR_METRIC_REGION_TIME,
    [CALOR_BY_FILE] = CALOR_METRIC_IO_TIME,
  };

  return metrics[grouping];
}

/* The metric that explains the chart at the cursor: that of its highest curve. Else CPU Time. */
static CalorMetric chart_metric(CalorTimelineView *self)
{
  const CalorLane *lane = calor_timeline_canvas_lane(self->canvas);
  CalorMetric metric = CALOR_METRIC_CPU_TIME;
  double most = -1;

  for (guint i = 0; lane && lane->kind == CALOR_LANE_CHART && i < lane->n_rows; i++) {
    const CalorTimeline *timeline = self->scene->data->timelines->pdata[lane->result];
    const CalorCurveInfo *info = calor_timeline_curve(timeline, lane->row + i);
    CalorCurvePoint point;

    calor_timeline_read_curve(timeline, lane->row + i,
                              calor_timeline_scene_cursor_span(self->scene), &point, 1);
    if (!info->is_outline && point.mean > most) {
      most = point.mean;
      metric = info->metric;
    }
  }
  return metric;
}

/* The line of the call at the cursor, or the one that began its task or frame, or else the function
 * that ran the most there. Its function is 0 if it has no code to show. */
static CalorPlace place_at_cursor(CalorTimelineView *self)
{
  const CalorLane *lane = calor_timeline_canvas_lane(self->canvas);
  const CalorTimelineData *data = self->scene->data;
  CalorPlace place = { 0 };

  if (!lane || lane->kind == CALOR_LANE_CHART)
    return place;

  CalorTimeSpan span = calor_timeline_scene_cursor_span(self->scene);
  const CalorInterval *event = calor_timeline_canvas_event(self->canvas);
  if (event && calor_lane_size(lane) == CALOR_SIZE_BAND)
    span = event->span;
  place = event && event->function
                  && !calor_profile_function(data->profile, event->function)->is_stand_in
              ? (CalorPlace){ event->function, event->line }
              : (CalorPlace){ calor_lane_function(data, lane, span) };
  if (place.function && calor_profile_function(data->profile, place.function)->is_stand_in)
    place.function = 0;
  return place;
}

void calor_timeline_view_update_actions(CalorTimelineView *self)
{
  GtkWidget *widget = GTK_WIDGET(self);
  const CalorViewport *viewport = calor_canvas_viewport(self->scene->canvas);

  gtk_widget_action_set_enabled(widget, "timeline.zoom-in", viewport->span > viewport->min_span);
  gtk_widget_action_set_enabled(widget, "timeline.zoom-out", calor_viewport_is_zoomed(viewport));
  gtk_widget_action_set_enabled(widget, "timeline.zoom-to-fit", calor_viewport_is_zoomed(viewport));
  gtk_widget_action_set_enabled(widget, "timeline.zoom-to-selection",
                                calor_timeline_scene_has_selection(self->scene));
  gtk_widget_action_set_enabled(widget, "timeline.unselect", self->scene->has_cursor);
  gtk_widget_action_set_enabled(widget, "timeline.view-source",
                                place_at_cursor(self).function != 0);
  gtk_widget_action_set_enabled(widget, "timeline.show-bottom-up",
                                group_at_cursor(self).id != 0
                                    || chart_metric(self) != CALOR_METRIC_CPU_TIME);
  gtk_widget_action_set_enabled(widget, "timeline.select-event",
                                calor_timeline_canvas_event(self->canvas) != NULL);
}

static void zoom(GtkWidget *widget, const char *action, GVariant *parameter)
{
  const CalorTimelineScene *scene = CALOR_TIMELINE_VIEW(widget)->scene;
  CalorViewport *viewport = calor_canvas_viewport(scene->canvas);
  gboolean shows_cursor = scene->has_cursor && scene->has_time
                          && scene->cursor_ns >= viewport->start
                          && scene->cursor_ns <= viewport->start + viewport->span;

  if (g_str_equal(action, "timeline.zoom-to-fit"))
    calor_viewport_fit(viewport);
  else
    calor_viewport_zoom(viewport, g_str_equal(action, "timeline.zoom-in") ? 2 : 0.5,
                        shows_cursor ? scene->cursor_ns : viewport->start + viewport->span / 2);
  calor_canvas_update(scene->canvas);
}

static void unselect(GtkWidget *widget, const char *action, GVariant *parameter)
{
  CalorTimelineScene *scene = CALOR_TIMELINE_VIEW(widget)->scene;

  /* The button that had the focus is about to go. */
  gtk_widget_grab_focus(GTK_WIDGET(scene->canvas));
  scene->has_cursor = FALSE;
  calor_canvas_update(scene->canvas);
}

static void zoom_to_selection(GtkWidget *widget, const char *action, GVariant *parameter)
{
  const CalorTimelineScene *scene = CALOR_TIMELINE_VIEW(widget)->scene;
  CalorTimeSpan span = calor_timeline_scene_cursor_span(scene);

  calor_viewport_show(calor_canvas_viewport(scene->canvas), span.start_ns, span.end_ns);
  unselect(widget, NULL, NULL);
}

static void filter_times(GtkWidget *widget, const char *action, GVariant *exclude)
{
  CalorTimelineView *self = CALOR_TIMELINE_VIEW(widget);
  CalorTimeSpan span = calor_timeline_scene_cursor_span(self->scene);

  unselect(widget, NULL, NULL);
  calor_session_add_time(self->session,
                         (CalorTimeCondition){ span, g_variant_get_boolean(exclude) });
}

static void filter_by_lane(CalorTimelineView *self, gboolean by_thread, GVariant *exclude)
{
  const CalorLane *lane = calor_timeline_canvas_lane(self->canvas);
  const CalorTrack *track = lane ? calor_lane_track(self->scene->data, lane) : NULL;

  if (!track) {
    gtk_widget_error_bell(GTK_WIDGET(self));
    return;
  }
  calor_session_add_condition(self->session,
                              (CalorCondition){ by_thread ? track->thread : track->process,
                                                g_variant_get_boolean(exclude) });
}

static void filter_thread(GtkWidget *widget, const char *action, GVariant *exclude)
{
  filter_by_lane(CALOR_TIMELINE_VIEW(widget), TRUE, exclude);
}

static void filter_process(GtkWidget *widget, const char *action, GVariant *exclude)
{
  filter_by_lane(CALOR_TIMELINE_VIEW(widget), FALSE, exclude);
}

/* A task stands for all that is drawn under it. */
static void filter_subject(GtkWidget *widget, const char *action, GVariant *exclude)
{
  CalorTimelineView *self = CALOR_TIMELINE_VIEW(widget);
  const CalorInterval *event = calor_timeline_canvas_event(self->canvas);

  if (!event) {
    gtk_widget_error_bell(widget);
    return;
  }
  calor_session_add_condition(self->session,
                              (CalorCondition){ event->group, g_variant_get_boolean(exclude),
                                                event->group.grouping == CALOR_BY_TASK });
}

static void select_event(GtkWidget *widget, const char *action, GVariant *parameter)
{
  CalorTimelineView *self = CALOR_TIMELINE_VIEW(widget);
  CalorTimeSpan span = calor_timeline_canvas_event(self->canvas)->span;

  self->scene->has_time = TRUE;
  self->scene->anchor_ns = (double)span.start_ns;
  self->scene->cursor_ns = (double)span.end_ns;
  calor_canvas_update(self->scene->canvas);
}

static void filter(GtkWidget *widget, const char *action, GVariant *exclude)
{
  CalorTimelineView *self = CALOR_TIMELINE_VIEW(widget);
  const CalorLane *lane = calor_timeline_canvas_lane(self->canvas);

  if (calor_timeline_scene_has_selection(self->scene))
    filter_times(widget, NULL, exclude);
  else if (lane && calor_lane_size(lane) == CALOR_SIZE_BAND)
    filter_subject(widget, NULL, exclude);
  else
    filter_by_lane(self, lane && lane->kind == CALOR_LANE_THREAD, exclude);
}

static void view_source(GtkWidget *widget, const char *action, GVariant *parameter)
{
  CalorTimelineView *self = CALOR_TIMELINE_VIEW(widget);
  CalorPlace place = place_at_cursor(self);

  calor_session_set_metric(self->session, place.line ? metric_of(group_at_cursor(self).grouping)
                                                     : CALOR_METRIC_CPU_TIME);
  calor_session_open_source(self->session, place.function, 0, place.line);
}

static void select_group(GtkWidget *widget, const char *action, GVariant *parameter)
{
  CalorTimelineView *self = CALOR_TIMELINE_VIEW(widget);
  CalorGroup group = group_at_cursor(self);

  if (group.id)
    calor_session_select(self->session, (CalorCondition){ group });
}

static void show_bottom_up(GtkWidget *widget, const char *action, GVariant *parameter)
{
  CalorGroup group = group_at_cursor(CALOR_TIMELINE_VIEW(widget));
  CalorMetric metric =
      group.id ? metric_of(group.grouping) : chart_metric(CALOR_TIMELINE_VIEW(widget));

  gtk_widget_activate_action(widget, "result.show-bottom-up", "(uuu)", group.grouping, group.id,
                             metric);
}

static void open_group(GtkWidget *widget, const char *action, GVariant *parameter)
{
  CalorGrouping grouping = group_at_cursor(CALOR_TIMELINE_VIEW(widget)).grouping;
  gboolean is_object = grouping == CALOR_BY_SYNC_OBJECT || grouping == CALOR_BY_REGION
                       || !place_at_cursor(CALOR_TIMELINE_VIEW(widget)).function;

  gtk_widget_activate_action(widget, is_object ? "timeline.show-bottom-up" : "timeline.view-source",
                             NULL);
}

static const CalorAction actions[] = {
  { "timeline.filter", filter, "b" },
  { "timeline.filter-process", filter_process, "b" },
  { "timeline.filter-subject", filter_subject, "b" },
  { "timeline.filter-thread", filter_thread, "b" },
  { "timeline.filter-times", filter_times, "b" },
  { "timeline.open", open_group },
  { "timeline.select", select_group },
  { "timeline.select-event", select_event },
  { "timeline.show-bottom-up", show_bottom_up },
  { "timeline.unselect", unselect },
  { "timeline.view-source", view_source },
  { "timeline.zoom-in", zoom },
  { "timeline.zoom-out", zoom },
  { "timeline.zoom-to-fit", zoom },
  { "timeline.zoom-to-selection", zoom_to_selection },
};

void calor_timeline_view_install_actions(GtkWidgetClass *class)
{
  calor_widget_class_add_actions(class, actions, G_N_ELEMENTS(actions));
}
