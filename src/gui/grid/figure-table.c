#include "figure-table.h"

#include "table-view.h"

#include <glib/gi18n.h>
#include <math.h>

struct _CalorFigureTable {
  AdwBin parent_instance;
  CalorTableView *table;
  GtkLabel *note;

  const CalorFigureColumn *columns;
  guint n_columns, sorted_by;
  gboolean is_descending;
  GArray *rows;
  GPtrArray *order; /* of the rows */
  double full_bar;
  int digits[CALOR_MAX_FIGURE_COLUMNS]; /* of each column's longest figure */
};

static guint selected_signal, activated_signal;

G_DEFINE_FINAL_TYPE(CalorFigureTable, calor_figure_table, ADW_TYPE_BIN)

static void clear_row(gpointer data)
{
  for (guint i = 0; i < CALOR_MAX_FIGURE_COLUMNS; i++)
    g_free(((CalorFigureRow *)data)->cells[i].text);
}

GArray *calor_figure_rows_new(void)
{
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(CalorFigureRow));

  g_array_set_clear_func(rows, clear_row);
  return rows;
}

CalorFigure calor_figure_of(double number, CalorUnit unit)
{
  return (CalorFigure){ calor_value_format(number, unit), number };
}

const CalorFigureRow *calor_figure_table_get_row(CalorFigureTable *self)
{
  guint row = calor_table_view_get_selected(self->table);

  return row < self->order->len ? self->order->pdata[row] : NULL;
}

/* Missing figures go last. */
static int compare_rows(gconstpointer a, gconstpointer b, gpointer data)
{
  const CalorFigureTable *self = data;
  const CalorFigure *x = &(*(const CalorFigureRow *const *)a)->cells[self->sorted_by];
  const CalorFigure *y = &(*(const CalorFigureRow *const *)b)->cells[self->sorted_by];
  int order = self->columns[self->sorted_by].is_text
                  ? strverscmp(x->text, y->text)
                  : (x->number > y->number) - (x->number < y->number);

  if (isnan(x->number) || isnan(y->number))
    return !!isnan(x->number) - !!isnan(y->number);
  return self->is_descending ? -order : order;
}

static void show_columns(CalorFigureTable *self)
{
  CalorSorting sorting = self->is_descending ? CALOR_SORTED_DOWN : CALOR_SORTED_UP;
  CalorTableColumn shown[CALOR_MAX_FIGURE_COLUMNS];

  for (guint i = 0; i < self->n_columns; i++) {
    const CalorFigureColumn *column = &self->columns[i];

    shown[i] = (CalorTableColumn){
      .id = column->title,
      .title = _(column->title),
      .help = column->help ? _(column->help) : NULL,
      .is_figure = !column->is_text,
      .sorting = i == self->sorted_by ? sorting : CALOR_UNSORTED,
      .least_width = MAX(MIN(column->width, 7), self->digits[i]),
      .natural_width = MAX(column->width, self->digits[i]),
      .stretch = column->stretch,
    };
  }
  calor_table_view_set_columns(self->table, shown, self->n_columns);
}

static void arrange(CalorFigureTable *self, const CalorFigureRow *selected)
{
  guint position = self->order->len ? 0 : CALOR_NO_ROW;

  if (self->sorted_by != CALOR_UNSORTED_FIGURES)
    g_ptr_array_sort_with_data(self->order, compare_rows, self);
  g_ptr_array_find(self->order, selected, &position);
  show_columns(self);
  calor_table_view_set_rows(self->table, self->order->len, position);
  calor_table_view_scroll_to(self->table, self->order->len ? position : 0);
  g_signal_emit(self, selected_signal, 0);
}

static gboolean is_same_row(const CalorFigureRow *a, const CalorFigureRow *b)
{
  return calor_group_equal(a->group, b->group) && a->place.line == b->place.line;
}

void calor_figure_table_show(CalorFigureTable *self, GArray *rows, const char *note)
{
  G_GNUC_UNUSED g_autoptr(GArray) old_rows = self->rows;
  const CalorFigureRow *old = calor_figure_table_get_row(self), *selected = NULL;

  self->rows = g_array_ref(rows);
  self->full_bar = 0;
  memset(self->digits, 0, sizeof self->digits);
  g_ptr_array_set_size(self->order, 0);
  for (guint i = 0; i < rows->len; i++) {
    CalorFigureRow *row = &g_array_index(rows, CalorFigureRow, i);

    g_ptr_array_add(self->order, row);
    if (old && !selected && is_same_row(old, row))
      selected = row;
    for (guint j = 0; j < self->n_columns; j++) {
      if (!self->columns[j].is_text)
        self->digits[j] = MAX(self->digits[j], (int)g_utf8_strlen(row->cells[j].text, -1));
      if (self->columns[j].has_bar)
        self->full_bar = fmax(self->full_bar, row->cells[j].number);
    }
  }
  gtk_label_set_text(self->note, note);
  gtk_widget_set_visible(GTK_WIDGET(self->note), rows->len == 0);
  arrange(self, selected);
}

static void describe_cell(gpointer owner, guint index, guint column, CalorCellContent *content)
{
  const CalorFigureTable *self = owner;
  const CalorFigureRow *row = self->order->pdata[index];
  const CalorFigure *cell = &row->cells[column];

  content->text = g_utf8_make_valid(cell->text, -1);
  content->is_figure = !self->columns[column].is_text;
  content->is_faint = row->is_faint || isnan(cell->number);
  content->has_text_color = cell->has_color;
  content->color = cell->color;
  content->is_strong = row->is_strong;
  if (!self->columns[column].has_bar || !(cell->number > 0))
    return;
  content->has_bar = TRUE;
  content->figure_digits = self->digits[column];
  content->bar_end = cell->number / self->full_bar;
  content->color = self->columns[column].color;
  if (cell->part > 0)
    content->bar_parts[0] =
        (CalorBarPart){ cell->part / self->full_bar, self->columns[column].part_color };
}

static void sort(gpointer owner, guint column)
{
  CalorFigureTable *self = owner;

  self->is_descending = column == self->sorted_by ? !self->is_descending
                                                  : column > 0 && !self->columns[column].is_text;
  self->sorted_by = column;
  arrange(self, calor_figure_table_get_row(self));
}

static void on_selected(gpointer owner, guint row)
{
  g_signal_emit(owner, selected_signal, 0);
}

static void on_activated(gpointer owner, guint row)
{
  g_signal_emit(owner, activated_signal, 0);
}

static const CalorTableSource source = {
  .describe_cell = describe_cell,
  .activate = on_activated,
  .select = on_selected,
  .sort = sort,
};

void calor_figure_table_setup(CalorFigureTable *self, const char *name,
                              const CalorFigureColumn *columns, guint n_columns, guint sorted_by)
{
  self->columns = columns;
  self->n_columns = n_columns;
  self->sorted_by = sorted_by;
  self->is_descending = sorted_by > 0;
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->table), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                 -1);
}

static void sort_by_key(GtkWidget *widget, const char *action, GVariant *column)
{
  if (g_variant_get_uint32(column) < CALOR_FIGURE_TABLE(widget)->n_columns)
    sort(widget, g_variant_get_uint32(column));
}

static gboolean calor_figure_table_grab_focus(GtkWidget *widget)
{
  return gtk_widget_grab_focus(GTK_WIDGET(CALOR_FIGURE_TABLE(widget)->table));
}

static void calor_figure_table_finalize(GObject *object)
{
  CalorFigureTable *self = CALOR_FIGURE_TABLE(object);

  g_ptr_array_unref(self->order);
  g_clear_pointer(&self->rows, g_array_unref);
  G_OBJECT_CLASS(calor_figure_table_parent_class)->finalize(object);
}

static void calor_figure_table_class_init(CalorFigureTableClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);

  G_OBJECT_CLASS(class)->finalize = calor_figure_table_finalize;
  widget_class->grab_focus = calor_figure_table_grab_focus;
  selected_signal = g_signal_new("selected", CALOR_TYPE_FIGURE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
  activated_signal = g_signal_new("activated", CALOR_TYPE_FIGURE_TABLE, G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 0);
  g_type_ensure(CALOR_TYPE_TABLE_VIEW);
  gtk_widget_class_set_template_from_resource(widget_class, "/org/calor/Calor/figure-table.ui");
  gtk_widget_class_bind_template_child(widget_class, CalorFigureTable, table);
  gtk_widget_class_bind_template_child(widget_class, CalorFigureTable, note);
  gtk_widget_class_install_action(widget_class, "figures.sort", "u", sort_by_key);
  for (guint i = 0; i < CALOR_MAX_FIGURE_COLUMNS; i++)
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_1 + i, GDK_CONTROL_MASK,
                                        "figures.sort", "u", i);
}

static void calor_figure_table_init(CalorFigureTable *self)
{
  self->order = g_ptr_array_new();
  gtk_widget_init_template(GTK_WIDGET(self));
  calor_table_view_set_source(self->table, &source, self);
}
