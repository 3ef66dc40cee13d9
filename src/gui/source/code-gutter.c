#include "code-gutter.h"

#include "label-cache.h"
#include "palette.h"
#include "widgets.h"

#include <glib/gi18n.h>

enum {
  PADDING = 5,
  CHANGE_BAR_WIDTH = 3,
};

typedef enum {
  COLUMN_SELF,
  COLUMN_TOTAL,
  COLUMN_ADDRESS,
  COLUMN_LINE,
  N_COLUMNS,
} Column;

static const struct {
  const char *title, *help;
} columns[N_COLUMNS] = {
  [COLUMN_SELF] = { N_("Self"), N_("In this code itself") },
  [COLUMN_TOTAL] = { N_("Total"), N_("In this code and in all that it calls") },
  [COLUMN_ADDRESS] = { N_("Address"), N_("The address in the ELF file") },
  [COLUMN_LINE] = { N_("Line"), N_("The line of the source file") },
};

struct _CalorCodeGutter {
  GtkSourceGutterRenderer parent_instance;
  CalorCodeText *text;
  CalorLabelCache *labels;
  int n_characters[N_COLUMNS]; /* 0 hides a column */
  int widths[N_COLUMNS];
};

G_DEFINE_FINAL_TYPE(CalorCodeGutter, calor_code_gutter, GTK_SOURCE_TYPE_GUTTER_RENDERER)

static double time_of(const CalorCodeRow *row, Column column)
{
  return column == COLUMN_SELF ? row->own : column == COLUMN_TOTAL ? row->total : 0;
}

/* NULL for an empty cell. */
static char *cell_text(const CalorCodeSheet *sheet, const CalorCodeRow *row, Column column)
{
  if (time_of(row, column) > 0)
    return calor_code_row_format(sheet, row,
                                 column == COLUMN_SELF ? CALOR_SCOPE_SELF : CALOR_SCOPE_TOTAL);
  if (column == COLUMN_ADDRESS && row->instruction)
    return g_strdup_printf("0x%" G_GINT64_MODIFIER "x", row->instruction->elf_address);
  return column == COLUMN_LINE && row->number ? g_strdup_printf("%u", row->number) : NULL;
}

static void fill(GtkSnapshot *snapshot, GdkRGBA color, GdkRectangle box)
{
  gtk_snapshot_append_color(snapshot, &color,
                            &GRAPHENE_RECT_INIT(box.x, box.y, box.width, box.height));
}

static double text_alpha(const CalorCodeSheet *sheet, const CalorCodeRow *row, Column column)
{
  gboolean is_outside = sheet->first_number && !sheet->is_assembly
                        && (row->number < sheet->first_number || row->number > sheet->last_number);

  if (column == COLUMN_SELF || column == COLUMN_TOTAL)
    return 1;
  return is_outside ? 0.36 : 0.64;
}

static void draw_cell(CalorCodeGutter *self, GtkSnapshot *snapshot, const CalorCodeRow *row,
                      Column column, GdkRectangle box)
{
  const CalorCodeSheet *sheet = calor_code_text_get_sheet(self->text);
  g_autofree char *text = cell_text(sheet, row, column);
  GdkRGBA color = calor_palette_tint(CALOR_COLOR_TEXT, text_alpha(sheet, row, column));
  /* One scale for both columns, so that equal times look equal. */
  double heat = time_of(row, column) > 0 ? time_of(row, column) / sheet->full_heat : 0;
  PangoLayout *layout;
  int width, height;

  if (!text || box.width == 0)
    return;
  if (heat > 0)
    fill(snapshot,
         calor_palette_tint(CALOR_COLOR_HEAT,
                            (0.07 + 0.63 * heat) * (column == COLUMN_SELF ? 1 : 0.6)),
         box);
  layout = calor_label_cache_get(self->labels, text, -1, FALSE);
  pango_layout_get_pixel_size(layout, &width, &height);
  box.y += (box.height - height) / 2;
  gtk_snapshot_save(snapshot);
  gtk_snapshot_translate(snapshot,
                         &GRAPHENE_POINT_INIT(box.x + box.width - PADDING - width, box.y));
  gtk_snapshot_append_layout(snapshot, layout, &color);
  gtk_snapshot_restore(snapshot);
}

static void calor_code_gutter_snapshot_line(GtkSourceGutterRenderer *renderer,
                                            GtkSnapshot *snapshot, GtkSourceGutterLines *lines,
                                            guint line)
{
  CalorCodeGutter *self = CALOR_CODE_GUTTER(renderer);
  guint index = calor_code_text_row_of_line(self->text, line);
  GdkRectangle box = { .width = gtk_widget_get_width(GTK_WIDGET(self)) };
  const CalorCodeRow *row;
  GdkRGBA color;

  if (index == CALOR_NO_ROW)
    return;
  row = calor_code_sheet_row(calor_code_text_get_sheet(self->text), index);
  gtk_source_gutter_lines_get_line_yrange(
      lines, line, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL, &box.y, &box.height);
  if (calor_code_text_row_color(self->text, index, &color)) {
    int x = row->total > 0 ? self->widths[COLUMN_SELF] + self->widths[COLUMN_TOTAL] : 0;

    fill(snapshot, color, (GdkRectangle){ x, box.y, box.width - x, box.height });
  }
  for (Column column = 0; column < N_COLUMNS; column++, box.x += box.width) {
    box.width = self->widths[column];
    draw_cell(self, snapshot, row, column, box);
  }
  box.width = CHANGE_BAR_WIDTH;
  if (row->is_changed && row->kind == CALOR_CODE_LINE)
    fill(snapshot, calor_palette_color(CALOR_COLOR_EDITED), box);
}

/* As GtkLabel turns width-chars into pixels, so that the headings line up. */
static void calor_code_gutter_measure(GtkWidget *widget, GtkOrientation orientation, int for_size,
                                      int *minimum, int *natural, int *minimum_baseline,
                                      int *natural_baseline)
{
  CalorCodeGutter *self = CALOR_CODE_GUTTER(widget);
  PangoFontMetrics *metrics =
      pango_context_get_metrics(gtk_widget_get_pango_context(widget), NULL, NULL);
  int character = MAX(pango_font_metrics_get_approximate_char_width(metrics),
                      pango_font_metrics_get_approximate_digit_width(metrics));
  int width = CHANGE_BAR_WIDTH;

  pango_font_metrics_unref(metrics);
  for (Column column = 0; column < N_COLUMNS; column++) {
    int n_characters = self->n_characters[column];

    self->widths[column] =
        n_characters ? PANGO_PIXELS_CEIL(character * n_characters) + 2 * PADDING : 0;
    width += self->widths[column];
  }
  *minimum = *natural = orientation == GTK_ORIENTATION_HORIZONTAL ? width : 0;
}

static GtkWidget *heading_new(Column column, int n_characters)
{
  return g_object_new(GTK_TYPE_LABEL, "label", _(columns[column].title), "tooltip-text",
                      _(columns[column].help), "width-chars", n_characters, "xalign", 1.0,
                      "margin-start", PADDING, "margin-end", PADDING, NULL);
}

void calor_code_gutter_update(CalorCodeGutter *self, GtkBox *headings)
{
  const CalorCodeSheet *sheet = calor_code_text_get_sheet(self->text);
  CalorListingInstruction last = { .elf_address = sheet->max_address };
  const CalorMetricInfo *metric = calor_metric_info(sheet->metric);
  /* Fewer bytes may take more characters: "999.0 kB" and "1.0 MB". */
  double max = metric->unit == CALOR_UNIT_BYTES ? 999e3 : MAX(sheet->max_total, 1);
  CalorCodeRow widest = { .number = sheet->max_number,
                          .own = max,
                          .total = max,
                          .instruction = sheet->is_assembly ? &last : NULL,
                          .is_estimate = { metric->may_be_sampled, metric->may_be_sampled } };

  if (sheet->lacks_times)
    widest.own = widest.total = 0;
  calor_box_clear(headings);
  for (Column column = 0; column < N_COLUMNS; column++) {
    g_autofree char *text = sheet->rows->len > 0 ? cell_text(sheet, &widest, column) : NULL;
    int n_characters =
        text ? MAX((glong)strlen(text), g_utf8_strlen(_(columns[column].title), -1)) : 0;

    self->n_characters[column] = n_characters;
    if (text)
      gtk_box_append(headings, heading_new(column, n_characters));
  }
  gtk_widget_queue_resize(GTK_WIDGET(self));
}

static void calor_code_gutter_finalize(GObject *object)
{
  calor_label_cache_free(CALOR_CODE_GUTTER(object)->labels);
  G_OBJECT_CLASS(calor_code_gutter_parent_class)->finalize(object);
}

static void calor_code_gutter_class_init(CalorCodeGutterClass *class)
{
  G_OBJECT_CLASS(class)->finalize = calor_code_gutter_finalize;
  GTK_WIDGET_CLASS(class)->measure = calor_code_gutter_measure;
  GTK_SOURCE_GUTTER_RENDERER_CLASS(class)->snapshot_line = calor_code_gutter_snapshot_line;
}

static void calor_code_gutter_init(CalorCodeGutter *self)
{
  self->labels = calor_label_cache_new(GTK_WIDGET(self));
}

CalorCodeGutter *calor_code_gutter_add(CalorCodeText *text)
{
  CalorCodeGutter *self = g_object_new(CALOR_TYPE_CODE_GUTTER, NULL);
  GtkSourceGutter *gutter = gtk_source_view_get_gutter(GTK_SOURCE_VIEW(text), GTK_TEXT_WINDOW_LEFT);

  self->text = text;
  gtk_source_gutter_insert(gutter, GTK_SOURCE_GUTTER_RENDERER(self), 0);
  /* A click on a time then selects its row. It also keeps GtkSourceView 5.6 from following the
   * pointer, where it fails an assertion when a drag leaves the rows in view. */
  gtk_widget_set_can_target(GTK_WIDGET(gutter), FALSE);
  return self;
}
