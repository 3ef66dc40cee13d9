#include "timeline-canvas.h"

#include "lane-text.h"
#include "widget-class.h"
#include "wording.h"

#include <glib/gi18n.h>
#include <math.h>

#define MIN_SAMPLED_SPAN_NS 1e6
#define MIN_TRACED_SPAN_NS 2e4

enum {
  DRAG_THRESHOLD = 4,
  CURSOR_STEPS_PER_VIEW = 50,
  MARK_REACH = 4,
};

typedef enum {
  DRAG_NOTHING,
  DRAG_SELECTS,
  DRAG_PANS,
} Drag;

struct _CalorTimelineCanvas {
  CalorCanvas parent_instance;
  CalorTimelineScene scene;
  Drag drag;
  double drag_x, drag_start_ns;
};

G_DEFINE_FINAL_TYPE(CalorTimelineCanvas, calor_timeline_canvas, CALOR_TYPE_CANVAS)

static CalorTimelineScene *scene_of(gpointer self)
{
  return &CALOR_TIMELINE_CANVAS(self)->scene;
}

CalorTimelineScene *calor_timeline_canvas_scene(CalorTimelineCanvas *self)
{
  return &self->scene;
}

const CalorLane *calor_timeline_canvas_lane(CalorTimelineCanvas *self)
{
  const CalorTimelineScene *scene = &self->scene;

  return scene->has_cursor ? calor_timeline_scene_lane(scene, scene->cursor_lane) : NULL;
}

const CalorInterval *calor_timeline_canvas_event(CalorTimelineCanvas *self)
{
  const CalorTimelineScene *scene = &self->scene;
  const CalorLane *lane = calor_timeline_canvas_lane(self);

  if (!lane || (!scene->has_time && lane->kind != CALOR_LANE_FRAMES))
    return NULL;
  return calor_lane_event(scene->data, lane, calor_timeline_scene_cursor_span(scene));
}

static void rebuild_lanes(CalorTimelineScene *scene)
{
  g_array_unref(scene->lanes);
  scene->lanes = calor_timeline_data_lanes(scene->data, scene->toggled, scene->is_compact);
  scene->cursor_lane = MIN(scene->cursor_lane, scene->lanes->len - 1);
  calor_canvas_update(scene->canvas);
}

void calor_timeline_canvas_set_data(CalorTimelineCanvas *self, CalorTimelineData *data)
{
  CalorTimelineScene *scene = &self->scene;
  gboolean is_traced = calor_profile_has_metric(data->profile, CALOR_METRIC_WAIT_TIME)
                       || calor_profile_has_metric(data->profile, CALOR_METRIC_MPI_TIME)
                       || calor_profile_has_grouping(data->profile, CALOR_BY_REGION)
                       || calor_profile_has_grouping(data->profile, CALOR_BY_FILE)
                       || calor_profile_has_grouping(data->profile, CALOR_BY_TASK)
                       || calor_profile_has_grouping(data->profile, CALOR_BY_FRAME_DOMAIN);

  g_clear_pointer(&scene->data, calor_timeline_data_free);
  scene->data = data;
  calor_viewport_set_range(calor_canvas_viewport(scene->canvas), data->elapsed_ns,
                           is_traced ? MIN_TRACED_SPAN_NS : MIN_SAMPLED_SPAN_NS);
  rebuild_lanes(scene);
}

static double time_at(const CalorTimelineScene *scene, double x)
{
  double time_ns = calor_canvas_position_at(scene->canvas, MAX(x, CALOR_TIMELINE_LABEL_WIDTH));

  return CLAMP(time_ns, 0, calor_canvas_viewport(scene->canvas)->total);
}

static int calor_timeline_canvas_arrange(CalorCanvas *canvas, int height)
{
  return calor_timeline_scene_arrange(scene_of(canvas), height);
}

static void calor_timeline_canvas_draw(CalorCanvas *canvas, CalorPainter *painter)
{
  calor_timeline_scene_draw(scene_of(canvas), painter);
}

static char *describe_label(const CalorTimelineScene *scene, const CalorLane *lane)
{
  const CalorTrack *track = calor_lane_track(scene->data, lane);
  g_autofree char *text = calor_lane_describe(scene->data, lane, lane->life, "\n");

  for (guint i = 0; lane->kind == CALOR_LANE_CHART && i < lane->n_rows; i++) {
    const CalorCurveInfo *info =
        calor_timeline_curve(scene->data->timelines->pdata[lane->result], lane->row + i);
    g_autofree char *above = text;

    text = g_strdup_printf("%s\n%s%s: %s", above, i ? "" : "\n", info->title, info->help);
  }
  if (!track || (lane->kind == CALOR_LANE_PROCESS && lane->label == track->process_label))
    return g_steal_pointer(&text);
  if (lane->kind == CALOR_LANE_PROCESS)
    return g_strconcat(text, "\n", track->process_label, NULL);
  return g_strconcat(text, "\n", lane->label == track->label ? track->process_label : track->label,
                     NULL);
}

static char *describe_mark(const CalorTimelineScene *scene, const CalorLane *lane, int x)
{
  const GArray *marks = calor_timeline_data_run(scene->data, lane->result)->marks;

  for (guint i = 0; i < marks->len; i++) {
    guint64 time_ns = g_array_index(marks, guint64, i);

    if (ABS(calor_canvas_x_of(scene->canvas, time_ns) - x) <= MARK_REACH) {
      g_autofree char *time = calor_time_format(time_ns);

      return g_strdup_printf(_("Mark %u at %s"), i + 1, time);
    }
  }
  return NULL;
}

static char *calor_timeline_canvas_describe(CalorCanvas *canvas, int x, int y, GdkRectangle *area)
{
  const CalorTimelineScene *scene = scene_of(canvas);
  guint index = calor_timeline_scene_lane_at(scene, y);
  const CalorLane *lane;
  g_autofree char *text = NULL, *mark = NULL;

  if (index == G_MAXUINT || CALOR_TIMELINE_CANVAS(canvas)->drag != DRAG_NOTHING)
    return NULL;
  lane = calor_timeline_scene_lane(scene, index);
  *area = calor_timeline_scene_lane_box(scene, index);
  area->width = CALOR_TIMELINE_LABEL_WIDTH;
  if (x < CALOR_TIMELINE_LABEL_WIDTH)
    return describe_label(scene, lane);
  area->x = x - 12;
  area->width = 24;
  text = calor_lane_describe(scene->data, lane,
                             calor_timeline_scene_span_around(scene, time_at(scene, x)), "\n");
  mark = describe_mark(scene, lane, x);
  return g_strjoin("\n", text, mark, NULL);
}

static void place_cursor(CalorTimelineScene *scene, int x, int y, gboolean keeps_selection)
{
  guint lane = calor_timeline_scene_lane_at(scene, y);

  if (!scene->data)
    return;
  if (!keeps_selection) {
    scene->anchor_ns = scene->cursor_ns = time_at(scene, x);
    scene->has_time = x >= CALOR_TIMELINE_LABEL_WIDTH;
  }
  scene->cursor_lane = lane == G_MAXUINT ? 0 : lane;
  scene->has_cursor = TRUE;
  calor_canvas_update(scene->canvas);
}

static void calor_timeline_canvas_pick(CalorCanvas *canvas, int x, int y)
{
  place_cursor(scene_of(canvas), x, y, calor_timeline_scene_has_selection(scene_of(canvas)));
}

static void add_section(GMenu *menu, gboolean applies, const char *const items[][2], guint n_items)
{
  g_autoptr(GMenu) section = g_menu_new();

  for (guint i = 0; i < n_items; i++)
    g_menu_append(section, _(items[i][0]), items[i][1]);
  if (applies)
    g_menu_append_section(menu, NULL, G_MENU_MODEL(section));
}

static GMenuModel *calor_timeline_canvas_menu(CalorCanvas *canvas, GdkRectangle *area)
{
  static const char *const source[][2] = {
    { N_("View _Source"), "timeline.view-source" },
    { N_("Show in _Bottom-up"), "timeline.show-bottom-up" },
  };
  static const char *const times[][2] = {
    { N_("_Zoom to Selection"), "timeline.zoom-to-selection" },
    { N_("Filter _In by Selection"), "timeline.filter-times(false)" },
    { N_("Filter _Out by Selection"), "timeline.filter-times(true)" },
  };
  static const char *const event[][2] = {
    { N_("Select Its _Duration"), "timeline.select-event" },
  };
  static const struct {
    CalorGrouping grouping;
    const char *items[2][2];
  } subjects[] = {
    { CALOR_BY_FILE,
      { { N_("Filter In by _File"), "timeline.filter-subject(false)" },
        { N_("Filter Out by Fi_le"), "timeline.filter-subject(true)" } } },
    { CALOR_BY_TASK,
      { { N_("Filter In by _Task"), "timeline.filter-subject(false)" },
        { N_("Filter Out by T_ask"), "timeline.filter-subject(true)" } } },
    { CALOR_BY_FRAME_DOMAIN,
      { { N_("Filter In by _Frame Domain"), "timeline.filter-subject(false)" },
        { N_("Filter Out by Fra_me Domain"), "timeline.filter-subject(true)" } } },
  };
  static const char *const thread[][2] = {
    { N_("Filter In by _Thread"), "timeline.filter-thread(false)" },
    { N_("Filter Out by T_hread"), "timeline.filter-thread(true)" },
  };
  static const char *const process[][2] = {
    { N_("Filter In by _Process"), "timeline.filter-process(false)" },
    { N_("Filter Out by P_rocess"), "timeline.filter-process(true)" },
  };
  static const char *const headings[][2] = {
    { N_("_Collapse All"), "lanes.collapse-all(true)" },
    { N_("_Expand All"), "lanes.collapse-all(false)" },
  };
  const CalorTimelineScene *scene = scene_of(canvas);
  const CalorLane *lane = calor_timeline_canvas_lane(CALOR_TIMELINE_CANVAS(canvas));
  GMenu *menu;

  if (!lane)
    return NULL;
  *area = calor_timeline_scene_lane_box(scene, scene->cursor_lane);
  area->width = CALOR_TIMELINE_LABEL_WIDTH;
  menu = g_menu_new();
  add_section(menu, TRUE, source, G_N_ELEMENTS(source));
  add_section(menu, calor_timeline_scene_has_selection(scene), times, G_N_ELEMENTS(times));

  const CalorInterval *subject = calor_timeline_canvas_event(CALOR_TIMELINE_CANVAS(canvas));
  add_section(menu, subject && !calor_timeline_scene_has_selection(scene), event,
              G_N_ELEMENTS(event));
  for (guint i = 0; subject && i < G_N_ELEMENTS(subjects); i++)
    add_section(menu, subject->group.grouping == subjects[i].grouping, subjects[i].items,
                G_N_ELEMENTS(subjects[i].items));
  add_section(menu, lane->kind == CALOR_LANE_THREAD, thread, G_N_ELEMENTS(thread));
  add_section(menu, calor_lane_track(scene->data, lane) != NULL, process, G_N_ELEMENTS(process));
  add_section(menu, calor_lane_key(lane) || lane->indent > 0, headings, G_N_ELEMENTS(headings));
  return G_MENU_MODEL(menu);
}

static void toggle(CalorTimelineScene *scene, const CalorLane *lane)
{
  if (!g_hash_table_remove(scene->toggled, calor_lane_key(lane)))
    g_hash_table_add(scene->toggled, calor_lane_key(lane));
}

static void toggle_lane(GtkWidget *widget, const char *action, GVariant *parameter)
{
  const CalorLane *lane = calor_timeline_canvas_lane(CALOR_TIMELINE_CANVAS(widget));

  if (!lane || !calor_lane_key(lane))
    return;
  toggle(scene_of(widget), lane);
  rebuild_lanes(scene_of(widget));
}

static void collapse_all(GtkWidget *widget, const char *action, GVariant *collapses)
{
  const guint n_levels = 2;
  CalorTimelineScene *scene = scene_of(widget);

  for (guint level = 0; level < n_levels; level++) {
    for (guint i = 0; i < scene->lanes->len; i++) {
      const CalorLane *lane = calor_timeline_scene_lane(scene, i);

      if (calor_lane_key(lane) && lane->is_collapsed != g_variant_get_boolean(collapses))
        toggle(scene, lane);
    }
    rebuild_lanes(scene);
  }
}

/* Returns whether there is a cursor now. */
static gboolean show_cursor(CalorTimelineScene *scene)
{
  if (!scene->has_cursor)
    place_cursor(scene, 0, 0, FALSE);
  return scene->has_cursor;
}

static void move_lane(GtkWidget *widget, const char *action, GVariant *distance)
{
  CalorTimelineScene *scene = scene_of(widget);
  gint64 lane = (gint64)scene->cursor_lane + g_variant_get_int32(distance);
  GdkRectangle box;

  if (!show_cursor(scene))
    return;
  scene->cursor_lane = CLAMP(lane, 0, scene->lanes->len - 1);
  box = calor_timeline_scene_lane_box(scene, scene->cursor_lane);
  box.y += calor_canvas_scroll_offset(scene->canvas);
  if (scene->cursor_lane < scene->data->timelines->len
      && scene->pinned_height > CALOR_TIMELINE_RULER_HEIGHT)
    calor_canvas_reveal(scene->canvas, 0, 0);
  else
    calor_canvas_reveal(scene->canvas, box.y - scene->pinned_height, box.y + box.height);
}

static void move_cursor(GtkWidget *widget, const char *action, GVariant *steps)
{
  CalorTimelineScene *scene = scene_of(widget);
  CalorViewport *viewport = calor_canvas_viewport(scene->canvas);
  double time_ns;

  if (!show_cursor(scene))
    return;
  time_ns = CLAMP(scene->cursor_ns, viewport->start, viewport->start + viewport->span)
            + viewport->span / CURSOR_STEPS_PER_VIEW * g_variant_get_int32(steps);
  scene->cursor_ns = CLAMP(time_ns, 0, viewport->total);
  scene->has_time = TRUE;
  if (!g_str_equal(action, "lanes.select"))
    scene->anchor_ns = scene->cursor_ns;
  calor_viewport_reveal(viewport, scene->cursor_ns);
  calor_canvas_update(scene->canvas);
}

static void pan(GtkWidget *widget, const char *action, GVariant *views)
{
  CalorViewport *viewport = calor_canvas_viewport(CALOR_CANVAS(widget));

  calor_viewport_pan(viewport, viewport->span * g_variant_get_double(views));
  calor_canvas_update(CALOR_CANVAS(widget));
}

static void on_drag_begin(CalorTimelineCanvas *self, double x, double y)
{
  CalorTimelineScene *scene = &self->scene;
  gboolean is_on_labels = x < CALOR_TIMELINE_LABEL_WIDTH;

  gtk_widget_grab_focus(GTK_WIDGET(self));
  if (!scene->data)
    return;
  self->drag_x = x;
  self->drag_start_ns = calor_canvas_viewport(scene->canvas)->start;
  if (y < CALOR_TIMELINE_RULER_HEIGHT
      && calor_viewport_is_zoomed(calor_canvas_viewport(scene->canvas))) {
    self->drag = DRAG_PANS;
    gtk_widget_set_cursor_from_name(GTK_WIDGET(self), "grabbing");
    return;
  }
  place_cursor(scene, x, y, is_on_labels && calor_timeline_scene_has_selection(scene));
  if (is_on_labels)
    toggle_lane(GTK_WIDGET(self), NULL, NULL);
  else
    self->drag = DRAG_SELECTS;
}

static void on_drag_update(CalorTimelineCanvas *self, double dx, double dy)
{
  CalorTimelineScene *scene = &self->scene;
  CalorViewport *viewport = calor_canvas_viewport(scene->canvas);

  if (self->drag == DRAG_PANS)
    calor_viewport_pan(viewport,
                       self->drag_start_ns - viewport->start
                           - dx * viewport->span / calor_canvas_plot_width(scene->canvas));
  else if (self->drag == DRAG_SELECTS)
    scene->cursor_ns =
        fabs(dx) < DRAG_THRESHOLD ? scene->anchor_ns : time_at(scene, self->drag_x + dx);
  calor_canvas_update(scene->canvas);
}

static void on_drag_end(CalorTimelineCanvas *self, double dx, double dy)
{
  on_drag_update(self, dx, dy);
  self->drag = DRAG_NOTHING;
  gtk_widget_set_cursor(GTK_WIDGET(self), NULL);
}

static void on_released(CalorTimelineCanvas *self, int n_presses, double x, double y)
{
  if (y < CALOR_TIMELINE_RULER_HEIGHT || calor_timeline_scene_has_selection(&self->scene)
      || calor_timeline_scene_lane_at(&self->scene, y) == G_MAXUINT)
    return;
  if (n_presses == 1)
    gtk_widget_activate_action(GTK_WIDGET(self), "timeline.select", NULL);
  else if (n_presses == 2 && x >= CALOR_TIMELINE_LABEL_WIDTH)
    gtk_widget_activate_action(GTK_WIDGET(self), "timeline.open", NULL);
}

static void calor_timeline_canvas_finalize(GObject *object)
{
  CalorTimelineScene *scene = scene_of(object);

  g_clear_pointer(&scene->data, calor_timeline_data_free);
  g_array_unref(scene->lanes);
  g_hash_table_unref(scene->toggled);
  G_OBJECT_CLASS(calor_timeline_canvas_parent_class)->finalize(object);
}

static const CalorAction actions[] = {
  { "lanes.collapse-all", collapse_all, "b" },
  { "lanes.move", move_lane, "i" },
  { "lanes.pan", pan, "d" },
  { "lanes.seek", move_cursor, "i" },
  { "lanes.select", move_cursor, "i" },
  { "lanes.toggle", toggle_lane },
};

static const CalorKey keys[] = {
  { "Up", "lanes.move", "-1" },
  { "Down", "lanes.move", "1" },
  { "Page_Up", "lanes.move", "-10" },
  { "Page_Down", "lanes.move", "10" },
  { "<Control>Home", "lanes.move", "-2000000000" },
  { "<Control>End", "lanes.move", "2000000000" },
  { "Left", "lanes.seek", "-1" },
  { "Right", "lanes.seek", "1" },
  { "Home", "lanes.seek", "-2000000000" },
  { "End", "lanes.seek", "2000000000" },
  { "<Shift>Left", "lanes.select", "-1" },
  { "<Shift>Right", "lanes.select", "1" },
  { "<Shift>Home", "lanes.select", "-2000000000" },
  { "<Shift>End", "lanes.select", "2000000000" },
  { "<Control>Left", "lanes.pan", "-0.25" },
  { "<Control>Right", "lanes.pan", "0.25" },
  { "space", "lanes.toggle" },
  { "plus|equal|KP_Add", "timeline.zoom-in" },
  { "minus|KP_Subtract", "timeline.zoom-out" },
  { "0|KP_0", "timeline.zoom-to-fit" },
  { "z", "timeline.zoom-to-selection" },
  { "i", "timeline.filter", "false" },
  { "o", "timeline.filter", "true" },
  { "s", "timeline.select" },
  { "d", "timeline.select-event" },
  { "Return|KP_Enter", "timeline.open" },
  { "Escape", "timeline.unselect" },
};

static void calor_timeline_canvas_class_init(CalorTimelineCanvasClass *class)
{
  CalorCanvasClass *canvas_class = CALOR_CANVAS_CLASS(class);

  G_OBJECT_CLASS(class)->finalize = calor_timeline_canvas_finalize;
  canvas_class->plot_x = CALOR_TIMELINE_LABEL_WIDTH;
  canvas_class->wheel_zooms = TRUE;
  canvas_class->arrange = calor_timeline_canvas_arrange;
  canvas_class->draw = calor_timeline_canvas_draw;
  canvas_class->describe = calor_timeline_canvas_describe;
  canvas_class->pick = calor_timeline_canvas_pick;
  canvas_class->menu = calor_timeline_canvas_menu;
  calor_widget_class_add_actions(GTK_WIDGET_CLASS(class), actions, G_N_ELEMENTS(actions));
  calor_widget_class_add_keys(GTK_WIDGET_CLASS(class), keys, G_N_ELEMENTS(keys));
}

static void calor_timeline_canvas_init(CalorTimelineCanvas *self)
{
  GtkGesture *drag = gtk_gesture_drag_new(), *click = gtk_gesture_click_new();

  self->scene.canvas = CALOR_CANVAS(self);
  self->scene.lanes = g_array_new(FALSE, FALSE, sizeof(CalorLane));
  self->scene.toggled = g_hash_table_new(NULL, NULL);
  g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), self);
  g_signal_connect_swapped(click, "released", G_CALLBACK(on_released), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
}
