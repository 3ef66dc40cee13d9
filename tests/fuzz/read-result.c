#include "read-result.h"

#include "listing.h"
#include "report.h"
#include "summary.h"
#include "timeline.h"

#include <stdio.h>

enum {
  N_BUCKETS = 16,
  N_FORMATS = CALOR_FORMAT_JSON + 1,
};

static guint pick(guint32 *choice, guint n_options)
{
  guint picked = *choice % n_options;

  *choice /= n_options;
  return picked;
}

static void write_report(CalorProfile *profile, const CalorFilter *filter, guint32 choice)
{
  guint n_types;
  const CalorReportType *types = calor_report_types(&n_types);
  const CalorReportType *type = &types[pick(&choice, n_types)];
  g_autoptr(GArray) groupings = g_array_new(FALSE, FALSE, sizeof(CalorGrouping));
  CalorReportRequest request = { profile, filter, pick(&choice, N_FORMATS), groupings };
  CalorGrouping grouping = pick(&choice, CALOR_N_GROUPINGS);

  if (type->features & CALOR_REPORT_HAS_GROUPINGS)
    g_array_append_val(groupings, grouping);

  g_autoptr(CalorReport) report =
      type->prepare ? calor_report_new(type, &request, NULL, NULL) : NULL;
  if (!report || report->export_to)
    return;

  FILE *sink = fopen("/dev/null", "we");
  calor_report_write(report, &(CalorOutput){ sink, .width = 100, .delimiter = ',' });
  g_assert_cmpint(fclose(sink), ==, 0);
}

static void read_timeline(CalorProfile *profile, const CalorFilter *filter)
{
  const CalorResult *result = calor_profile_result(profile, 0);
  g_autoptr(CalorTimeline) timeline = calor_timeline_new(profile, filter, 0, 0, NULL);
  CalorTimeSpan span = { 0, result->runs[0].elapsed_ns + 1 };
  CalorBucket buckets[N_BUCKETS];
  CalorCurvePoint points[N_BUCKETS];
  CalorBand bands[N_BUCKETS];

  for (guint i = 0; i < calor_timeline_n_tracks(timeline); i++) {
    calor_timeline_read(timeline, i, span, buckets, N_BUCKETS);
    calor_timeline_function(timeline, i, span);
    calor_timeline_wait(timeline, i, span);
  }
  for (guint i = 0; i < calor_timeline_n_curves(timeline); i++)
    calor_timeline_read_curve(timeline, i, span, points, N_BUCKETS);
  calor_timeline_read_bands(timeline, span, bands, N_BUCKETS);
  g_array_unref(calor_timeline_messages(timeline, span, N_BUCKETS));
}

static void read_listings(CalorProfile *profile, const CalorFilter *filter)
{
  g_autoptr(CalorSummary) summary = calor_summary_new(profile, filter);

  for (guint i = 0; i < summary->hotspots->len; i++) {
    CalorListingRequest request = { .function = calor_row_group(summary->hotspots->pdata[i]).id };
    calor_listing_free(calor_listing_new(profile, filter, &request));
  }
}

void fuzz_read_result(const char *dir, guint32 choice)
{
  const char *dirs[] = { dir, pick(&choice, 4) == 0 ? dir : NULL, NULL };
  g_autoptr(GError) error = NULL;
  g_autoptr(CalorProfile) profile = calor_profile_open(dirs, NULL, &error);
  g_autoptr(CalorFilter) filter = calor_filter_new();

  if (!profile) {
    g_assert_nonnull(error);
    return;
  }
  switch (pick(&choice, 4)) {
  case 0:
    read_timeline(profile, filter);
    break;
  case 1:
    read_listings(profile, filter);
    break;
  default:
    write_report(profile, filter, choice);
  }
}
