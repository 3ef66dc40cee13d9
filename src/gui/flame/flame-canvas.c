#include "flame-canvas.h"

#include "row-cells.h"
#include "widget-class.h"

#include <glib/gi18n.h>

#define MIN_SPAN 1e-7

enum {
  MIN_LEVEL_PADDING = 3,
  MAX_LEVEL_PADDING = 16,
};

struct _CalorFlameCanvas {
  CalorCanvas parent_instance;
  CalorFlameScene scene;
  guint n_unzoomed_levels; /* so that a zoom does not change the height of frames */
  gboolean first_press_hit;
};

static guint cursor_moved_signal;

G_DEFINE_FINAL_TYPE(CalorFlameCanvas, calor_flame_canvas, CALOR_TYPE_CANVAS)

static CalorFlameScene *scene_of(gpointer self)
{
  return &CALOR_FLAME_CANVAS(self)->scene;
}

CalorFlameScene *calor_flame_canvas_scene(CalorFlameCanvas *self)
{
  return &self->scene;
}

void calor_flame_canvas_set_data(CalorFlameCanvas *self, CalorFlameData *data)
{
  CalorFlameScene *scene = &self->scene;

  g_clear_pointer(&scene->data, calor_flame_data_free);
  scene->data = data;
  if (data->is_new_tree) {
    scene->cursor = data->cursor;
    calor_viewport_show(calor_canvas_viewport(scene->canvas), data->start, data->end);
  }
  if (data->end - data->start == 1 || self->n_unzoomed_levels == 0)
    self->n_unzoomed_levels = calor_flame_graph_n_levels(data->graph);
  calor_canvas_set_upward(scene->canvas, !data->is_inverted);
  calor_canvas_update(scene->canvas);
}

void calor_flame_canvas_move_cursor(CalorFlameCanvas *self, const CalorFrameBox *frame)
{
  CalorFlameScene *scene = &self->scene;

  scene->cursor = frame->node;
  calor_canvas_reveal(scene->canvas, frame->depth * scene->level_height,
                      (frame->depth + 1) * scene->level_height);
  g_signal_emit(self, cursor_moved_signal, 0);
}

static int calor_flame_canvas_arrange(CalorCanvas *canvas, int height)
{
  CalorFlameScene *scene = scene_of(canvas);
  int line = calor_canvas_line_height(canvas);
  int share = height / (int)(CALOR_FLAME_CANVAS(canvas)->n_unzoomed_levels + 1);

  scene->level_height = CLAMP(share, line + MIN_LEVEL_PADDING, line + MAX_LEVEL_PADDING);
  return scene->data ? calor_flame_graph_n_levels(scene->data->graph) * scene->level_height : 0;
}

static void calor_flame_canvas_draw(CalorCanvas *canvas, CalorPainter *painter)
{
  calor_flame_scene_draw(scene_of(canvas), painter);
}

static char *calor_flame_canvas_describe(CalorCanvas *canvas, int x, int y, GdkRectangle *area)
{
  const CalorFlameScene *scene = scene_of(canvas);
  const CalorFrameBox *frame = calor_flame_scene_frame_at(scene, x, y);
  const CalorFunction *function;
  g_autofree char *text = NULL, *name = NULL, *full_name = NULL;

  if (!frame)
    return NULL;
  *area = calor_flame_scene_box(scene, frame);
  gdk_rectangle_intersect(area, &(GdkRectangle){ x - 100, area->y, 200, area->height }, area);
  function = calor_flame_function(frame->node);
  text = calor_flame_describe(scene->data, frame->node, "\n");
  name = calor_flame_name(frame->node);
  if (!function || g_str_equal(name, function->full_name))
    return g_steal_pointer(&text);
  full_name = calor_function_tooltip(calor_tree_profile(scene->data->tree),
                                     calor_row_group(frame->node).id);
  return g_strconcat(text, "\n\n", full_name, NULL);
}

static void calor_flame_canvas_pick(CalorCanvas *canvas, int x, int y)
{
  const CalorFrameBox *frame = calor_flame_scene_frame_at(scene_of(canvas), x, y);

  if (frame)
    calor_flame_canvas_move_cursor(CALOR_FLAME_CANVAS(canvas), frame);
}

static GMenuModel *calor_flame_canvas_menu(CalorCanvas *canvas, GdkRectangle *area)
{
  const CalorFlameScene *scene = scene_of(canvas);
  guint cursor = calor_flame_scene_cursor(scene);
  g_autoptr(GMenu) look = g_menu_new(), filter = g_menu_new();
  GMenu *menu;

  if (cursor == CALOR_NO_FRAME)
    return NULL;
  *area = calor_flame_scene_box(scene, calor_flame_graph_frame(scene->data->graph, cursor));
  g_menu_append(look, _("View _Source"), "flame.view-source");
  g_menu_append(look, _("_Zoom to Frame"), "frames.zoom");
  g_menu_append(look, _("Co_py Name"), "flame.copy");
  g_menu_append(filter, _("Filter _In by Function"), "flame.filter(false)");
  g_menu_append(filter, _("Filter _Out by Function"), "flame.filter(true)");
  g_menu_append(filter, _("_Charge Function to Callers"), "flame.charge-function");
  g_menu_append(filter, _("Charge _Module to Callers"), "flame.charge-module");
  menu = g_menu_new();
  g_menu_append_section(menu, NULL, G_MENU_MODEL(look));
  g_menu_append_section(menu, NULL, G_MENU_MODEL(filter));
  return G_MENU_MODEL(menu);
}

static void zoom_to_cursor(GtkWidget *widget, const char *action, GVariant *parameter)
{
  const CalorFlameScene *scene = scene_of(widget);
  guint cursor = calor_flame_scene_cursor(scene);
  const CalorFrameBox *frame;

  if (cursor == CALOR_NO_FRAME)
    return;
  frame = calor_flame_graph_frame(scene->data->graph, cursor);
  calor_viewport_show(calor_canvas_viewport(scene->canvas), frame->start, frame->end);
  calor_canvas_update(scene->canvas);
}

static guint step(const CalorFlameData *data, guint frame, int right, int up)
{
  if (frame == CALOR_NO_FRAME)
    return 0;
  if (right)
    return calor_flame_graph_neighbour(data->graph, frame, right);
  if ((up > 0) == data->is_inverted)
    return calor_flame_graph_frame(data->graph, frame)->parent;
  return calor_flame_graph_widest_child(data->graph, frame);
}

static void move(GtkWidget *widget, const char *action, GVariant *direction)
{
  const CalorFlameScene *scene = scene_of(widget);
  guint frame = calor_flame_scene_cursor(scene);
  int right, up;

  if (!scene->data || scene->data->graph->frames->len == 0)
    return;
  g_variant_get(direction, "(ii)", &right, &up);
  for (int i = 0; i < ABS(right + up); i++) {
    guint next = step(scene->data, frame, right, up);

    if (next == CALOR_NO_FRAME)
      break;
    frame = next;
  }
  calor_flame_canvas_move_cursor(CALOR_FLAME_CANVAS(widget),
                                 calor_flame_graph_frame(scene->data->graph, frame));
}

static void on_pressed(CalorFlameCanvas *self, int n_presses, double x, double y)
{
  GtkWidget *widget = GTK_WIDGET(self);

  gtk_widget_grab_focus(widget);
  /* The first press has zoomed, so another frame may be under the second. */
  if (n_presses == 2 && self->first_press_hit) {
    gtk_widget_activate_action(widget, "flame.view-source", NULL);
    return;
  }
  self->first_press_hit = calor_flame_scene_frame_at(&self->scene, x, y) != NULL;
  if (!self->first_press_hit)
    return;
  calor_flame_canvas_pick(CALOR_CANVAS(self), x, y);
  zoom_to_cursor(widget, NULL, NULL);
}

static void calor_flame_canvas_finalize(GObject *object)
{
  g_clear_pointer(&scene_of(object)->data, calor_flame_data_free);
  g_clear_pointer(&scene_of(object)->search, calor_flame_search_free);
  G_OBJECT_CLASS(calor_flame_canvas_parent_class)->finalize(object);
}

static const CalorAction actions[] = {
  { "frames.move", move, "(ii)" },
  { "frames.zoom", zoom_to_cursor },
};

static const CalorKey keys[] = {
  { "Left", "frames.move", "(-1, 0)" },
  { "Right", "frames.move", "(1, 0)" },
  { "Up", "frames.move", "(0, 1)" },
  { "Down", "frames.move", "(0, -1)" },
  { "Page_Up", "frames.move", "(0, 20)" },
  { "Page_Down", "frames.move", "(0, -20)" },
  { "Home", "frames.move", "(0, 1000000)" },
  { "End", "frames.move", "(0, -1000000)" },
  { "space|plus|equal|KP_Add", "frames.zoom" },
  { "minus|KP_Subtract|BackSpace", "flame.zoom-out" },
  { "0|KP_0|Escape", "flame.zoom-to-fit" },
  { "i", "flame.filter", "false" },
  { "o", "flame.filter", "true" },
  { "<Control>c", "flame.copy" },
  { "Return|KP_Enter", "flame.view-source" },
};

static void calor_flame_canvas_class_init(CalorFlameCanvasClass *class)
{
  CalorCanvasClass *canvas_class = CALOR_CANVAS_CLASS(class);

  G_OBJECT_CLASS(class)->finalize = calor_flame_canvas_finalize;
  canvas_class->arrange = calor_flame_canvas_arrange;
  canvas_class->draw = calor_flame_canvas_draw;
  canvas_class->describe = calor_flame_canvas_describe;
  canvas_class->pick = calor_flame_canvas_pick;
  canvas_class->menu = calor_flame_canvas_menu;
  cursor_moved_signal = g_signal_new("cursor-moved", CALOR_TYPE_FLAME_CANVAS, G_SIGNAL_RUN_LAST, 0,
                                     NULL, NULL, NULL, G_TYPE_NONE, 0);
  calor_widget_class_add_actions(GTK_WIDGET_CLASS(class), actions, G_N_ELEMENTS(actions));
  calor_widget_class_add_keys(GTK_WIDGET_CLASS(class), keys, G_N_ELEMENTS(keys));
}

static void calor_flame_canvas_init(CalorFlameCanvas *self)
{
  GtkGesture *click = gtk_gesture_click_new();

  self->scene.canvas = CALOR_CANVAS(self);
  calor_viewport_set_range(calor_canvas_viewport(self->scene.canvas), 1, MIN_SPAN);
  g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_pressed), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
}
