#include "matrix-canvas.h"

#include "widget-class.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  LEAST_RANKS_IN_SIGHT = 4
};

struct _CalorMatrixCanvas {
  CalorCanvas parent_instance;
  CalorMatrixScene scene;
  double last_span;
};

G_DEFINE_FINAL_TYPE(CalorMatrixCanvas, calor_matrix_canvas, CALOR_TYPE_CANVAS)

static CalorMatrixScene *scene_of(gpointer self)
{
  return &CALOR_MATRIX_CANVAS(self)->scene;
}

const CalorMatrixScene *calor_matrix_canvas_scene(CalorMatrixCanvas *self)
{
  return &self->scene;
}

static guint size_of(const CalorMatrixScene *scene)
{
  return scene->matrix ? scene->matrix->ranks->len : 0;
}

static CalorMatrixCell find_largest(CalorMatrixScene *scene)
{
  CalorMatrixCell largest = { 0 };

  for (guint i = 0; scene->matrix && i < scene->matrix->cells->len; i++) {
    const CalorMatrixCell *cell = &g_array_index(scene->matrix->cells, CalorMatrixCell, i);

    if (i == 0
        || calor_matrix_scene_amount(scene, cell) > calor_matrix_scene_amount(scene, &largest))
      largest = *cell;
  }
  scene->largest = calor_matrix_scene_amount(scene, &largest);
  return largest;
}

void calor_matrix_canvas_set_matrix(CalorMatrixCanvas *self, CalorMessageMatrix *matrix)
{
  CalorMatrixScene *scene = &self->scene;
  guint size = MAX(matrix->ranks->len, 1);
  gboolean has_same_ranks = size_of(scene) == size;

  g_clear_pointer(&scene->matrix, calor_message_matrix_free);
  scene->matrix = matrix;

  CalorMatrixCell largest = find_largest(scene);
  if (!has_same_ranks) {
    scene->cursor_row = largest.row;
    scene->cursor_column = largest.column;
  }
  calor_viewport_set_range(calor_canvas_viewport(scene->canvas), size,
                           MIN(size, LEAST_RANKS_IN_SIGHT));
  calor_canvas_update(scene->canvas);
}

void calor_matrix_canvas_count_messages(CalorMatrixCanvas *self, gboolean counts_messages)
{
  self->scene.counts_messages = counts_messages;
  find_largest(&self->scene);
  calor_canvas_update(self->scene.canvas);
}

static int calor_matrix_canvas_arrange(CalorCanvas *canvas, int height)
{
  CalorMatrixScene *scene = scene_of(canvas);

  scene->row_px = MAX(height - CALOR_MATRIX_TOP_PX, 1) / calor_canvas_viewport(canvas)->span;
  return CALOR_MATRIX_TOP_PX + (int)lround(size_of(scene) * scene->row_px);
}

static void calor_matrix_canvas_draw(CalorCanvas *canvas, CalorPainter *painter)
{
  calor_matrix_scene_draw(scene_of(canvas), painter);
}

static char *calor_matrix_canvas_describe(CalorCanvas *canvas, int x, int y, GdkRectangle *area)
{
  guint row, column;

  if (!calor_matrix_scene_locate(scene_of(canvas), x, y, &row, &column))
    return NULL;
  *area = calor_matrix_scene_box(scene_of(canvas), row, column);
  return calor_matrix_scene_describe(scene_of(canvas), row, column, "\n");
}

static void calor_matrix_canvas_pick(CalorCanvas *canvas, int x, int y)
{
  CalorMatrixScene *scene = scene_of(canvas);
  guint row, column;

  if (!calor_matrix_scene_locate(scene, x, y, &row, &column))
    return;
  scene->cursor_row = row;
  scene->cursor_column = column;
  calor_canvas_update(canvas);
}

static GMenuModel *calor_matrix_canvas_menu(CalorCanvas *canvas, GdkRectangle *area)
{
  const CalorMatrixScene *scene = scene_of(canvas);
  GMenu *menu;

  if (size_of(scene) == 0)
    return NULL;
  *area = calor_matrix_scene_box(scene, scene->cursor_row, scene->cursor_column);
  menu = g_menu_new();
  g_menu_append(menu, _("Show the _Sender in Bottom-up"), "ranks.show-end(true)");
  g_menu_append(menu, _("Show the _Receiver in Bottom-up"), "ranks.show-end(false)");
  return G_MENU_MODEL(menu);
}

/* A zoom is anchored along the receivers. Along the senders, it keeps the cursor in the middle. */
static void on_changed(CalorMatrixCanvas *self)
{
  CalorMatrixScene *scene = &self->scene;
  int height = gtk_widget_get_height(GTK_WIDGET(self));
  int top = (int)((scene->cursor_row + 0.5) * scene->row_px) - (height - CALOR_MATRIX_TOP_PX) / 2;

  if (self->last_span == calor_canvas_viewport(scene->canvas)->span)
    return;
  self->last_span = calor_canvas_viewport(scene->canvas)->span;
  calor_canvas_reveal(scene->canvas, top, top + height);
}

static void move(GtkWidget *widget, const char *action, GVariant *distance)
{
  CalorMatrixScene *scene = scene_of(widget);
  CalorViewport *viewport = calor_canvas_viewport(scene->canvas);
  gint64 last = (gint64)size_of(scene) - 1;
  int down, right;

  if (last < 0)
    return;
  g_variant_get(distance, "(ii)", &down, &right);
  scene->cursor_row = CLAMP((gint64)scene->cursor_row + down, 0, last);
  scene->cursor_column = CLAMP((gint64)scene->cursor_column + right, 0, last);
  calor_viewport_reveal(viewport, scene->cursor_column + 1);
  calor_viewport_reveal(viewport, scene->cursor_column);
  calor_canvas_reveal(scene->canvas, (int)(scene->cursor_row * scene->row_px),
                      CALOR_MATRIX_TOP_PX + (int)((scene->cursor_row + 1) * scene->row_px));
}

static void zoom(GtkWidget *widget, const char *action, GVariant *factor)
{
  const CalorMatrixScene *scene = scene_of(widget);

  calor_viewport_zoom(calor_canvas_viewport(scene->canvas), g_variant_get_double(factor),
                      scene->cursor_column + 0.5);
  calor_canvas_update(scene->canvas);
}

static void on_pressed(CalorMatrixCanvas *self, int n_presses, double x, double y)
{
  guint row, column;

  gtk_widget_grab_focus(GTK_WIDGET(self));
  calor_matrix_canvas_pick(CALOR_CANVAS(self), x, y);
  if (n_presses == 2 && calor_matrix_scene_locate(&self->scene, x, y, &row, &column))
    gtk_widget_activate_action(GTK_WIDGET(self), "ranks.show-end", "b", TRUE);
}

static void calor_matrix_canvas_finalize(GObject *object)
{
  g_clear_pointer(&scene_of(object)->matrix, calor_message_matrix_free);
  G_OBJECT_CLASS(calor_matrix_canvas_parent_class)->finalize(object);
}

static const CalorAction actions[] = {
  { "matrix.move", move, "(ii)" },
  { "matrix.zoom", zoom, "d" },
};

static const CalorKey keys[] = {
  { "Up", "matrix.move", "(-1, 0)" },
  { "Down", "matrix.move", "(1, 0)" },
  { "Left", "matrix.move", "(0, -1)" },
  { "Right", "matrix.move", "(0, 1)" },
  { "Page_Up", "matrix.move", "(-16, -16)" },
  { "Page_Down", "matrix.move", "(16, 16)" },
  { "Home", "matrix.move", "(-2000000000, -2000000000)" },
  { "End", "matrix.move", "(2000000000, 2000000000)" },
  { "plus|equal|KP_Add", "matrix.zoom", "2.0" },
  { "minus|KP_Subtract", "matrix.zoom", "0.5" },
  { "0|KP_0", "matrix.zoom", "1e-9" },
  { "Return|KP_Enter", "ranks.show-end", "true" },
};

static void calor_matrix_canvas_class_init(CalorMatrixCanvasClass *class)
{
  CalorCanvasClass *canvas_class = CALOR_CANVAS_CLASS(class);

  G_OBJECT_CLASS(class)->finalize = calor_matrix_canvas_finalize;
  canvas_class->plot_x = CALOR_MATRIX_LEFT_PX;
  canvas_class->arrange = calor_matrix_canvas_arrange;
  canvas_class->draw = calor_matrix_canvas_draw;
  canvas_class->describe = calor_matrix_canvas_describe;
  canvas_class->pick = calor_matrix_canvas_pick;
  canvas_class->menu = calor_matrix_canvas_menu;
  calor_widget_class_add_actions(GTK_WIDGET_CLASS(class), actions, G_N_ELEMENTS(actions));
  calor_widget_class_add_keys(GTK_WIDGET_CLASS(class), keys, G_N_ELEMENTS(keys));
}

static void calor_matrix_canvas_init(CalorMatrixCanvas *self)
{
  GtkGesture *click = gtk_gesture_click_new();

  self->scene.canvas = CALOR_CANVAS(self);
  self->scene.row_px = 1;
  g_signal_connect(self, "changed", G_CALLBACK(on_changed), NULL);
  g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_pressed), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
}
