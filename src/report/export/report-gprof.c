/* VTune's gprof-cc: an entry for each function, with its callers above it and its callees below. */
#include "export-text.h"
#include "intern-table.h"
#include "report-types.h"
#include "row-amount.h"
#include "selection.h"
#include "sheet.h"
#include "terminal-text.h"

enum {
  FIELD_ENTRY,
  FIELD_SHARE,
  FIELD_SELF,
  FIELD_CHILDREN,
  FIELD_NAME,
  FIELD_INDEX,
  N_FIELDS,
};

enum {
  NAME_WIDTH = 48
};

/* What a function has when one caller calls it; with the caller 0, when any does. */
typedef struct {
  guint32 caller, callee;
  double self, total;
  guint n_open; /* on the walk's stack; a recursive call adds nothing to the total */
} Call;

typedef struct {
  const Call *whole;
  GPtrArray *callers, *callees;
} Entry;

typedef struct {
  CalorRow *row;
  guint n_visited;
  guint32 calls[2];
} Visit;

static void open_row(GArray *calls, CalorInternTable *ids, Visit *visit)
{
  guint32 callee = calor_row_group(visit->row).id;
  guint32 caller = calor_row_group(calor_row_parent(visit->row)).id;

  for (guint i = 0; i < (caller ? 2 : 1); i++) {
    visit->calls[i] = calor_intern(ids, i ? caller : 0, callee);
    if (visit->calls[i] > calls->len)
      g_array_append_vals(calls, (&(Call){ i ? caller : 0, callee }), 1);
    Call *call = &g_array_index(calls, Call, visit->calls[i] - 1);
    call->self += calor_row_weight(visit->row, 0, CALOR_SCOPE_SELF);
    if (call->n_open++ == 0)
      call->total += calor_row_weight(visit->row, 0, CALOR_SCOPE_TOTAL);
  }
}

static int compare_calls(gconstpointer first, gconstpointer second)
{
  const Call *a = first, *b = second;
  return (a->total < b->total) - (a->total > b->total);
}

/* By falling total. */
static GArray *find_calls(CalorTree *tree)
{
  GArray *calls = g_array_new(FALSE, FALSE, sizeof(Call));
  g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(Visit));
  g_auto(CalorInternTable) ids = { 0 };

  g_array_append_vals(path, &(Visit){ calor_tree_root(tree) }, 1);
  while (path->len) {
    Visit *visit = &g_array_index(path, Visit, path->len - 1);
    const GPtrArray *children = calor_row_children(visit->row);
    if (visit->n_visited < children->len) {
      Visit child = { children->pdata[visit->n_visited++] };
      if (calor_row_weight(child.row, 0, CALOR_SCOPE_TOTAL) > 0) {
        open_row(calls, &ids, &child);
        g_array_append_val(path, child);
      }
      continue;
    }
    for (guint i = 0; i < G_N_ELEMENTS(visit->calls) && visit->calls[i]; i++)
      g_array_index(calls, Call, visit->calls[i] - 1).n_open--;
    g_array_set_size(path, path->len - 1);
  }
  g_array_sort(calls, compare_calls);
  return calls;
}

static void entry_clear(gpointer data)
{
  Entry *entry = data;
  g_ptr_array_unref(entry->callers);
  g_ptr_array_unref(entry->callees);
}

/* A function's index is its id in `indexes`. Calls of functions past the limit are left out. */
static GArray *make_entries(const GArray *calls, guint limit, CalorInternTable *indexes)
{
  GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));

  g_array_set_clear_func(entries, entry_clear);
  for (guint i = 0; i < calls->len && (!limit || entries->len < limit); i++) {
    const Call *call = &g_array_index(calls, Call, i);
    if (call->caller)
      continue;
    calor_intern(indexes, call->callee, 0);
    g_array_append_vals(entries, (&(Entry){ call, g_ptr_array_new(), g_ptr_array_new() }), 1);
  }
  for (guint i = 0; i < calls->len; i++) {
    Call *call = &g_array_index(calls, Call, i);
    guint32 caller = calor_intern_lookup(indexes, call->caller, 0);
    guint32 callee = calor_intern_lookup(indexes, call->callee, 0);
    if (caller && callee) {
      g_ptr_array_add(g_array_index(entries, Entry, caller - 1).callees, call);
      g_ptr_array_add(g_array_index(entries, Entry, callee - 1).callers, call);
    }
  }
  return entries;
}

static void add_line(CalorReport *report, const CalorInternTable *indexes, const Call *call,
                     guint32 function)
{
  double all = calor_row_weight(calor_tree_root(report->data), 0, CALOR_SCOPE_TOTAL);
  double index = calor_intern_lookup(indexes, function, 0);
  const CalorCell cells[N_FIELDS] = {
    CALOR_NUMBER_CELL(call->caller ? NAN : index),
    CALOR_NUMBER_CELL(call->caller ? NAN : 100 * call->total / all),
    CALOR_NUMBER_CELL(call->self),
    CALOR_NUMBER_CELL(fmax(call->total - call->self, 0)),
    CALOR_TEXT_CELL(calor_profile_function(report->request->profile, function)->name),
    CALOR_NUMBER_CELL(index),
  };

  calor_sheet_add(report->table, call->caller != 0, cells);
}

static void add_fields(CalorTable *table, const CalorMetricInfo *metric)
{
  g_autofree char *share = g_strdup_printf("%% %s:Total", metric->title);
  g_autofree char *self = g_strdup_printf("%s:Self", metric->title);
  g_autofree char *children = g_strdup_printf("%s:Children", metric->title);
  const CalorField fields[N_FIELDS] = {
    { "Index", CALOR_UNIT_ID },
    { share, CALOR_UNIT_PERCENT },
    { self, metric->unit },
    { children, metric->unit },
    { "Name", CALOR_UNIT_TEXT, CALOR_FIELD_FUNCTION },
    { "Function Index", CALOR_UNIT_ID },
  };

  for (guint i = 0; i < N_FIELDS; i++)
    calor_table_add_field(table, fields[i]);
}

static char *dup_shown(const char *text)
{
  GString *shown = g_string_new(NULL);
  calor_terminal_append(shown, text);
  return g_string_free(shown, FALSE);
}

/* Readers want a point in every number, and a space on the line that ends an entry. */
static gboolean write_line(const CalorTable *table, const CalorCell *cells, guint depth,
                           gpointer stream)
{
  if (!cells)
    return fputs(" \n", stream) >= 0;

  g_autofree char *name = dup_shown(cells[FIELD_NAME].text);
  g_autofree char *index = g_strdup_printf("[%.0f]", cells[FIELD_INDEX].number);
  fprintf(stream, "%-5s", depth ? "" : index);
  for (guint i = FIELD_SHARE; i <= FIELD_CHILDREN; i++) {
    const CalorField *field = calor_table_field(table, i);
    char number[G_ASCII_DTOSTR_BUF_SIZE] = "";
    if (!isnan(cells[i].number))
      g_ascii_formatd(number, sizeof number, field->unit == CALOR_UNIT_SECONDS ? "%.6f" : "%.2f",
                      cells[i].number);
    fprintf(stream, "  %-*s", (int)strlen(field->name), number);
  }
  fprintf(stream, "  %*s%-*s  %s\n", 2 * (int)depth, "", NAME_WIDTH - 2 * (int)depth, name, index);
  return !ferror(stream);
}

static gboolean list_function(const CalorTable *table, const CalorCell *cells, guint depth,
                              gpointer lines)
{
  if (cells && depth == 0) {
    g_autofree char *name = dup_shown(cells[FIELD_NAME].text);
    g_autofree char *index = g_strdup_printf("[%.0f]", cells[FIELD_INDEX].number);
    g_ptr_array_add(lines, g_strdup_printf("%-6s %s\n", index, name));
  }
  return TRUE;
}

static const char *name_in(gconstpointer line)
{
  const char *after_index = strchr(*(const char *const *)line, ' ');
  return after_index + strspn(after_index, " ");
}

static int compare_names(gconstpointer a, gconstpointer b)
{
  return strcmp(name_in(a), name_in(b));
}

static void write_text(const CalorReport *report, const CalorOutput *output)
{
  g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GString) rule = g_string_new(NULL);

  for (guint i = 0; i < N_FIELDS; i++) {
    g_autofree char *name =
        dup_shown(calor_table_field(report->table, i == FIELD_INDEX ? FIELD_ENTRY : i)->name);
    g_autofree char *dashes = g_strnfill(i == FIELD_NAME ? NAME_WIDTH : strlen(name), '-');
    fprintf(output->stream, "%s%-*s", i ? "  " : "", (int)strlen(dashes), name);
    g_string_append_printf(rule, "%s%s", i ? "  " : "", dashes);
  }
  fprintf(output->stream, "\n%s\n", rule->str);
  calor_table_foreach(report->table, write_line, output->stream);

  calor_table_foreach(report->table, list_function, lines);
  g_ptr_array_sort(lines, compare_names);
  fputs(lines->len ? " \n" : "", output->stream);
  fputs("Index by function name\n\nIndex  Function\n-----  --------\n", output->stream);
  for (guint i = 0; i < lines->len; i++)
    fputs(lines->pdata[i], output->stream);
}

gboolean calor_gprof_report_prepare(CalorReport *report, GError **error)
{
  if (!calor_export_check_results(report, 1, "make a report for each", error))
    return FALSE;

  CalorTree *tree = calor_select_top_down(report);
  g_autoptr(GArray) calls = find_calls(tree);
  g_auto(CalorInternTable) indexes = { 0 };
  g_autoptr(GArray) entries = make_entries(calls, report->request->limit, &indexes);

  report->table = calor_sheet_new(CALOR_TABLE_LEVELS);
  add_fields(report->table, calor_metric_info(calor_tree_metric(tree)));
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index(entries, Entry, i);
    if (i > 0)
      calor_sheet_add(report->table, 0, NULL);
    for (guint c = 0; c < entry->callers->len; c++) {
      const Call *call = entry->callers->pdata[c];
      add_line(report, &indexes, call, call->caller);
    }
    add_line(report, &indexes, entry->whole, entry->whole->callee);
    for (guint c = 0; c < entry->callees->len; c++) {
      const Call *call = entry->callees->pdata[c];
      add_line(report, &indexes, call, call->callee);
    }
  }
  if (report->request->format == CALOR_FORMAT_TEXT)
    report->write = write_text;
  return TRUE;
}
