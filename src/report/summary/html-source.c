#include "html-source.h"

#include "code/listing.h"
#include "html-page.h"
#include "markup.h"
#include "row-amount.h"

enum {
  MAX_FUNCTIONS = 5,
  MAX_HOT_LINES = 5,
  N_LINES_AROUND = 2,
  MAX_LINE_WIDTH = 300,
};

#define LEAST_FUNCTION_SHARE 0.02 /* of the profile */
#define LEAST_LINE_SHARE 0.05     /* of the function's hottest line */

static double self_of(const CalorRow *row, guint result)
{
  return calor_row_weight(row, result, CALOR_SCOPE_SELF);
}

static int compare_lines(gconstpointer a, gconstpointer b, gpointer result)
{
  double one = self_of(((const CalorListingLine *)a)->row, GPOINTER_TO_UINT(result));
  double other = self_of(((const CalorListingLine *)b)->row, GPOINTER_TO_UINT(result));
  return (one < other) - (one > other);
}

static int compare_functions(gconstpointer a, gconstpointer b, gpointer result)
{
  double one = self_of(*(CalorRow *const *)a, GPOINTER_TO_UINT(result));
  double other = self_of(*(CalorRow *const *)b, GPOINTER_TO_UINT(result));
  return (one < other) - (one > other);
}

static GArray *find_hot_lines(const CalorListing *listing)
{
  GArray *lines = g_array_copy(listing->lines);
  const CalorListingLine *all = (const CalorListingLine *)lines->data;
  guint count = 0;

  g_array_sort_with_data(lines, compare_lines, GUINT_TO_POINTER(listing->result));
  while (count < MIN(lines->len, MAX_HOT_LINES)
         && self_of(all[count].row, listing->result)
                > LEAST_LINE_SHARE * self_of(all[0].row, listing->result))
    count++;
  return g_array_set_size(lines, count);
}

static gboolean is_near(const GArray *lines, guint32 number)
{
  for (guint i = 0; i < lines->len; i++) {
    if (ABS((gint64)g_array_index(lines, CalorListingLine, i).number - number) <= N_LINES_AROUND)
      return TRUE;
  }
  return FALSE;
}

static void write_line(FILE *stream, const CalorListing *listing, guint32 number, const char *text,
                       double hottest)
{
  const CalorRow *row = NULL;

  for (guint i = 0; i < listing->lines->len; i++) {
    const CalorListingLine *line = &g_array_index(listing->lines, CalorListingLine, i);
    row = line->number == number ? line->row : row;
  }

  double amount = row ? self_of(row, listing->result) : 0;
  g_autofree char *figure =
      amount > 0 ? calor_row_format_amount(row, listing->result, CALOR_SCOPE_SELF) : NULL;
  fprintf(stream,
          "<tr style='--share:%ld%%'><td class='number'>%s</td><td class='number faint'>%u</td>"
          "<td class='code'>",
          lround(100 * amount / hottest), figure ?: "", number);
  calor_markup_write_cut(stream, text, MAX_LINE_WIDTH);
  fputs("</td></tr>\n", stream);
}

static void write_lines(FILE *stream, const CalorListing *listing, const GArray *hot)
{
  double hottest = self_of(g_array_index(hot, CalorListingLine, 0).row, listing->result);
  guint32 last_written = 0;

  fputs("<div class='scroll'><table class='source'>\n", stream);
  if (listing->text) {
    g_auto(GStrv) texts = g_strsplit(listing->text, "\n", -1);
    for (guint32 number = 1; texts[number - 1]; number++) {
      if (!is_near(hot, number))
        continue;
      if (last_written && number > last_written + 1)
        fputs("<tr><td></td><td class='number faint'>⋮</td><td></td></tr>\n", stream);
      write_line(stream, listing, number, texts[number - 1], hottest);
      last_written = number;
    }
  }
  for (guint i = 0; !last_written && i < hot->len; i++)
    write_line(stream, listing, g_array_index(hot, CalorListingLine, i).number, "", hottest);
  fputs("</table></div>\n", stream);
}

static void write_function(FILE *stream, const CalorRow *row, const CalorListing *listing,
                           const GArray *hot)
{
  const CalorProfile *profile = calor_tree_profile(calor_row_tree(row));
  g_autofree char *name =
      calor_name_shorten(calor_profile_function(profile, listing->function)->name);
  g_autofree char *amount = calor_row_format_amount(row, listing->result, CALOR_SCOPE_SELF);
  g_autofree char *detail = g_strdup_printf("%s · %s", amount, listing->path ?: "");

  fputs("<h3>", stream);
  calor_markup_write(stream, name);
  calor_markup_write_element(stream, "small", detail);
  fputs("</h3>\n", stream);
  if (listing->notice)
    calor_markup_write_element(stream, "p class='help'", listing->notice);
  write_lines(stream, listing, hot);
}

void calor_html_write_hot_source(FILE *stream, const CalorReportRequest *request)
{
  CalorProfile *profile = request->profile;
  guint result = calor_profile_n_results(profile) - 1, n_written = 0;
  g_autoptr(CalorTree) tree = calor_query_bottom_up(
      profile, request->filter, &(CalorGrouping){ CALOR_BY_FUNCTION }, 1, FALSE);
  const CalorRow *root = calor_tree_root(tree);
  g_autoptr(GPtrArray) rows = g_ptr_array_copy(calor_tree_table(tree), NULL, NULL);
  g_autofree char *help =
      g_strdup_printf("The lines with the most %s of their own, in %s.",
                      calor_row_metric(root)->title, calor_profile_result(profile, result)->name);

  g_ptr_array_sort_with_data(rows, compare_functions, GUINT_TO_POINTER(result));
  for (guint i = 0; i < rows->len && n_written < MAX_FUNCTIONS; i++) {
    const CalorRow *row = rows->pdata[i];
    CalorListingRequest wanted = { result, calor_row_group(row).id,
                                   .source_search_dirs = request->source_search_dirs };
    const CalorFunction *function = calor_profile_function(profile, wanted.function);
    if (self_of(row, result)
        <= LEAST_FUNCTION_SHARE * calor_row_weight(root, result, CALOR_SCOPE_TOTAL))
      break;
    if (!function->file || function->is_system)
      continue;

    g_autoptr(CalorListing) listing = calor_listing_new(profile, request->filter, &wanted);
    g_autoptr(GArray) hot = find_hot_lines(listing);
    if (hot->len && n_written++ == 0)
      calor_html_begin_section(stream, "Hot Source Lines", "wide", help);
    if (hot->len)
      write_function(stream, row, listing, hot);
  }
  if (n_written)
    calor_html_end_section(stream);
}
