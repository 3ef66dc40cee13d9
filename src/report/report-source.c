/* -source-object: the lines or the instructions of the functions with one name. */
#include "group-names.h"
#include "listing-sheet.h"
#include "report-types.h"
#include "selection.h"
#include "sheet.h"

static gboolean choose_view(const GArray *groupings, CalorListingView *view, GError **error)
{
  *view = CALOR_LISTING_LINES;
  for (guint i = 0; groupings && i < groupings->len; i++) {
    CalorGrouping grouping = g_array_index(groupings, CalorGrouping, i);
    if (grouping == CALOR_BY_BASIC_BLOCK) {
      *view = CALOR_LISTING_BLOCKS;
    } else if (grouping == CALOR_BY_ADDRESS) {
      *view = MAX(*view, CALOR_LISTING_INSTRUCTIONS);
    } else if (grouping != CALOR_BY_SOURCE_LINE) {
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                  "-source-object cannot group by %s; use source-line, address or basic-block",
                  calor_grouping_info(grouping)->name);
      return FALSE;
    }
  }
  return TRUE;
}

/* One for each result, function by function. */
static GPtrArray *make_listings(const CalorReportRequest *request, const GArray *functions)
{
  GPtrArray *listings = g_ptr_array_new_with_free_func((GDestroyNotify)calor_listing_free);

  for (guint i = 0; i < functions->len; i++) {
    for (guint result = 0; result < calor_profile_n_results(request->profile); result++) {
      CalorListingRequest wanted = {
        .result = result,
        .function = g_array_index(functions, guint32, i),
        .source_search_dirs = request->source_search_dirs,
      };
      g_ptr_array_add(listings, calor_listing_new(request->profile, request->filter, &wanted));
    }
  }
  return listings;
}

static void warn(CalorReport *report, CalorListingView view, const GPtrArray *listings)
{
  const char *name = report->request->source_function;
  guint n_results = calor_profile_n_results(report->request->profile);
  guint n_functions = listings->len / n_results;
  gboolean has_code = FALSE, is_script = FALSE;

  for (guint i = 0; i < listings->len; i++) {
    const CalorListing *listing = listings->pdata[i];
    has_code |= listing->instructions->len > 0;
    is_script |= listing->is_script;
    /* An edit since the earlier run is what a comparison is about. */
    gboolean is_expected = n_results > 1 && listing->origin == CALOR_SOURCE_STORED_CHANGED;
    if (listing->notice && view == CALOR_LISTING_LINES && !is_expected)
      calor_report_warn(report, "%s", listing->notice);
  }
  if (n_functions > 1)
    calor_report_warn(report, "%u functions are called '%s'; each is listed in turn", n_functions,
                      name);
  if (view != CALOR_LISTING_LINES && !has_code && is_script)
    calor_report_warn(report,
                      "'%s' is interpreted or generated, so it has no assembly; leave out "
                      "-group-by to list its lines",
                      name);
  else if (view != CALOR_LISTING_LINES && !has_code)
    calor_report_warn(report, "the result holds no instructions of '%s'", name);
  else if (has_code && !calor_sheet_n_rows(report->table))
    calor_report_warn(report, "'%s' has no lines; -group-by address lists its instructions", name);
}

gboolean calor_source_report_prepare(CalorReport *report, GError **error)
{
  const CalorReportRequest *request = report->request;
  guint n_results = calor_profile_n_results(request->profile);
  CalorListingView view;
  if (!choose_view(request->groupings, &view, error))
    return FALSE;

  g_autoptr(GArray) functions =
      calor_groups_find(request->profile, CALOR_BY_FUNCTION, request->source_function);
  if (!functions->len) {
    g_autofree char *complaint =
        calor_group_names_complain(request->profile, CALOR_BY_FUNCTION, request->source_function);
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT, complaint);
    return FALSE;
  }

  GPtrArray *listings = make_listings(request, functions);
  report->data = listings;
  report->free_data = (GDestroyNotify)g_ptr_array_unref;
  report->table = calor_listing_sheet_new(view, listings->pdata[0], n_results, functions->len > 1);
  for (guint i = 0; i < listings->len; i += n_results)
    calor_listing_sheet_add(report, view, (CalorListing *const *)&listings->pdata[i]);
  warn(report, view, listings);
  return calor_select_sheet_rows(report, request->limit, error);
}
