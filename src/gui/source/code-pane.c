#include "code-pane.h"

#include "code-gutter.h"
#include "painter.h"
#include "widget-class.h"

enum {
  MARK_HEIGHT = 3,
  EDGE_MARK_WIDTH = 3,
};

struct _CalorCodePane {
  GtkWidget parent_instance;
  CalorCodeGutter *gutter;

  CalorCodeText *text;
  GtkBox *headings;
  GtkLabel *title, *placeholder;
  GtkScrollbar *horizontal_bar, *vertical_bar;
  GtkDrawingArea *heat_marks;
};

/* What the rows that share a pixel of the scroll bar have. */
typedef struct {
  double heat;
  gboolean is_changed, is_marked;
} Mark;

G_DEFINE_FINAL_TYPE(CalorCodePane, calor_code_pane, GTK_TYPE_WIDGET)

static Mark *gather_marks(CalorCodePane *self, const CalorCodeSheet *sheet, int height)
{
  double n_rows = MAX(gtk_adjustment_get_upper(calor_code_text_get_rows(self->text)), 1);
  guint32 marked = calor_code_text_get_marked(self->text);
  Mark *marks = g_new0(Mark, height);

  for (guint i = 0; i < sheet->rows->len; i++) {
    const CalorCodeRow *row = calor_code_sheet_row(sheet, i);
    Mark *mark = &marks[(int)MIN((i + 0.5) / n_rows * height, height - 1)];

    if (row->total > 0)
      mark->heat = MAX(mark->heat, (row->own + row->total) / 2 / sheet->full_heat);
    mark->is_changed |= row->is_changed;
    mark->is_marked |= marked && row->number == marked;
  }
  return marks;
}

static void draw_marks(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer pane)
{
  CalorCodePane *self = pane;
  const CalorCodeSheet *sheet = calor_code_text_get_sheet(self->text);
  g_autofree Mark *marks = sheet && height > 0 ? gather_marks(self, sheet, height) : NULL;
  CalorPainter painter = { cr };

  for (int y = 0; marks && y < height; y++) {
    GdkRectangle edge = { 0, y - MARK_HEIGHT / 2, EDGE_MARK_WIDTH, MARK_HEIGHT };

    if (marks[y].heat > 0)
      calor_painter_fill(&painter,
                         calor_palette_tint(CALOR_COLOR_HEAT, 0.25 + 0.75 * marks[y].heat),
                         (GdkRectangle){ edge.width, edge.y, width - edge.width, edge.height });
    if (marks[y].is_changed || marks[y].is_marked)
      calor_painter_fill(
          &painter,
          calor_palette_color(marks[y].is_marked ? CALOR_COLOR_ACCENT : CALOR_COLOR_EDITED), edge);
  }
}

/* Hiding it would ask for a new layout in the middle of one. */
static void fade_unless_needed(GtkWidget *scrollbar, GtkAdjustment *adjustment)
{
  gboolean is_needed =
      gtk_adjustment_get_upper(adjustment) > gtk_adjustment_get_page_size(adjustment) + 1;

  gtk_widget_set_opacity(scrollbar, is_needed);
  gtk_widget_set_can_target(scrollbar, is_needed);
}

static void attach(GtkScrollbar *scrollbar, GtkAdjustment *adjustment)
{
  gtk_scrollbar_set_adjustment(scrollbar, adjustment);
  fade_unless_needed(GTK_WIDGET(scrollbar), adjustment);
  g_signal_connect_object(adjustment, "changed", G_CALLBACK(fade_unless_needed), scrollbar,
                          G_CONNECT_SWAPPED);
}

CalorCodeText *calor_code_pane_get_text(CalorCodePane *self)
{
  return self->text;
}

void calor_code_pane_show(CalorCodePane *self, const CalorPaneContent *content)
{
  g_autofree char *path = content->path ? g_filename_display_name(content->path) : NULL;

  calor_code_text_set_sheet(self->text, content->sheet, content->path);
  calor_code_gutter_update(self->gutter, self->headings);
  gtk_label_set_text(self->title, content->title);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->title), path);
  gtk_label_set_text(self->placeholder, content->placeholder);
  gtk_widget_set_visible(GTK_WIDGET(self->placeholder), content->sheet->rows->len == 0);
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->text), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 content->accessible_name, -1);
  gtk_widget_queue_draw(GTK_WIDGET(self->heat_marks));
}

void calor_code_pane_mark(CalorCodePane *self, guint32 number)
{
  calor_code_text_set_marked(self->text, number);
  gtk_widget_queue_draw(GTK_WIDGET(self->heat_marks));
}

static void calor_code_pane_dispose(GObject *object)
{
  calor_widget_dispose_children(GTK_WIDGET(object), CALOR_TYPE_CODE_PANE);
  G_OBJECT_CLASS(calor_code_pane_parent_class)->dispose(object);
}

static void calor_code_pane_class_init(CalorCodePaneClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->dispose = calor_code_pane_dispose;
  g_type_ensure(CALOR_TYPE_CODE_TEXT);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/code-pane.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorCodePane, headings);
  gtk_widget_class_bind_template_child(widget_class, CalorCodePane, heat_marks);
  gtk_widget_class_bind_template_child(widget_class, CalorCodePane, horizontal_bar);
  gtk_widget_class_bind_template_child(widget_class, CalorCodePane, placeholder);
  gtk_widget_class_bind_template_child(widget_class, CalorCodePane, text);
  gtk_widget_class_bind_template_child(widget_class, CalorCodePane, title);
  gtk_widget_class_bind_template_child(widget_class, CalorCodePane, vertical_bar);
  gtk_widget_class_set_layout_manager_type(widget_class, GTK_TYPE_BIN_LAYOUT);
  gtk_widget_class_set_css_name(widget_class, "codepane");
}

static void calor_code_pane_init(CalorCodePane *self)
{
  gtk_widget_init_template(GTK_WIDGET(self));
  self->gutter = calor_code_gutter_add(self->text);
  attach(self->horizontal_bar, gtk_scrollable_get_hadjustment(GTK_SCROLLABLE(self->text)));
  attach(self->vertical_bar, calor_code_text_get_rows(self->text));
  gtk_drawing_area_set_draw_func(self->heat_marks, draw_marks, self, NULL);
  calor_palette_watch(GTK_WIDGET(self->heat_marks));
}

CalorCodePane *calor_code_pane_new(void)
{
  return g_object_new(CALOR_TYPE_CODE_PANE, NULL);
}
