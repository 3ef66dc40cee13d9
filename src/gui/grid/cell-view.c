#include "cell-view.h"

#include <math.h>

enum {
  BAR_HEIGHT_PX = 10,
  FIGURE_DIGITS = 7,
  /* No column is this wide, and a symbol may be thousands of characters long. */
  MAX_SHOWN_CHARS = 300,
};

static const float FAINT_ALPHA = 0.55F;

struct _CalorCellView {
  GtkWidget parent_instance;
  CalorCellContent content;
  PangoLayout *layout; /* made when first drawn */
};

G_DEFINE_FINAL_TYPE(CalorCellView, calor_cell_view, GTK_TYPE_WIDGET)

void calor_cell_content_clear(CalorCellContent *content)
{
  g_free(content->text);
  g_free(content->short_text);
  g_free(content->note);
  *content = (CalorCellContent){ 0 };
}

CalorFontSize calor_measure_font(GtkWidget *widget)
{
  PangoFontMetrics *metrics =
      pango_context_get_metrics(gtk_widget_get_pango_context(widget), NULL, NULL);
  CalorFontSize size = { PANGO_PIXELS(pango_font_metrics_get_approximate_digit_width(metrics)),
                         PANGO_PIXELS(pango_font_metrics_get_height(metrics)) };

  pango_font_metrics_unref(metrics);
  return size;
}

static PangoLayout *make_layout(CalorCellView *self)
{
  const CalorCellContent *content = &self->content;
  g_autoptr(GString) text = g_string_new(content->short_text ?: content->text);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();

  if (g_utf8_strlen(text->str, -1) > MAX_SHOWN_CHARS)
    g_string_truncate(text, g_utf8_offset_to_pointer(text->str, MAX_SHOWN_CHARS) - text->str);
  if (content->is_figure)
    pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum"));
  if (content->is_strong)
    pango_attr_list_insert(attributes, pango_attr_weight_new(PANGO_WEIGHT_BOLD));
  if (content->note) {
    PangoAttribute *faint = pango_attr_foreground_alpha_new(FAINT_ALPHA * G_MAXUINT16);

    faint->start_index = text->len;
    pango_attr_list_insert(attributes, faint);
    g_string_append_printf(text, "  %s", content->note);
  }

  PangoLayout *layout = gtk_widget_create_pango_layout(GTK_WIDGET(self), text->str);
  pango_layout_set_attributes(layout, attributes);
  pango_layout_set_single_paragraph_mode(layout, TRUE);
  pango_layout_set_auto_dir(layout, FALSE);
  /* A location keeps its line number. */
  pango_layout_set_ellipsize(layout,
                             content->is_figure ? PANGO_ELLIPSIZE_START : PANGO_ELLIPSIZE_END);
  pango_layout_set_alignment(layout, content->is_figure ? PANGO_ALIGN_RIGHT : PANGO_ALIGN_LEFT);
  return layout;
}

static void draw_expander(CalorCellView *self, GtkSnapshot *snapshot, const GdkRGBA *color)
{
  int middle = gtk_widget_get_height(GTK_WIDGET(self)) / 2;
  int centre = self->content.indent_px + CALOR_EXPANDER_WIDTH_PX / 2 + 2;
  cairo_t *cr =
      gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(centre - 6, middle - 6, 12, 12));

  cairo_translate(cr, centre, middle);
  if (self->content.expander == CALOR_EXPANDER_OPEN)
    cairo_rotate(cr, G_PI / 2);
  cairo_move_to(cr, -2, -4);
  cairo_line_to(cr, 2, 0);
  cairo_line_to(cr, -2, 4);
  cairo_set_line_width(cr, 1.5);
  cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_source_rgba(cr, color->red, color->green, color->blue, color->alpha * 0.8);
  cairo_stroke(cr);
  cairo_destroy(cr);
}

static void draw_span(GtkSnapshot *snapshot, GdkRGBA color, float start, float end, float top)
{
  if (end > start)
    gtk_snapshot_append_color(snapshot, &color,
                              &GRAPHENE_RECT_INIT(start, top, end - start, BAR_HEIGHT_PX));
}

static void draw_bar(CalorCellView *self, GtkSnapshot *snapshot)
{
  const CalorCellContent *content = &self->content;
  GtkWidget *widget = GTK_WIDGET(self);
  int figure_px = calor_measure_font(widget).digit_px * MAX(FIGURE_DIGITS, content->figure_digits);
  int room = gtk_widget_get_width(widget) - 2 * CALOR_CELL_PADDING_PX - figure_px;
  int top = (gtk_widget_get_height(widget) - BAR_HEIGHT_PX) / 2;

  if (room < BAR_HEIGHT_PX || !(room * (content->bar_end - content->bar_start) >= 0.5))
    return;

  float start = CALOR_CELL_PADDING_PX + round(room * CLAMP(content->bar_start, 0, 1));
  float end = CALOR_CELL_PADDING_PX + round(room * CLAMP(content->bar_end, 0, 1));
  end = MAX(end, start + 1);

  draw_span(snapshot, calor_palette_color(content->color), start, end, top);

  double filled = content->bar_start;
  for (const CalorBarPart *part = content->bar_parts;
       part < content->bar_parts + CALOR_MAX_BAR_PARTS; part++) {
    filled += part->size;

    float part_end = MIN(CALOR_CELL_PADDING_PX + round(room * filled), end);
    draw_span(snapshot, calor_palette_color(part->color), start, part_end, top);
    start = MAX(start, part_end);
  }
}

static void calor_cell_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
  CalorCellView *self = CALOR_CELL_VIEW(widget);
  const CalorCellContent *content = &self->content;
  int left = content->indent_px
             + (content->expander ? CALOR_EXPANDER_WIDTH_PX + 4 : CALOR_CELL_PADDING_PX);
  int room = gtk_widget_get_width(widget) - left - CALOR_CELL_PADDING_PX;
  GdkRGBA color;
  int text_height;

  if (!content->text || room <= 0)
    return;
  gtk_style_context_get_color(gtk_widget_get_style_context(widget), &color);
  if (content->expander > CALOR_EXPANDER_LEAF)
    draw_expander(self, snapshot, &color);
  if (content->has_bar)
    draw_bar(self, snapshot);

  if (content->has_text_color)
    color = calor_palette_color(content->color);
  if (content->is_faint)
    color.alpha *= FAINT_ALPHA;
  if (!self->layout)
    self->layout = make_layout(self);
  pango_layout_set_width(self->layout, room * PANGO_SCALE);
  pango_layout_get_pixel_size(self->layout, NULL, &text_height);

  int top = (gtk_widget_get_height(widget) - text_height) / 2;
  gtk_snapshot_translate(snapshot, &GRAPHENE_POINT_INIT(left, top));
  gtk_snapshot_append_layout(snapshot, self->layout, &color);
}

GtkWidget *calor_cell_view_new(void)
{
  return g_object_new(CALOR_TYPE_CELL_VIEW, NULL);
}

void calor_cell_view_set(CalorCellView *self, CalorCellContent *content)
{
  if (g_strcmp0(content->text, self->content.text) != 0)
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   content->text ?: "", -1);
  calor_cell_content_clear(&self->content);
  self->content = *content;
  *content = (CalorCellContent){ 0 };
  g_clear_object(&self->layout);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

gboolean calor_cell_view_is_abridged(CalorCellView *self)
{
  return self->layout && pango_layout_is_ellipsized(self->layout);
}

const char *calor_cell_view_get_text(CalorCellView *self)
{
  return self->content.text ?: "";
}

static void calor_cell_view_finalize(GObject *object)
{
  CalorCellView *self = CALOR_CELL_VIEW(object);

  calor_cell_content_clear(&self->content);
  g_clear_object(&self->layout);
  G_OBJECT_CLASS(calor_cell_view_parent_class)->finalize(object);
}

static void calor_cell_view_class_init(CalorCellViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->finalize = calor_cell_view_finalize;
  widget_class->snapshot = calor_cell_view_snapshot;
  gtk_widget_class_set_css_name(widget_class, "calorcell");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GRID_CELL);
}

static void calor_cell_view_init(CalorCellView *self)
{
}
