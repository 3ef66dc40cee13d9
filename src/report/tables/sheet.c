#include "sheet.h"

#include <string.h>

typedef struct {
  guint depth;
  gboolean is_blank;
  CalorCell cells[];
} Row;

typedef struct {
  const CalorField *field;
  gboolean descending;
} Order;

static CalorCell stored_cell(const CalorField *field, gconstpointer row)
{
  return ((const Row *)row)->cells[field->position];
}

static void walk(gconstpointer data, CalorSink *sink)
{
  const GPtrArray *rows = data;
  for (guint i = 0; i < rows->len; i++) {
    const Row *row = rows->pdata[i];
    if (!(row->is_blank ? calor_sink_add_blank(sink)
                        : calor_sink_add(sink, row->depth, stored_cell, row)))
      return;
  }
}

CalorTable *calor_sheet_new(CalorTableShape shape)
{
  return calor_table_new(shape, walk, g_ptr_array_new_with_free_func(g_free),
                         (GDestroyNotify)g_ptr_array_unref);
}

void calor_sheet_add_field(CalorTable *sheet, const char *name, CalorUnit unit)
{
  calor_table_add_field(sheet, (CalorField){ name, unit, .is_primary = TRUE });
}

void calor_sheet_add(CalorTable *sheet, guint depth, const CalorCell *cells)
{
  guint n_cells = cells ? sheet->fields->len : 0;
  Row *row = g_malloc(sizeof *row + n_cells * sizeof *cells);

  row->depth = depth;
  row->is_blank = !cells;
  for (guint i = 0; i < n_cells; i++) {
    row->cells[i] = cells[i];
    if (cells[i].text)
      row->cells[i].text = g_string_chunk_insert_const(sheet->strings, cells[i].text);
  }
  g_ptr_array_add(sheet->data, row);
}

void calor_sheet_add_row(CalorTable *sheet, CalorCellFunc cell, gconstpointer row)
{
  g_autofree CalorCell *cells = g_new(CalorCell, sheet->fields->len);
  for (guint i = 0; i < sheet->fields->len; i++)
    cells[i] = cell(calor_table_field(sheet, i), row);
  calor_sheet_add(sheet, 0, cells);
}

guint calor_sheet_n_rows(const CalorTable *sheet)
{
  return ((const GPtrArray *)sheet->data)->len;
}

/* Blank rows come after everything. */
static int absence(const Row *row, const CalorField *field)
{
  if (row->is_blank)
    return 2;
  CalorCell cell = stored_cell(field, row);
  return field->unit == CALOR_UNIT_TEXT ? !cell.text : isnan(cell.number) != 0;
}

static int compare_rows(gconstpointer first_item, gconstpointer second_item, gpointer user_data)
{
  const Row *first_row = *(Row *const *)first_item, *second_row = *(Row *const *)second_item;
  const Order *order = user_data;
  int first_absence = absence(first_row, order->field);
  int second_absence = absence(second_row, order->field);
  if (first_absence || second_absence)
    return first_absence - second_absence;

  CalorCell first = stored_cell(order->field, first_row);
  CalorCell second = stored_cell(order->field, second_row);
  int sign = order->field->unit == CALOR_UNIT_TEXT
                 ? strcmp(first.text, second.text)
                 : (first.number > second.number) - (first.number < second.number);
  return order->descending ? -sign : sign;
}

void calor_sheet_sort(CalorTable *sheet, const CalorField *field, gboolean descending)
{
  GPtrArray *rows = sheet->data;
  g_ptr_array_sort_with_data(rows, compare_rows, &(Order){ field, descending });
  calor_sheet_limit(sheet, G_MAXUINT);
}

void calor_sheet_limit(CalorTable *sheet, guint n_rows)
{
  GPtrArray *rows = sheet->data;
  int end = 0;

  for (guint i = 0; i < rows->len && n_rows; i++) {
    if (!((const Row *)rows->pdata[i])->is_blank) {
      end = (int)i + 1;
      n_rows--;
    }
  }
  g_ptr_array_set_size(rows, end);
}
