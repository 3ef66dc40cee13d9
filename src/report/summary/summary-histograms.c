/* The summary's histograms as tables, which in text have bars. */
#include "sheet.h"
#include "summary-tables.h"

enum {
  BAR_WIDTH = 30
};

static void add_bar_field(CalorTable *table)
{
  calor_table_add_field(
      table, (CalorField){ "", .content = CALOR_FIELD_CODE, .is_key = TRUE, .is_primary = TRUE });
}

static double longest_bar_s(GArray *const *histograms, guint n_results)
{
  double longest = 0;
  for (guint result = 0; result < n_results; result++) {
    const GArray *bars = histograms[result];
    for (guint i = 0; bars && i < bars->len; i++)
      longest = fmax(longest, g_array_index(bars, CalorHistogramBar, i).elapsed_s);
  }
  return longest;
}

CalorTable *calor_histogram_table_new(const CalorSummary *summary,
                                      const CalorReportRequest *request, GArray *const *histograms,
                                      const char *count_name)
{
  double longest_s = longest_bar_s(histograms, summary->n_results);
  gboolean has_several = summary->n_results > 1, is_text = request->format == CALOR_FORMAT_TEXT;
  if (longest_s <= 0)
    return NULL;

  CalorTable *sheet = calor_sheet_new(CALOR_TABLE_FLAT);
  if (has_several)
    calor_sheet_add_field(sheet, "Result", CALOR_UNIT_TEXT);
  calor_sheet_add_field(sheet, count_name, CALOR_UNIT_ID);
  calor_sheet_add_field(sheet, "Utilization", CALOR_UNIT_TEXT);
  calor_sheet_add_field(sheet, "Elapsed Time", CALOR_UNIT_SECONDS);
  if (is_text)
    add_bar_field(sheet);

  for (guint result = 0; result < summary->n_results; result++) {
    const GArray *bars = histograms[result];
    for (guint i = 0; bars && i < bars->len; i++) {
      const CalorHistogramBar *bar = &g_array_index(bars, CalorHistogramBar, i);
      /* A machine may have hundreds of CPUs. */
      if (is_text && bar->elapsed_s <= 0)
        continue;
      g_autofree char *drawing = g_strnfill(lround(BAR_WIDTH * bar->elapsed_s / longest_s), '#');
      CalorCell cells[] = {
        CALOR_TEXT_CELL(calor_profile_result(request->profile, result)->name),
        CALOR_NUMBER_CELL(bar->n_cpus),
        CALOR_TEXT_CELL(calor_utilization_name(bar->utilization)),
        CALOR_NUMBER_CELL(bar->elapsed_s),
        CALOR_TEXT_CELL(drawing),
      };
      calor_sheet_add(sheet, 0, cells + !has_several);
    }
  }
  return sheet;
}

static double bin_count(const CalorDistributionBin *bin, guint result)
{
  return bin->counts[result][0] + bin->counts[result][1];
}

static void add_bins(CalorTable *sheet, const CalorDistribution *distribution,
                     const CalorReportRequest *request, guint result)
{
  const CalorDistributionBin *bins = (const CalorDistributionBin *)distribution->bins->data;
  gboolean is_text = request->format == CALOR_FORMAT_TEXT;
  double most = 0;

  for (guint i = 0; i < distribution->bins->len; i++)
    most = fmax(most, bin_count(&bins[i], result));
  for (const CalorDistributionBin *bin = bins; bin < bins + distribution->bins->len; bin++) {
    if (is_text && !(bin_count(bin, result) > 0))
      continue;
    g_autofree char *drawing =
        g_strnfill(is_text ? lround(BAR_WIDTH * bin_count(bin, result) / most) : 0, '#');
    CalorCell cells[] = {
      CALOR_TEXT_CELL(calor_profile_result(request->profile, result)->name),
      CALOR_TEXT_CELL(bin->label),
      CALOR_NUMBER_CELL(bin->counts[result][0]),
      CALOR_NUMBER_CELL(bin->counts[result][1]),
      is_text ? CALOR_TEXT_CELL(drawing) : CALOR_NUMBER_CELL(bin->low),
      CALOR_NUMBER_CELL(bin->high),
    };
    calor_sheet_add(sheet, 0, cells + (calor_profile_n_results(request->profile) == 1));
  }
}

CalorSummaryTable calor_distribution_table_new(const CalorDistribution *distribution,
                                               const CalorReportRequest *request)
{
  CalorTable *sheet = calor_sheet_new(CALOR_TABLE_FLAT);
  guint n_results = calor_profile_n_results(request->profile);

  if (n_results > 1)
    calor_sheet_add_field(sheet, "Result", CALOR_UNIT_TEXT);
  calor_sheet_add_field(sheet, "Range", CALOR_UNIT_TEXT);
  calor_sheet_add_field(sheet, distribution->parts[0], CALOR_UNIT_COUNT);
  calor_sheet_add_field(sheet, distribution->parts[1], CALOR_UNIT_COUNT);
  if (request->format == CALOR_FORMAT_TEXT) {
    add_bar_field(sheet);
  } else {
    calor_sheet_add_field(sheet, "From", distribution->unit);
    calor_sheet_add_field(sheet, "Below", distribution->unit);
  }
  for (guint result = 0; result < n_results; result++)
    add_bins(sheet, distribution, request, result);

  g_autofree char *label =
      distribution->group.id ? calor_group_label(request->profile, distribution->group) : NULL;
  g_autofree char *title = g_strjoin(": ", distribution->title, label, NULL);
  return (CalorSummaryTable){ g_string_chunk_insert(sheet->strings, title), sheet };
}
