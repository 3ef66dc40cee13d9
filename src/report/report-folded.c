/* One line for each stack, as flame graph tools read it. */
#include "report-types.h"
#include "selection.h"
#include "terminal-text.h"

typedef struct {
  const CalorRow *leaf;
  const char *frames;
} FoldedStack;

static double self_amount(const CalorRow *row, guint result)
{
  return calor_row_value(row, result, calor_tree_metric(calor_row_tree(row)), CALOR_SCOPE_SELF);
}

static double greatest_self_amount(const CalorRow *row)
{
  guint n_results = calor_profile_n_results(calor_tree_profile(calor_row_tree(row)));
  double greatest = 0;
  for (guint result = 0; result < n_results; result++)
    greatest = fmax(greatest, self_amount(row, result));
  return greatest;
}

static int compare_self_amounts(gconstpointer first_item, gconstpointer second_item)
{
  double first = greatest_self_amount(*(CalorRow *const *)first_item);
  double second = greatest_self_amount(*(CalorRow *const *)second_item);
  return (first < second) - (first > second);
}

static CalorCell folded_cell(const CalorField *field, gconstpointer row)
{
  const FoldedStack *stack = row;
  if (field->is_key)
    return CALOR_TEXT_CELL(stack->frames);
  return CALOR_NUMBER_CELL(self_amount(stack->leaf, field->result));
}

/* The format has no escapes, so a semicolon in a name, as in Rust's [u8; 4], becomes a comma. */
static void fold(GString *frames, const CalorRow *leaf)
{
  const CalorProfile *profile = calor_tree_profile(calor_row_tree(leaf));
  g_autoptr(GPtrArray) path = g_ptr_array_sized_new(calor_row_depth(leaf));

  for (const CalorRow *row = leaf; calor_row_parent(row); row = calor_row_parent(row))
    g_ptr_array_add(path, (gpointer)row);
  g_string_truncate(frames, 0);
  for (guint i = path->len; i > 0; i--) {
    gsize start = frames->len;
    guint32 function = calor_row_group(path->pdata[i - 1]).id;
    calor_terminal_append(frames, calor_profile_function(profile, function)->name);
    g_strdelimit(frames->str + start, ";", ',');
    if (i > 1)
      g_string_append_c(frames, ';');
  }
}

static void walk_folded(gconstpointer data, CalorSink *sink)
{
  const GPtrArray *leaves = data;
  g_autoptr(GString) frames = g_string_new(NULL);

  for (guint i = 0; i < leaves->len; i++) {
    fold(frames, leaves->pdata[i]);
    if (!calor_sink_add(sink, 0, folded_cell, &(FoldedStack){ leaves->pdata[i], frames->str }))
      return;
  }
}

static gboolean write_folded_line(const CalorTable *table, const CalorCell *cells, guint depth,
                                  gpointer stream)
{
  fputs(cells[0].text, stream);
  for (guint i = 1; i < table->fields->len; i++)
    fprintf(
        stream, " %lld",
        llround(cells[i].number
                * (calor_table_field(table, i)->unit == CALOR_UNIT_SECONDS ? G_USEC_PER_SEC : 1)));
  fputc('\n', stream);
  return !ferror(stream);
}

static void write_folded_text(const CalorReport *report, const CalorOutput *output)
{
  calor_table_foreach(report->table, write_folded_line, output->stream);
}

/* The format has no way to say that a figure is missing. */
static gboolean check_metric(CalorTree *tree, GError **error)
{
  const CalorProfile *profile = calor_tree_profile(tree);
  CalorMetric metric = calor_tree_metric(tree);

  for (guint i = 0; i < calor_profile_n_results(profile); i++) {
    if (calor_result_has_metric(profile, i, metric))
      continue;
    g_set_error(
        error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
        "%s has no %s, so its stacks cannot be folded with the others'; fold each result by itself",
        calor_profile_result(profile, i)->name, calor_metric_info(metric)->title);
    return FALSE;
  }
  return TRUE;
}

gboolean calor_folded_report_prepare(CalorReport *report, GError **error)
{
  const CalorReportRequest *request = report->request;
  CalorTree *tree = calor_select_top_down(report);
  if (request->format == CALOR_FORMAT_TEXT && calor_profile_n_results(request->profile) > 1
      && !check_metric(tree, error))
    return FALSE;

  const CalorMetricInfo *metric = calor_metric_info(calor_tree_metric(tree));
  g_autoptr(GPtrArray) rows = calor_select_tree_rows(tree, NULL, 0);
  GPtrArray *leaves = g_ptr_array_new();

  for (guint i = 1; i < rows->len; i++) {
    if (greatest_self_amount(rows->pdata[i]) > 0)
      g_ptr_array_add(leaves, rows->pdata[i]);
  }
  g_ptr_array_sort(leaves, compare_self_amounts);
  if (request->limit && request->limit < leaves->len)
    g_ptr_array_set_size(leaves, (int)request->limit);

  report->table =
      calor_table_new(CALOR_TABLE_FLAT, walk_folded, leaves, (GDestroyNotify)g_ptr_array_unref);
  calor_table_add_field(report->table, (CalorField){ .name = "Function Stack", .is_key = TRUE });
  calor_table_add_field_per_result(report->table,
                                   (CalorField){ .name = metric->column, .unit = metric->unit },
                                   calor_profile_n_results(request->profile));
  if (request->format == CALOR_FORMAT_TEXT)
    report->write = write_folded_text;
  return TRUE;
}
