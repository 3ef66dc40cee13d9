/* The header of a table, and the widths of its columns. */
#include "table-view-private.h"

#include "widgets.h"

#include <glib/gi18n.h>
#include <math.h>

enum {
  GRIP_PX = 5,
  LEAST_COLUMN_PX = 40,
  /* A longer title is cut before it takes room from the figures. */
  MAX_TITLE_DIGITS = 20,
};

#define NO_SLOT G_MAXUINT

G_DECLARE_FINAL_TYPE(CalorTableLine, calor_table_line, CALOR, TABLE_LINE, GtkWidget)

struct _CalorTableLine {
  GtkWidget parent_instance;
};

G_DEFINE_FINAL_TYPE(CalorTableLine, calor_table_line, GTK_TYPE_WIDGET)

static void calor_table_line_measure(GtkWidget *widget, GtkOrientation orientation, int for_size,
                                     int *minimum, int *natural, int *minimum_baseline,
                                     int *natural_baseline)
{
  for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
       child = gtk_widget_get_next_sibling(child)) {
    int height;

    gtk_widget_measure(child, GTK_ORIENTATION_VERTICAL, -1, &height, NULL, NULL, NULL);
    if (orientation == GTK_ORIENTATION_VERTICAL)
      *minimum = *natural = MAX(*minimum, height);
  }
}

static void calor_table_line_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
  CalorTableView *table = CALOR_TABLE_VIEW(gtk_widget_get_parent(widget));
  GtkWidget *child = gtk_widget_get_first_child(widget);

  for (guint i = 0; child && i < table->slots->len; i++) {
    const CalorTableSlot *slot = calor_table_view_slot(table, i);
    int least;

    gtk_widget_measure(child, GTK_ORIENTATION_HORIZONTAL, -1, &least, NULL, NULL, NULL);
    gtk_widget_size_allocate(child, &(GtkAllocation){ slot->x, 0, MAX(least, slot->width), height },
                             -1);
    child = gtk_widget_get_next_sibling(child);
  }
}

static void calor_table_line_dispose(GObject *object)
{
  calor_widget_unparent_from(gtk_widget_get_first_child(GTK_WIDGET(object)));
  G_OBJECT_CLASS(calor_table_line_parent_class)->dispose(object);
}

static void calor_table_line_class_init(CalorTableLineClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_table_line_dispose;
  widget_class->measure = calor_table_line_measure;
  widget_class->size_allocate = calor_table_line_size_allocate;
  gtk_widget_class_set_css_name(widget_class, "calorline");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_ROW);
}

static void calor_table_line_init(CalorTableLine *self)
{
}

GtkWidget *calor_table_line_new(void)
{
  return g_object_new(calor_table_line_get_type(), NULL);
}

/* A column that the user has sized neither gives nor takes room. */
static CalorTableSlot constrain(CalorTableView *self, guint column)
{
  CalorTableSlot slot = *calor_table_view_slot(self, column);
  int chosen_px = GPOINTER_TO_INT(g_hash_table_lookup(self->chosen_widths, slot.id));

  return chosen_px ? (CalorTableSlot){ .least_px = chosen_px, .natural_px = chosen_px } : slot;
}

int calor_table_view_fit_columns(CalorTableView *self, int width)
{
  int natural = 0, slack = 0, stretch = 0, x = 0;

  for (guint i = 0; i < self->slots->len; i++) {
    CalorTableSlot slot = constrain(self, i);

    natural += slot.natural_px;
    slack += slot.natural_px - slot.least_px;
    stretch += slot.stretch;
  }
  for (guint i = 0; i < self->slots->len; i++) {
    CalorTableSlot slot = constrain(self, i);
    double change = 0;

    if (width < natural && slack)
      change = -MIN(1.0, (double)(natural - width) / slack) * (slot.natural_px - slot.least_px);
    else if (width > natural && stretch)
      change = (double)(width - natural) * slot.stretch / stretch;
    calor_table_view_slot(self, i)->x = x;
    x += calor_table_view_slot(self, i)->width = slot.natural_px + (int)floor(change);
  }
  return MAX(x, width);
}

static void queue_layout(CalorTableView *self)
{
  gtk_widget_queue_allocate(GTK_WIDGET(self));
  gtk_widget_queue_allocate(self->header);
  for (guint i = 0; i < self->lines->len; i++)
    gtk_widget_queue_allocate(self->lines->pdata[i]);
}

static void on_title_clicked(GtkWidget *button, CalorTableView *self)
{
  guint column = 0;

  while ((button = gtk_widget_get_prev_sibling(button)))
    column++;
  self->source->sort(self->owner, column);
}

static GtkWidget *add_title(CalorTableView *self)
{
  GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
  /* The menu sorts by keyboard, so that Tab need not pass every title. */
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "child", box, "can-focus", FALSE, NULL);

  /* A figure has its arrow on the left. */
  gtk_box_append(GTK_BOX(box), gtk_image_new());
  gtk_box_append(GTK_BOX(box),
                 g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL));
  gtk_box_append(GTK_BOX(box), gtk_image_new());
  g_signal_connect(button, "clicked", G_CALLBACK(on_title_clicked), self);
  gtk_widget_set_parent(button, self->header);
  return button;
}

static void show_arrow(GtkWidget *image, CalorSorting sorting)
{
  gtk_widget_set_visible(image, sorting != CALOR_UNSORTED);
  if (sorting)
    gtk_image_set_from_icon_name(
        GTK_IMAGE(image), sorting == CALOR_SORTED_UP ? "pan-up-symbolic" : "pan-down-symbolic");
}

static void show_title(GtkWidget *button, const CalorTableColumn *column)
{
  static const GtkAccessibleSort sorts[] = {
    [CALOR_UNSORTED] = GTK_ACCESSIBLE_SORT_NONE,
    [CALOR_SORTED_UP] = GTK_ACCESSIBLE_SORT_ASCENDING,
    [CALOR_SORTED_DOWN] = GTK_ACCESSIBLE_SORT_DESCENDING,
  };
  GtkWidget *box = gtk_button_get_child(GTK_BUTTON(button));
  GtkWidget *left = gtk_widget_get_first_child(box);

  gtk_label_set_text(GTK_LABEL(gtk_widget_get_next_sibling(left)), column->title);
  show_arrow(left, column->is_figure ? column->sorting : CALOR_UNSORTED);
  show_arrow(gtk_widget_get_last_child(box), column->is_figure ? CALOR_UNSORTED : column->sorting);
  gtk_widget_set_halign(box, column->is_figure ? GTK_ALIGN_END : GTK_ALIGN_START);
  gtk_widget_set_tooltip_text(button, column->help ?: column->title);
  calor_widget_set_css_class(button, "sorted", column->sorting != CALOR_UNSORTED);
  gtk_accessible_update_property(GTK_ACCESSIBLE(button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 column->title, GTK_ACCESSIBLE_PROPERTY_SORT,
                                 sorts[column->sorting], -1);
}

/* The same whether or not the column is sorted, so that sorting moves nothing. */
static int measure_title(GtkWidget *title)
{
  const int arrow_px = 16;
  int width;

  gtk_widget_measure(title, GTK_ORIENTATION_HORIZONTAL, -1, NULL, &width, NULL, NULL);
  return width + (gtk_widget_has_css_class(title, "sorted") ? 0 : arrow_px);
}

void calor_table_view_set_columns(CalorTableView *self, const CalorTableColumn *columns,
                                  guint n_columns)
{
  int digit_px = calor_measure_font(GTK_WIDGET(self)).digit_px;
  /* The buttons stay, as one may be held down when an answer comes. */
  GtkWidget *title = gtk_widget_get_first_child(self->header);

  g_array_set_size(self->slots, 0);
  for (guint i = 0; i < n_columns; i++) {
    CalorTableSlot slot = {
      .id = g_strdup(columns[i].id),
      .least_px = columns[i].least_width * digit_px + 2 * CALOR_CELL_PADDING_PX,
      .natural_px = columns[i].natural_width * digit_px + 2 * CALOR_CELL_PADDING_PX,
      .stretch = columns[i].stretch,
    };

    if (self->source->sort) {
      title = title ?: add_title(self);
      show_title(title, &columns[i]);

      int title_px = measure_title(title);
      slot.least_px = MAX(slot.least_px, MIN(title_px, MAX_TITLE_DIGITS * digit_px));
      slot.natural_px = MAX(slot.natural_px, title_px);
      title = gtk_widget_get_next_sibling(title);
    }
    g_array_append_val(self->slots, slot);
  }
  calor_widget_unparent_from(title);
  queue_layout(self);
}

void calor_table_view_reset_widths(CalorTableView *self)
{
  g_hash_table_remove_all(self->chosen_widths);
  queue_layout(self);
}

static guint find_grip(CalorTableView *self, double x)
{
  for (guint i = 0; i < self->slots->len; i++) {
    if (fabs(calor_table_view_slot(self, i)->x + calor_table_view_slot(self, i)->width - x)
        <= GRIP_PX)
      return i;
  }
  return NO_SLOT;
}

static void choose_width(CalorTableView *self, guint column, int width)
{
  g_hash_table_insert(self->chosen_widths, g_strdup(calor_table_view_slot(self, column)->id),
                      GINT_TO_POINTER(MAX(width, LEAST_COLUMN_PX)));
}

static void on_drag_begin(GtkGesture *drag, double x, double y, CalorTableView *self)
{
  self->dragged_slot = find_grip(self, x);
  if (self->dragged_slot == NO_SLOT) {
    gtk_gesture_set_state(drag, GTK_EVENT_SEQUENCE_DENIED);
    return;
  }
  gtk_gesture_set_state(drag, GTK_EVENT_SEQUENCE_CLAIMED);
  self->dragged_from_px = calor_table_view_slot(self, self->dragged_slot)->width;
  /* The columns before it hold still, so that the edge follows the pointer. */
  for (guint i = 0; i <= self->dragged_slot; i++)
    choose_width(self, i, calor_table_view_slot(self, i)->width);
}

static void on_drag_update(GtkGesture *drag, double dx, double dy, CalorTableView *self)
{
  if (self->dragged_slot >= self->slots->len)
    return;
  choose_width(self, self->dragged_slot, self->dragged_from_px + (int)dx);
  queue_layout(self);
}

static void on_header_motion(GtkEventController *motion, double x, double y, CalorTableView *self)
{
  gtk_widget_set_cursor_from_name(self->header,
                                  find_grip(self, x) == NO_SLOT ? NULL : "col-resize");
}

static void clear_slot(gpointer slot)
{
  g_free(((CalorTableSlot *)slot)->id);
}

void calor_table_view_init_columns(CalorTableView *self)
{
  GtkEventController *drag = GTK_EVENT_CONTROLLER(gtk_gesture_drag_new());
  GtkEventController *motion = gtk_event_controller_motion_new();

  self->slots = g_array_new(FALSE, FALSE, sizeof(CalorTableSlot));
  g_array_set_clear_func(self->slots, clear_slot);
  self->chosen_widths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  self->header = calor_table_line_new();
  gtk_widget_add_css_class(self->header, "header");
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->header), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Column Titles"), -1);
  gtk_widget_set_parent(self->header, GTK_WIDGET(self));

  gtk_event_controller_set_propagation_phase(drag, GTK_PHASE_CAPTURE);
  g_signal_connect(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
  g_signal_connect(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  g_signal_connect(motion, "motion", G_CALLBACK(on_header_motion), self);
  gtk_widget_add_controller(self->header, drag);
  gtk_widget_add_controller(self->header, motion);
}
