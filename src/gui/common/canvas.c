#include "canvas.h"

#include "widget-class.h"

#include <math.h>

#define ZOOM_PER_WHEEL_STEP 1.3

enum {
  PIXELS_PER_WHEEL_STEP = 60,
  OFF_SCREEN_MARGIN = 200,
};

typedef struct {
  CalorViewport viewport;
  GtkAdjustment *adjustments[2]; /* by orientation, in pixels */
  gboolean is_upward, is_configuring;
  int scroll_offset, max_scroll_offset;
  double pointer_x, drag_x, drag_y;
  CalorLabelCache *labels;
  GtkWidget *popover;
  char *message;
} CalorCanvasPrivate;

enum {
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

static guint changed_signal, resized_signal;

/* clang-format off */
G_DEFINE_ABSTRACT_TYPE_WITH_CODE(CalorCanvas, calor_canvas, GTK_TYPE_WIDGET,
                                 G_ADD_PRIVATE(CalorCanvas)
                                 G_IMPLEMENT_INTERFACE(GTK_TYPE_SCROLLABLE, NULL))
/* clang-format on */

static CalorCanvasPrivate *private_of(gpointer self)
{
  return calor_canvas_get_instance_private(self);
}

CalorViewport *calor_canvas_viewport(CalorCanvas *self)
{
  return &private_of(self)->viewport;
}

int calor_canvas_plot_width(CalorCanvas *self)
{
  return MAX(gtk_widget_get_width(GTK_WIDGET(self)) - CALOR_CANVAS_GET_CLASS(self)->plot_x, 1);
}

static double pixels_per_unit(CalorCanvas *self)
{
  return calor_canvas_plot_width(self) / private_of(self)->viewport.span;
}

int calor_canvas_x_of(CalorCanvas *self, double position)
{
  double x = round((position - private_of(self)->viewport.start) * pixels_per_unit(self));

  return CALOR_CANVAS_GET_CLASS(self)->plot_x
         + CLAMP(x, -OFF_SCREEN_MARGIN, calor_canvas_plot_width(self) + OFF_SCREEN_MARGIN);
}

double calor_canvas_position_at(CalorCanvas *self, double x)
{
  return private_of(self)->viewport.start
         + (x - CALOR_CANVAS_GET_CLASS(self)->plot_x) / pixels_per_unit(self);
}

int calor_canvas_line_height(CalorCanvas *self)
{
  int height;

  pango_layout_get_pixel_size(calor_label_cache_get(private_of(self)->labels, "0", -1, FALSE), NULL,
                              &height);
  return height;
}

int calor_canvas_scroll_offset(CalorCanvas *self)
{
  return private_of(self)->scroll_offset;
}

/* Turns an offset into the vertical adjustment's value, and back. */
static int flip_offset(const CalorCanvasPrivate *priv, int offset)
{
  return priv->is_upward ? priv->max_scroll_offset - offset : offset;
}

static void configure(GtkAdjustment *adjustment, double value, double upper, double page)
{
  if (adjustment)
    gtk_adjustment_configure(adjustment, value, 0, upper, page / 10, page * 0.9, page);
}

static void arrange(CalorCanvas *self)
{
  CalorCanvasPrivate *priv = private_of(self);
  const CalorViewport *viewport = &priv->viewport;
  int height = gtk_widget_get_height(GTK_WIDGET(self)), width = calor_canvas_plot_width(self);
  int content_height = CALOR_CANVAS_GET_CLASS(self)->arrange(self, height);
  double scale = pixels_per_unit(self);

  priv->max_scroll_offset = MAX(content_height - height, 0);
  priv->scroll_offset = CLAMP(priv->scroll_offset, 0, priv->max_scroll_offset);
  priv->is_configuring = TRUE;
  configure(priv->adjustments[GTK_ORIENTATION_HORIZONTAL], viewport->start * scale,
            calor_viewport_is_zoomed(viewport) ? viewport->total * scale : width, width);
  configure(priv->adjustments[GTK_ORIENTATION_VERTICAL], flip_offset(priv, priv->scroll_offset),
            priv->max_scroll_offset + height, height);
  priv->is_configuring = FALSE;
}

void calor_canvas_update(CalorCanvas *self)
{
  arrange(self);
  gtk_widget_queue_draw(GTK_WIDGET(self));
  g_signal_emit(self, changed_signal, 0);
}

void calor_canvas_set_upward(CalorCanvas *self, gboolean is_upward)
{
  CalorCanvasPrivate *priv = private_of(self);

  if (priv->is_upward != is_upward)
    priv->scroll_offset = 0;
  priv->is_upward = is_upward;
}

void calor_canvas_reveal(CalorCanvas *self, int from, int to)
{
  CalorCanvasPrivate *priv = private_of(self);

  priv->scroll_offset =
      MIN(MAX(priv->scroll_offset, to - gtk_widget_get_height(GTK_WIDGET(self))), from);
  calor_canvas_update(self);
}

void calor_canvas_set_message(CalorCanvas *self, const char *message)
{
  CalorCanvasPrivate *priv = private_of(self);

  g_free(priv->message);
  priv->message = g_strdup(message);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                 message ? message : "", -1);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_adjusted(CalorCanvas *self, GtkAdjustment *adjustment)
{
  CalorCanvasPrivate *priv = private_of(self);
  double value = gtk_adjustment_get_value(adjustment);

  if (priv->is_configuring)
    return;
  if (adjustment == priv->adjustments[GTK_ORIENTATION_VERTICAL])
    priv->scroll_offset = flip_offset(priv, lround(value));
  else
    calor_viewport_pan(&priv->viewport, value / pixels_per_unit(self) - priv->viewport.start);
  gtk_widget_queue_draw(GTK_WIDGET(self));
  g_signal_emit(self, changed_signal, 0);
}

static gboolean on_scroll(CalorCanvas *self, double dx, double dy, GtkEventControllerScroll *scroll)
{
  CalorCanvasPrivate *priv = private_of(self);
  const CalorCanvasClass *class = CALOR_CANVAS_GET_CLASS(self);
  GdkModifierType state =
      gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(scroll));
  double steps = fabs(dx) > fabs(dy) ? dx : dy;

  if (gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_SURFACE)
    steps /= PIXELS_PER_WHEEL_STEP;
  if (state & GDK_SHIFT_MASK || fabs(dx) > fabs(dy))
    calor_viewport_pan(&priv->viewport, steps * PIXELS_PER_WHEEL_STEP / pixels_per_unit(self));
  else if (state & GDK_CONTROL_MASK || (class->wheel_zooms && priv->pointer_x >= class->plot_x))
    calor_viewport_zoom(&priv->viewport, pow(ZOOM_PER_WHEEL_STEP, -steps),
                        calor_canvas_position_at(self, MAX(priv->pointer_x, class->plot_x)));
  else
    priv->scroll_offset += lround((priv->is_upward ? -steps : steps) * PIXELS_PER_WHEEL_STEP);
  calor_canvas_update(self);
  return GDK_EVENT_STOP;
}

static void on_motion(CalorCanvas *self, double x, double y)
{
  private_of(self)->pointer_x = x;
}

static void on_pan_begin(CalorCanvas *self)
{
  private_of(self)->drag_x = private_of(self)->drag_y = 0;
}

static void on_pan(CalorCanvas *self, double dx, double dy)
{
  CalorCanvasPrivate *priv = private_of(self);

  calor_viewport_pan(&priv->viewport, (priv->drag_x - dx) / pixels_per_unit(self));
  priv->scroll_offset += lround(priv->is_upward ? dy - priv->drag_y : priv->drag_y - dy);
  priv->drag_x = dx;
  priv->drag_y = dy;
  calor_canvas_update(self);
}

/* Without a point, the menu opens at the cursor. */
static void open_menu(CalorCanvas *self, const GdkRectangle *point)
{
  CalorCanvasPrivate *priv = private_of(self);
  GdkRectangle area = { 0 };
  g_autoptr(GMenuModel) menu = CALOR_CANVAS_GET_CLASS(self)->menu(self, &area);

  if (!menu)
    return;
  g_clear_pointer(&priv->popover, gtk_widget_unparent);
  priv->popover = gtk_popover_menu_new_from_model(menu);
  gtk_widget_set_parent(priv->popover, GTK_WIDGET(self));
  gtk_widget_set_halign(priv->popover, GTK_ALIGN_START);
  gtk_popover_set_has_arrow(GTK_POPOVER(priv->popover), FALSE);
  gtk_popover_set_pointing_to(GTK_POPOVER(priv->popover), point ? point : &area);
  gtk_popover_popup(GTK_POPOVER(priv->popover));
}

static void on_secondary_press(CalorCanvas *self, int n_presses, double x, double y)
{
  gtk_widget_grab_focus(GTK_WIDGET(self));
  CALOR_CANVAS_GET_CLASS(self)->pick(self, x, y);
  open_menu(self, &(GdkRectangle){ x, y, 1, 1 });
}

static void activate_menu(GtkWidget *widget, const char *action, GVariant *parameter)
{
  open_menu(CALOR_CANVAS(widget), NULL);
}

static gboolean calor_canvas_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                           GtkTooltip *tooltip)
{
  CalorCanvas *self = CALOR_CANVAS(widget);
  GdkRectangle area;
  g_autofree char *text = NULL;

  if (by_keyboard || private_of(self)->message)
    return FALSE;
  text = CALOR_CANVAS_GET_CLASS(self)->describe(self, x, y, &area);
  if (!text)
    return FALSE;
  gtk_tooltip_set_text(tooltip, text);
  gtk_tooltip_set_tip_area(tooltip, &area);
  return TRUE;
}

static void calor_canvas_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
  CalorCanvasPrivate *priv = private_of(widget);
  CalorPainter painter = {
    .labels = priv->labels,
    .width = gtk_widget_get_width(widget),
    .height = gtk_widget_get_height(widget),
  };

  painter.cr =
      gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(0, 0, painter.width, painter.height));
  if (priv->message)
    calor_painter_text(&painter, priv->message, CALOR_TEXT_CENTERED | CALOR_TEXT_DIM,
                       (GdkRectangle){ 0, 0, painter.width, painter.height });
  else
    CALOR_CANVAS_GET_CLASS(widget)->draw(CALOR_CANVAS(widget), &painter);
  cairo_destroy(painter.cr);
}

static void calor_canvas_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
  GtkWidget *popover = private_of(widget)->popover;

  arrange(CALOR_CANVAS(widget));
  g_signal_emit(widget, resized_signal, 0);
  if (popover)
    gtk_popover_present(GTK_POPOVER(popover));
}

static void calor_canvas_get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    g_value_set_object(value, private_of(object)->adjustments[id - PROP_HADJUSTMENT]);
  else
    g_value_set_enum(value, GTK_SCROLL_MINIMUM);
}

static void set_adjustment(CalorCanvas *self, GtkOrientation orientation, GtkAdjustment *adjustment)
{
  GtkAdjustment **slot = &private_of(self)->adjustments[orientation];

  if (*slot)
    g_signal_handlers_disconnect_by_data(*slot, self);
  g_set_object(slot, adjustment);
  if (adjustment)
    g_signal_connect_swapped(adjustment, "value-changed", G_CALLBACK(on_adjusted), self);
}

static void calor_canvas_set_property(GObject *object, guint id, const GValue *value,
                                      GParamSpec *spec)
{
  if (id == PROP_HADJUSTMENT || id == PROP_VADJUSTMENT)
    set_adjustment(CALOR_CANVAS(object), id - PROP_HADJUSTMENT, g_value_get_object(value));
}

static void calor_canvas_dispose(GObject *object)
{
  set_adjustment(CALOR_CANVAS(object), GTK_ORIENTATION_HORIZONTAL, NULL);
  set_adjustment(CALOR_CANVAS(object), GTK_ORIENTATION_VERTICAL, NULL);
  g_clear_pointer(&private_of(object)->popover, gtk_widget_unparent);
  G_OBJECT_CLASS(calor_canvas_parent_class)->dispose(object);
}

static void calor_canvas_finalize(GObject *object)
{
  calor_label_cache_free(private_of(object)->labels);
  g_free(private_of(object)->message);
  G_OBJECT_CLASS(calor_canvas_parent_class)->finalize(object);
}

static void calor_canvas_class_init(CalorCanvasClass *class)
{
  static const CalorKey menu_key = { "Menu|<Shift>F10", "canvas.menu" };
  GObjectClass *object_class = G_OBJECT_CLASS(class);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  object_class->get_property = calor_canvas_get_property;
  object_class->set_property = calor_canvas_set_property;
  object_class->dispose = calor_canvas_dispose;
  object_class->finalize = calor_canvas_finalize;
  widget_class->query_tooltip = calor_canvas_query_tooltip;
  widget_class->size_allocate = calor_canvas_size_allocate;
  widget_class->snapshot = calor_canvas_snapshot;

  g_object_class_override_property(object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property(object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property(object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property(object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  changed_signal = g_signal_new("changed", CALOR_TYPE_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
  resized_signal = g_signal_new("resized", CALOR_TYPE_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
  gtk_widget_class_install_action(widget_class, "canvas.menu", NULL, activate_menu);
  calor_widget_class_add_keys(widget_class, &menu_key, 1);
  gtk_widget_class_set_css_name(widget_class, "canvas");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void calor_canvas_init(CalorCanvas *self)
{
  GtkWidget *widget = GTK_WIDGET(self);
  GtkEventController *scroll =
      gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  GtkEventController *motion = gtk_event_controller_motion_new();
  GtkGesture *pan = gtk_gesture_drag_new(), *click = gtk_gesture_click_new();

  private_of(self)->labels = calor_label_cache_new(widget);
  calor_viewport_set_range(calor_canvas_viewport(self), 1, 1);
  calor_palette_watch(widget);
  gtk_widget_set_focusable(widget, TRUE);
  gtk_widget_set_has_tooltip(widget, TRUE);

  gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(pan), GDK_BUTTON_MIDDLE);
  gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(click), GDK_BUTTON_SECONDARY);
  g_signal_connect_swapped(scroll, "scroll", G_CALLBACK(on_scroll), self);
  g_signal_connect_swapped(motion, "enter", G_CALLBACK(on_motion), self);
  g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
  g_signal_connect_swapped(pan, "drag-begin", G_CALLBACK(on_pan_begin), self);
  g_signal_connect_swapped(pan, "drag-update", G_CALLBACK(on_pan), self);
  g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_secondary_press), self);
  gtk_widget_add_controller(widget, scroll);
  gtk_widget_add_controller(widget, motion);
  gtk_widget_add_controller(widget, GTK_EVENT_CONTROLLER(pan));
  gtk_widget_add_controller(widget, GTK_EVENT_CONTROLLER(click));
}
