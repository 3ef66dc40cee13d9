#include "wrap-row.h"

#include "widgets.h"

enum {
  SPACING_PX = 4
};

struct _CalorWrapRow {
  GtkWidget parent_instance;
};

G_DEFINE_FINAL_TYPE(CalorWrapRow, calor_wrap_row, GTK_TYPE_WIDGET)

typedef struct {
  GtkRequisition least, natural;
} Size;

static Size size_of(GtkWidget *child)
{
  Size size;

  gtk_widget_get_preferred_size(child, &size.least, &size.natural);
  return size;
}

static gboolean fit_in(int width, Size first, Size second)
{
  return width < 0 || first.least.width + SPACING_PX + second.least.width <= width;
}

static GtkSizeRequestMode calor_wrap_row_get_request_mode(GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void calor_wrap_row_measure(GtkWidget *widget, GtkOrientation orientation, int for_size,
                                   int *least, int *natural, int *least_baseline,
                                   int *natural_baseline)
{
  Size first = size_of(gtk_widget_get_first_child(widget));
  Size second = size_of(gtk_widget_get_last_child(widget));

  if (orientation == GTK_ORIENTATION_HORIZONTAL) {
    *least = MAX(first.least.width, second.least.width);
    *natural = first.natural.width + SPACING_PX + second.least.width;
  } else {
    *least = *natural = fit_in(for_size, first, second)
                            ? MAX(first.least.height, second.least.height)
                            : first.least.height + SPACING_PX + second.least.height;
  }
}

static void calor_wrap_row_size_allocate(GtkWidget *widget, int width, int height, int baseline)
{
  GtkWidget *start = gtk_widget_get_first_child(widget), *end = gtk_widget_get_last_child(widget);
  Size first = size_of(start), second = size_of(end);
  GtkAllocation start_box = { 0, 0, width, height };
  GtkAllocation end_box = { width - second.least.width, 0, second.least.width, height };

  if (fit_in(width, first, second)) {
    start_box.width = end_box.x - SPACING_PX;
  } else {
    start_box.height = first.least.height;
    end_box.height = second.least.height;
    end_box.y = height - end_box.height;
  }
  if (gtk_widget_get_direction(widget) == GTK_TEXT_DIR_RTL) {
    start_box.x = width - start_box.width;
    end_box.x = 0;
  }
  gtk_widget_size_allocate(start, &start_box, -1);
  gtk_widget_size_allocate(end, &end_box, -1);
}

static void calor_wrap_row_dispose(GObject *object)
{
  calor_widget_unparent_from(gtk_widget_get_first_child(GTK_WIDGET(object)));
  G_OBJECT_CLASS(calor_wrap_row_parent_class)->dispose(object);
}

static void calor_wrap_row_class_init(CalorWrapRowClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_wrap_row_dispose;
  widget_class->get_request_mode = calor_wrap_row_get_request_mode;
  widget_class->measure = calor_wrap_row_measure;
  widget_class->size_allocate = calor_wrap_row_size_allocate;
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void calor_wrap_row_init(CalorWrapRow *self)
{
}
