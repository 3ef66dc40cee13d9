#include "read-result.h"

#include "code/listing.h"
#include "compare/regression.h"
#include "fuzz.h"
#include "report.h"
#include "summary/summary.h"
#include "timeline/timeline.h"

#include <json-glib/json-glib.h>
#include <stdio.h>

enum {
  N_BUCKETS = 16,
  N_FORMATS = CALOR_FORMAT_HTML + 1,
  N_PICKED_QUESTIONS = 6,
};

typedef struct {
  const char *dir;
  CalorProfile *profile;
  CalorFilter *filter;
  GRand *dice;
} Question;

static guint pick(const Question *question, guint n_options)
{
  return g_rand_int(question->dice) % n_options;
}

static CalorGrouping pick_grouping(const Question *question)
{
  CalorGrouping grouping = pick(question, CALOR_N_GROUPINGS);

  return calor_profile_has_grouping(question->profile, grouping) ? grouping : CALOR_BY_FUNCTION;
}

/* Or NULL. */
static CalorRow *pick_row(const Question *question, const GPtrArray *rows)
{
  return rows->len > 0 ? rows->pdata[pick(question, rows->len)] : NULL;
}

static CalorTimeSpan whole_span(const Question *question)
{
  return (CalorTimeSpan){ 0, calor_profile_result(question->profile, 0)->runs[0].elapsed_ns + 1 };
}

static void vary_filter(const Question *question)
{
  g_autoptr(GArray) metrics = calor_profile_metrics(question->profile);
  CalorFilter *filter = question->filter;

  filter->call_stack_mode = pick(question, CALOR_STACKS_ALL + 1);
  filter->show_inlines = pick(question, 2);
  if (metrics->len > 0 && pick(question, 2))
    filter->metric = g_array_index(metrics, CalorMetric, pick(question, metrics->len));
  if (pick(question, 4) == 0) {
    CalorTimeCondition half = { whole_span(question), pick(question, 2) };
    half.span.start_ns = half.span.end_ns / 2;
    g_array_append_val(filter->times, half);
  }
  if (pick(question, 4) == 0) {
    CalorGrouping grouping = pick_grouping(question);
    g_autoptr(CalorTree) tree =
        calor_query_bottom_up(question->profile, filter, &grouping, 1, FALSE);
    const CalorRow *row = pick_row(question, calor_tree_table(tree));
    if (row) {
      CalorCondition condition = { calor_row_group(row), pick(question, 2) };
      g_array_append_val(filter->conditions, condition);
    }
  }
}

static void check_text(const char *text, gsize size, CalorFormat format)
{
  g_autoptr(JsonParser) parser = json_parser_new_immutable();
  g_autoptr(GError) error = NULL;

  g_assert_true(g_utf8_validate_len(text, size, NULL));
  /* Only CSV that goes to a file keeps a name's control characters. */
  g_assert_true(format == CALOR_FORMAT_CSV || !memchr(text, '\033', size));
  if (format == CALOR_FORMAT_JSON)
    json_parser_load_from_data(parser, text, (gssize)size, &error);
  g_assert_no_error(error);
}

static void write_report(const Question *question, const CalorReportType *type, CalorFormat format)
{
  gboolean is_table = !type->own_format && !(type->features & CALOR_REPORT_IS_EXPORT);
  g_autoptr(GArray) groupings = g_array_new(FALSE, FALSE, sizeof(CalorGrouping));
  CalorReportRequest request = { question->profile, question->filter, format, groupings };

  if (!type->prepare || !(is_table || format == CALOR_FORMAT_TEXT || type->formats >> format & 1))
    return;
  if (type->features & CALOR_REPORT_HAS_GROUPINGS) {
    CalorGrouping grouping = pick_grouping(question);
    g_array_append_val(groupings, grouping);
  }

  g_autoptr(CalorReport) report = calor_report_new(type, &request, NULL, NULL);
  if (!report)
    return;
  if (report->export_to) {
    g_autofree char *folder = g_strdup_printf("%s/export-%u", question->dir, g_random_int());
    report->export_to(report, folder, NULL);
    return;
  }

  g_autofree char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  calor_report_write(report, &(CalorOutput){ stream, .width = 100, .delimiter = ',' });
  g_assert_cmpint(fclose(stream), ==, 0);
  if (!type->is_binary)
    check_text(text, size, format);
}

static void read_timeline(const Question *question)
{
  g_autoptr(CalorTimeline) timeline =
      calor_timeline_new(question->profile, question->filter, 0, 0, NULL);
  CalorTimeSpan span = whole_span(question);
  CalorBucket buckets[N_BUCKETS];
  CalorCurvePoint points[N_BUCKETS];
  CalorBand bands[N_BUCKETS];
  guint n_transitions;

  calor_timeline_read(timeline, CALOR_ALL_TRACKS, span, buckets, N_BUCKETS);
  for (guint i = 0; i < calor_timeline_n_tracks(timeline); i++) {
    calor_timeline_read(timeline, i, span, buckets, N_BUCKETS);
    calor_timeline_function(timeline, i, span);
    calor_timeline_wait(timeline, i, span);
    calor_timeline_mpi_call(timeline, i, span);
    calor_timeline_io_call(timeline, i, span);
    for (guint depth = 0; depth < calor_timeline_track(timeline, i)->n_task_rows; depth++)
      calor_timeline_task(timeline, i, depth, span);
  }
  for (guint i = 0; i < calor_timeline_n_curves(timeline); i++)
    calor_timeline_read_curve(timeline, i, span, points, N_BUCKETS);
  for (guint i = 0; i < calor_timeline_n_frame_rows(timeline); i++)
    calor_timeline_frame(timeline, i, span);
  calor_timeline_read_bands(timeline, span, bands, N_BUCKETS);
  calor_timeline_transitions(timeline, span, &n_transitions);
  g_array_unref(calor_timeline_messages(timeline, span, N_BUCKETS));
}

static void read_function(const Question *question)
{
  CalorProfile *profile = question->profile;
  g_autoptr(CalorTree) totals = calor_query_totals(profile, question->filter, CALOR_BY_FUNCTION);
  const CalorRow *row = pick_row(question, calor_tree_table(totals));

  if (!row)
    return;

  CalorListingRequest request = { .function = calor_row_group(row).id };
  g_autoptr(CalorTree) callers = calor_query_callers(profile, question->filter, request.function);
  g_autoptr(CalorTree) callees = calor_query_callees(profile, question->filter, request.function);
  calor_row_children(calor_tree_root(callers));
  calor_row_children(calor_tree_root(callees));
  calor_listing_free(calor_listing_new(profile, question->filter, &request));
}

static void read_stacks(const Question *question)
{
  CalorGrouping grouping = pick_grouping(question);
  g_autoptr(CalorTree) tree =
      calor_query_bottom_up(question->profile, question->filter, &grouping, 1, TRUE);
  CalorRow *row = pick_row(question, calor_tree_table(tree));
  const CalorRow *stack = row ? pick_row(question, calor_row_stacks(row)) : NULL;

  if (row)
    g_free(calor_place_describe(question->profile, calor_row_place(row)));
  if (stack)
    g_array_unref(calor_stack_frames(stack));
}

static void check_gate(const Question *question)
{
  g_autofree char *outcome = NULL;
  gboolean has_regressed;

  if (calor_profile_n_results(question->profile) == 2)
    calor_regression_check(question->profile, question->filter, NULL, 1, &has_regressed, &outcome,
                           NULL);
}

static void (*const views[])(const Question *) = {
  read_timeline,
  read_function,
  read_stacks,
  check_gate,
};

/* There are N_FORMATS questions for each view and for each report. */
static void ask(const char *dir, CalorProfile *profile, guint number, guint32 seed)
{
  g_autoptr(CalorFilter) filter = calor_filter_new();
  g_autoptr(GRand) dice = g_rand_new_with_seed(seed + number);
  const Question question = { dir, profile, filter, dice };
  guint subject = number / N_FORMATS, n_types;
  gboolean has_times = !calor_profile_is_check(profile);

  filter->metric = calor_profile_lead_metric(profile);
  if (has_times && pick(&question, 2))
    vary_filter(&question);
  if (subject >= G_N_ELEMENTS(views))
    write_report(&question, calor_report_types(&n_types) + subject - G_N_ELEMENTS(views),
                 number % N_FORMATS);
  else if (has_times)
    views[subject](&question);
}

static void read_profile(const char *dir, const char *const *results, guint32 seed)
{
  g_autoptr(GError) error = NULL;
  g_autoptr(CalorProfile) profile = calor_profile_open(results, NULL, &error);
  g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
  guint n_types;

  g_assert_true((profile != NULL) != (error != NULL));
  calor_report_types(&n_types);

  guint n_questions = (G_N_ELEMENTS(views) + n_types) * N_FORMATS;
  for (guint i = 0; profile && i < (fuzz_is_replay ? n_questions : N_PICKED_QUESTIONS); i++)
    ask(dir, profile, fuzz_is_replay ? i : g_rand_int(dice) % n_questions, seed);
}

void fuzz_read_result(const char *dir, guint32 seed)
{
  g_autofree char *result = g_build_filename(dir, "r", NULL);
  g_autofree char *other = g_build_filename(dir, "s", NULL);
  const char *const one[] = { result, NULL };
  const char *const two[] = { result, g_file_test(other, G_FILE_TEST_EXISTS) ? other : result,
                              NULL };
  gboolean compares = seed % 4 == 0;

  if (fuzz_is_replay || !compares)
    read_profile(dir, one, seed);
  if (fuzz_is_replay || compares)
    read_profile(dir, two, seed);
}
