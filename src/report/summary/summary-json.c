#include "summary-tables.h"

/* An object or an array, one member to a line. */
typedef struct {
  FILE *stream;
  gboolean has_members;
} Container;

static Container open_container(FILE *stream, const char *name, char bracket)
{
  fprintf(stream, "  \"%s\": %c", name, bracket);
  return (Container){ stream };
}

static void close_container(const Container *container, char bracket)
{
  fprintf(container->stream, "%s%c,\n", container->has_members ? "\n  " : "", bracket);
}

/* `key` is NULL in an array. */
static void start_member(Container *container, const char *key)
{
  fputs(container->has_members ? ",\n    " : "\n    ", container->stream);
  container->has_members = TRUE;
  if (key) {
    calor_json_write_string(container->stream, key);
    fputs(": ", container->stream);
  }
}

static void write_metrics(FILE *stream, const CalorSummary *summary)
{
  Container metrics = open_container(stream, "metrics", '{');

  for (guint i = 0; i < summary->items->len; i++) {
    const CalorSummaryItem *item = calor_summary_item_at(summary, i);
    for (guint result = 0; result < summary->n_results; result++) {
      g_autofree char *key = calor_field_result_name(item->label, result, summary->n_results);
      start_member(&metrics, key);
      calor_json_write_number(stream, item->values[result], item->unit);
    }
    if (item->has_change) {
      g_autofree char *key = g_strconcat("Difference:", item->label, NULL);
      start_member(&metrics, key);
      calor_json_write_number(stream, item->change.difference, item->unit);
    }
  }
  close_container(&metrics, '}');
}

static void write_flags(FILE *stream, const CalorSummary *summary, gboolean hides_advice)
{
  Container flags = open_container(stream, "flags", '[');

  for (guint i = 0; i < summary->items->len && !hides_advice; i++) {
    const CalorSummaryItem *item = calor_summary_item_at(summary, i);
    if (!item->advice)
      continue;
    start_member(&flags, NULL);
    fputs("{\"metric\": ", stream);
    calor_json_write_string(stream, item->label);
    fputs(", \"advice\": ", stream);
    calor_json_write_string(stream, item->advice);
    fputc('}', stream);
  }
  close_container(&flags, ']');
}

static void write_tables(FILE *stream, const CalorSummaryReport *parts)
{
  Container tables = open_container(stream, "tables", '{');

  if (parts->summary->n_results > 1) {
    g_autoptr(CalorTable) metrics = calor_summary_metrics_table_new(parts->summary);
    start_member(&tables, "Metrics");
    calor_json_write_rows(stream, metrics, 4);
  }
  for (guint i = 0; i < parts->tables->len; i++) {
    const CalorSummaryTable *entry = &g_array_index(parts->tables, CalorSummaryTable, i);
    start_member(&tables, entry->title);
    calor_json_write_rows(stream, entry->table, 4);
  }
  close_container(&tables, '}');
}

static void write_info(FILE *stream, const CalorSummary *summary)
{
  Container info = open_container(stream, "info", '{');

  for (guint i = 0; i < summary->facts->len; i++) {
    const CalorSummaryFact *fact = calor_summary_fact_at(summary, i);
    for (guint result = 0; result < summary->n_results; result++) {
      g_autofree char *key = calor_field_result_name(fact->label, result, summary->n_results);
      if (!*fact->texts[result])
        continue;
      start_member(&info, key);
      calor_json_write_string(stream, fact->texts[result]);
    }
  }
  close_container(&info, '}');
}

static void write_sentence(FILE *stream, const char *name, const char *text)
{
  if (!text)
    return;
  fprintf(stream, "  \"%s\": ", name);
  calor_json_write_string(stream, text);
  fputs(",\n", stream);
}

void calor_summary_write_json(const CalorReport *report, const CalorOutput *output)
{
  const CalorSummaryReport *parts = report->data;
  const CalorSummary *summary = parts->summary;
  FILE *stream = output->stream;

  fputs("{\n", stream);
  write_sentence(stream, "finding", summary->finding);
  write_sentence(stream, "method", summary->method);
  write_metrics(stream, summary);
  write_flags(stream, summary, report->request->hides_advice);
  write_tables(stream, parts);
  write_info(stream, summary);
  fputs("  \"notes\": ", stream);
  calor_json_write_strings(stream, summary->notes);
  fputs(",\n  \"warnings\": ", stream);
  calor_json_write_strings(stream, report->warnings);
  fputs("\n}\n", stream);
}
