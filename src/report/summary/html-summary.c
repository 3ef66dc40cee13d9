#include "html-summary.h"

#include "flame-svg.h"
#include "html-page.h"
#include "html-source.h"
#include "markup.h"
#include "summary-tables.h"

enum {
  MAX_NARROW_FIELDS = 4 /* a table with more takes the whole width */
};

static void write_result_names(FILE *stream, const CalorProfile *profile)
{
  if (calor_profile_n_results(profile) == 1)
    return;
  fputs("<thead><tr><th></th>", stream);
  for (guint i = 0; i < calor_profile_n_results(profile); i++)
    calor_markup_write_element(stream, "th class='number'", calor_profile_result(profile, i)->name);
  if (calor_profile_n_results(profile) == 2)
    fputs("<th class='number'>Difference</th><th>Verdict</th>", stream);
  fputs("</tr></thead>\n", stream);
}

static void write_change(FILE *stream, const CalorSummaryItem *item)
{
  g_autofree char *difference = calor_value_format(item->change.difference, item->unit);
  const char *verdict = calor_verdict_name(item->change.verdict);

  if (item->has_change)
    fprintf(stream, "<td class='number'>%s</td><td><span class='tag %s'>%s</span></td>", difference,
            verdict, verdict);
  else
    fputs("<td></td><td></td>", stream);
}

static void write_item(FILE *stream, const CalorReport *report, const CalorSummaryItem *item)
{
  guint n_results = calor_profile_n_results(report->request->profile);
  gboolean has_advice = item->advice && !report->request->hides_advice;
  guint depth = item->is_quality ? 0 : item->level;

  fprintf(stream, "<tr class='%s' style='--depth:%u'><th title='",
          has_advice         ? "flagged"
          : item->level == 0 ? "top"
                             : "",
          depth);
  calor_markup_write(stream, item->help ?: "");
  fputs("'>", stream);
  calor_markup_write(stream, item->label);
  fputs("</th>", stream);
  for (guint i = 0; i < n_results; i++)
    calor_markup_write_element(stream, "td class='number'", item->texts[i]);
  if (n_results == 2)
    write_change(stream, item);
  fputs("</tr>\n", stream);
  if (!has_advice)
    return;
  fprintf(stream, "<tr style='--depth:%u'><td class='advice' colspan='%u'>", depth,
          1 + n_results + (n_results == 2 ? 2 : 0));
  calor_markup_write_element(stream, "p", item->advice);
  fputs("</td></tr>\n", stream);
}

static void write_items(FILE *stream, const CalorReport *report, const CalorSummary *summary,
                        gboolean is_quality)
{
  fputs("<div class='scroll'><table class='metrics'>\n", stream);
  write_result_names(stream, report->request->profile);
  for (guint i = 0; i < summary->items->len; i++) {
    if (calor_summary_item_at(summary, i)->is_quality == is_quality)
      write_item(stream, report, calor_summary_item_at(summary, i));
  }
  fputs("</table></div>\n", stream);
}

static void write_fact(FILE *stream, const CalorSummaryFact *fact, guint n_results)
{
  gboolean is_shared = calor_summary_fact_is_shared(fact);

  if (is_shared && !*fact->texts[0])
    return;

  g_autofree char *tag = g_strdup_printf("td colspan='%u'", is_shared ? n_results : 1);
  fputs("<tr>", stream);
  calor_markup_write_element(stream, "th", fact->label);
  for (guint i = 0; i < (is_shared ? 1 : n_results); i++)
    calor_markup_write_element(stream, tag, *fact->texts[i] ? fact->texts[i] : "n/a");
  fputs("</tr>\n", stream);
}

static void write_facts(FILE *stream, const CalorSummary *summary, gboolean is_host)
{
  calor_html_begin_section(stream, is_host ? "Host" : "Collection",
                           summary->n_results > 2 ? "wide" : "", NULL);
  fputs("<table class='facts'>\n", stream);
  for (guint i = 0; i < summary->facts->len; i++) {
    if (calor_summary_fact_at(summary, i)->is_host == is_host)
      write_fact(stream, calor_summary_fact_at(summary, i), summary->n_results);
  }
  fputs("</table>\n", stream);
  calor_html_end_section(stream);
}

static void write_tables(FILE *stream, const GArray *tables)
{
  for (guint i = 0; i < tables->len; i++) {
    const CalorSummaryTable *entry = &g_array_index(tables, CalorSummaryTable, i);
    calor_html_begin_section(stream, entry->title,
                             entry->table->fields->len > MAX_NARROW_FIELDS ? "wide" : "",
                             entry->ranking ? entry->ranking->help : NULL);
    calor_html_write_table(stream, entry->table);
    calor_html_end_section(stream);
  }
}

void calor_summary_write_html(const CalorReport *report, const CalorOutput *output)
{
  const CalorSummaryReport *parts = report->data;
  const CalorSummary *summary = parts->summary;
  const char *style = summary->n_results > 1 ? "wide" : "";
  FILE *stream = output->stream;

  calor_html_begin_page(stream, report);
  calor_markup_write_element(stream, "p class='finding'", summary->finding);
  calor_html_write_warnings(stream, report);
  calor_html_begin_section(stream, "Metrics", "wide", summary->method);
  write_items(stream, report, summary, FALSE);
  calor_html_end_section(stream);
  write_tables(stream, parts->tables);
  calor_flame_svg_embed(report, stream);
  calor_html_write_hot_source(stream, report->request);
  calor_html_begin_section(
      stream, calor_profile_is_check(report->request->profile) ? "Notes" : "Data Quality", style,
      NULL);
  write_items(stream, report, summary, TRUE);
  calor_html_write_list(stream, "notes", summary->notes);
  calor_html_end_section(stream);
  write_facts(stream, summary, TRUE);
  write_facts(stream, summary, FALSE);
  calor_html_end_page(stream);
}
