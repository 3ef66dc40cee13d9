#include "summary-tables.h"
#include "terminal-text.h"

enum {
  LEVEL_INDENT = 4,
};

static void write_value(const CalorOutput *output, guint level, const char *label, const char *text)
{
  g_autofree char *indent = g_strnfill((gsize)level * LEVEL_INDENT, ' ');
  g_autofree char *hanging = g_strnfill((gsize)(level + 1) * LEVEL_INDENT, ' ');
  g_autofree char *line = g_strdup_printf("%s: %s", label, text);
  calor_terminal_write(output->stream, indent, hanging, line, output->width);
}

static void write_advice(const CalorOutput *output, guint level, const char *text)
{
  g_autofree char *prefix = g_strdup_printf("%*s | ", (int)level * LEVEL_INDENT, "");
  calor_text_write_prose(output, prefix, prefix, text);
}

/* Rows with the same advice share it. */
static void write_row_advice(const CalorOutput *output, const CalorRanking *ranking)
{
  const GPtrArray *advice = ranking->advice;

  for (guint i = 0; i < advice->len; i++) {
    g_autoptr(GString) labels = g_string_new(NULL);
    gboolean is_first = advice->pdata[i] != NULL;
    for (guint other = 0; is_first && other < advice->len; other++) {
      if (g_strcmp0(advice->pdata[i], advice->pdata[other]) != 0)
        continue;
      g_autofree char *label = calor_row_label(ranking->rows->pdata[other]);
      g_string_append_printf(labels, "%s%s", labels->len ? ", " : "", label);
      is_first = other >= i;
    }
    g_string_append_printf(labels, ": %s", is_first ? (char *)advice->pdata[i] : "");
    if (is_first)
      write_advice(output, 0, labels->str);
  }
}

static void write_metrics(const CalorReport *report, const CalorSummary *summary,
                          const CalorOutput *output)
{
  for (guint i = 0; i < summary->items->len; i++) {
    const CalorSummaryItem *item = calor_summary_item_at(summary, i);
    write_value(output, item->level, item->label, item->texts[0]);
    if (item->advice && !report->request->hides_advice)
      write_advice(output, item->level, item->advice);
  }
}

static void write_compared_metrics(const CalorReport *report, const CalorSummary *summary,
                                   const CalorOutput *output)
{
  g_autoptr(CalorTable) table = calor_summary_metrics_table_new(summary);

  for (guint result = 0; result < summary->n_results; result++) {
    g_autofree char *label = g_strdup_printf("Result %u", result + 1);
    write_value(output, 0, label, calor_profile_result(report->request->profile, result)->name);
  }
  fputc('\n', output->stream);
  calor_text_write_table(output, table);

  for (guint i = 0; i < summary->items->len && !report->request->hides_advice; i++) {
    const CalorSummaryItem *item = calor_summary_item_at(summary, i);
    if (!item->advice)
      continue;
    fprintf(output->stream, "\n%s, in result %u\n", item->label, summary->n_results);
    write_advice(output, 0, item->advice);
  }
  if (summary->method) {
    fputc('\n', output->stream);
    calor_text_write_prose(output, "", "", summary->method);
  }
}

static void write_fact(const CalorOutput *output, const CalorSummaryFact *fact, guint n_results)
{
  gboolean is_shared = calor_summary_fact_is_shared(fact);

  if (is_shared) {
    if (*fact->texts[0])
      write_value(output, 1, fact->label, fact->texts[0]);
    return;
  }
  fprintf(output->stream, "%*s%s\n", LEVEL_INDENT, "", fact->label);
  for (guint result = 0; result < n_results; result++) {
    g_autofree char *label = g_strdup_printf("Result %u", result + 1);
    write_value(output, 2, label, *fact->texts[result] ? fact->texts[result] : "n/a");
  }
}

/* Whoever has just run a collection knows the command and the machine, but not the sampler. */
static gboolean is_news(const CalorSummaryFact *fact)
{
  return g_str_has_prefix(fact->label, "Sampl") || g_str_has_prefix(fact->label, "Check");
}

static void write_facts(const CalorReport *report, const CalorSummary *summary,
                        const CalorOutput *output)
{
  gboolean is_brief = report->request->is_brief;

  fputs(is_brief ? "\nCollection\n" : "\nCollection and Platform Info\n", output->stream);
  for (guint i = 0; i < summary->facts->len; i++) {
    const CalorSummaryFact *fact = calor_summary_fact_at(summary, i);
    gboolean is_above = summary->n_results > 1 && g_str_equal(fact->label, "Result");
    if (is_brief ? is_news(fact) : !is_above)
      write_fact(output, fact, summary->n_results);
  }
}

void calor_summary_write_text(const CalorReport *report, const CalorOutput *output)
{
  const CalorSummaryReport *parts = report->data;
  const CalorSummary *summary = parts->summary;

  calor_text_write_prose(output, "", "", summary->finding);
  fputc('\n', output->stream);
  if (summary->n_results == 1)
    write_metrics(report, summary, output);
  else
    write_compared_metrics(report, summary, output);

  for (guint i = 0; i < parts->tables->len; i++) {
    const CalorSummaryTable *entry = &g_array_index(parts->tables, CalorSummaryTable, i);
    fputc('\n', output->stream);
    calor_terminal_write(output->stream, "", "", entry->title, 0);
    calor_text_write_table(output, entry->table);
    if (entry->ranking && !report->request->hides_advice)
      write_row_advice(output, entry->ranking);
  }
  write_facts(report, summary, output);

  for (guint i = 0; i < summary->notes->len; i++) {
    fputs(i ? "" : "\nNotes\n", output->stream);
    calor_text_write_prose(output, "  - ", "    ", summary->notes->pdata[i]);
  }
}
