/* The timeline of one run, for Perfetto. Processes and rows are numbered in the timeline's order,
 * since PIDs repeat among hosts and a thread has several rows; their names have the real ids. */
#include "export-text.h"
#include "report-types.h"
#include "timeline/call-chart.h"
#include "timeline/timeline.h"
#include "trace-writer.h"

#define WHOLE_RUN ((CalorTracePlace){ 1, 0 })

enum {
  MAX_NAME_LENGTH = 256,
  N_USAGE_BUCKETS = 2000,
};

typedef enum {
  ROW_SAMPLES,
  ROW_REGIONS,
  ROW_TASKS,
  ROW_WAITS,
  ROW_MPI,
  ROW_IO,
  ROW_FRAMES,
  N_ROWS,
} RowKind;

static const char *const categories[N_ROWS] = { "samples", "regions", "tasks", "waits",
                                                "MPI",     "I/O",     "frames" };

typedef struct {
  CalorTimeline *timeline;
  CalorCallChart *chart;
} Trace;

typedef struct {
  CalorTraceWriter writer;
  const CalorProfile *profile;
  const CalorTimeline *timeline;
  const GArray *spans;
  guint *process_of_track;
  gboolean *is_named; /* by process or row */
  guint n_ids;
} Export;

static const CalorTrack *track_at(const Export *export, guint track)
{
  return calor_timeline_track(export->timeline, track);
}

static guint first_row(const CalorTimeline *timeline, guint track)
{
  return WHOLE_RUN.process + calor_timeline_n_tracks(timeline) + 1 + track * N_ROWS;
}

/* Only what is used gets a name, so that a filter leaves no empty rows. */
static CalorTracePlace use_process(Export *export, guint track)
{
  const CalorTrack *info = track_at(export, track);
  CalorTracePlace place = { export->process_of_track[track], 0 };

  if (!export->is_named[place.process])
    calor_trace_name(&export->writer, place, info->process_label);
  export->is_named[place.process] = TRUE;
  return place;
}

static CalorTracePlace use_row(Export *export, guint track, RowKind kind)
{
  CalorTracePlace place = { use_process(export, track).process,
                            first_row(export->timeline, track) + kind };

  if (!export->is_named[place.row]) {
    g_autofree char *name = g_strjoin(" ", track_at(export, track)->label, categories[kind], NULL);
    calor_trace_name(&export->writer, place, name);
  }
  export->is_named[place.row] = TRUE;
  return place;
}

/* Gives the parts of a span that the filter lets through, one by one. `index` starts at 0. */
static gboolean next_part(const Export *export, CalorTimeSpan span, guint *index,
                          CalorTimeSpan *part)
{
  while (*index < export->spans->len && !ferror(export->writer.stream)) {
    *part = calor_span_clip(span, g_array_index(export->spans, CalorTimeSpan, (*index)++));
    if (part->start_ns < part->end_ns)
      return TRUE;
  }
  return FALSE;
}

static gboolean is_shown(const Export *export, guint64 time_ns)
{
  return next_part(export, (CalorTimeSpan){ time_ns, time_ns + 1 }, &(guint){ 0 },
                   &(CalorTimeSpan){ 0 });
}

static double length_of(CalorTimeSpan span)
{
  return (double)(span.end_ns - span.start_ns);
}

static double passing_length(const Export *export, CalorTimeSpan span)
{
  double length_ns = 0;
  CalorTimeSpan part;

  for (guint i = 0; next_part(export, span, &i, &part);)
    length_ns += length_of(part);
  return length_ns;
}

static void write_call(Export *export, const CalorChartCall *call, guint track)
{
  const CalorFunction *function =
      call->function ? calor_profile_function(export->profile, call->function) : NULL;
  const char *name = function ? function->name : "[Frames left out]";
  g_autofree char *brief =
      strnlen(name, MAX_NAME_LENGTH) == MAX_NAME_LENGTH ? calor_name_shorten(name) : NULL;
  double length_ns = passing_length(export, call->span);
  CalorTimeSpan part;

  for (guint i = 0; next_part(export, call->span, &i, &part);) {
    calor_trace_begin_slice(&export->writer, categories[ROW_SAMPLES], brief ?: name,
                            use_row(export, track, ROW_SAMPLES), part);
    calor_trace_add_number(&export->writer, "CPU Time",
                           round(1e9 * call->cpu_time_s * length_of(part) / length_ns) / 1e9);
    if (function && !function->is_stand_in)
      calor_trace_add_text(&export->writer, "Module",
                           calor_profile_module_name(export->profile, function->module));
    calor_trace_end(&export->writer);
  }
}

static void write_samples(Export *export, const GArray *calls)
{
  g_autoptr(GHashTable) tracks = g_hash_table_new(NULL, NULL);

  for (guint i = 0; i < calor_timeline_n_tracks(export->timeline); i++)
    g_hash_table_insert(tracks, GUINT_TO_POINTER(track_at(export, i)->thread.id),
                        GUINT_TO_POINTER(i));
  for (guint i = 0; i < calls->len; i++) {
    const CalorChartCall *call = &g_array_index(calls, CalorChartCall, i);
    write_call(export, call,
               GPOINTER_TO_UINT(g_hash_table_lookup(tracks, GUINT_TO_POINTER(call->thread))));
  }
}

static void add_details(Export *export, RowKind kind, const CalorInterval *interval, double share)
{
  CalorTraceWriter *writer = &export->writer;
  g_autofree char *site =
      calor_place_describe(export->profile, (CalorPlace){ interval->function, interval->line });
  const struct {
    const char *name;
    double amount;
    gboolean applies;
  } amounts[] = {
    { "Time", interval->time_s, TRUE },
    { "Count", (double)interval->count, interval->is_sum },
    { "MPI Imbalance", interval->imbalance_s, kind == ROW_MPI },
    { "Bytes Read", (double)interval->n_bytes_read, interval->n_bytes_read > 0 },
    { "Bytes Written", (double)interval->n_bytes_written, interval->n_bytes_written > 0 },
  };

  for (guint i = 0; i < G_N_ELEMENTS(amounts); i++)
    calor_trace_add_number(writer, amounts[i].name,
                           amounts[i].applies ? share * amounts[i].amount : NAN);
  calor_trace_add_text(writer, "Call Site", site);
  if (interval->peer_track != CALOR_ALL_TRACKS)
    calor_trace_add_text(writer, "Woken By", track_at(export, interval->peer_track)->label);
  calor_trace_add_text(writer, "Speed", interval->is_slow ? "slow" : NULL);
}

static void begin_linked(Export *export, char phase, const char *category, const char *name,
                         CalorTracePlace place, guint64 time_ns)
{
  calor_trace_begin(&export->writer, phase, category, name, place, time_ns);
  fprintf(export->writer.stream,
          strchr("be", phase) ? ",\"id2\":{\"local\":\"0x%x\"}" : ",\"bp\":\"e\",\"id\":%u",
          export->n_ids);
}

/* One that does not fit into its thread's row gets a row of the process, by its name. */
static void write_interval(Export *export, RowKind kind, const CalorInterval *interval,
                           gboolean fits)
{
  g_autofree char *label = calor_group_label(export->profile, interval->group);
  g_autofree char *name = g_strconcat(label, interval->is_sum ? " (summed)" : NULL, NULL);
  CalorTimeSpan part;

  for (guint i = 0; next_part(export, interval->span, &i, &part);) {
    CalorTracePlace place =
        fits ? use_row(export, interval->track, kind) : use_process(export, interval->track);
    if (fits) {
      calor_trace_begin_slice(&export->writer, categories[kind], name, place, part);
    } else {
      export->n_ids++;
      begin_linked(export, 'b', categories[kind], name, place, part.start_ns);
      calor_trace_add_text(&export->writer, "Thread", track_at(export, interval->track)->label);
    }
    add_details(export, kind, interval, length_of(part) / length_of(interval->span));
    calor_trace_end(&export->writer);
    if (!fits) {
      begin_linked(export, 'e', categories[kind], name, place, part.end_ns);
      calor_trace_end(&export->writer);
    }
  }
}

static RowKind kind_of(const CalorInterval *interval)
{
  static const RowKind kinds[CALOR_N_GROUPINGS] = {
    [CALOR_BY_REGION] = ROW_REGIONS,    [CALOR_BY_TASK] = ROW_TASKS,
    [CALOR_BY_SYNC_OBJECT] = ROW_WAITS, [CALOR_BY_MPI_FUNCTION] = ROW_MPI,
    [CALOR_BY_FILE] = ROW_IO,           [CALOR_BY_FRAME_DOMAIN] = ROW_FRAMES,
  };
  return kinds[interval->group.grouping];
}

static guint64 row_key(const CalorInterval *interval)
{
  return (guint64)interval->track * N_ROWS + kind_of(interval);
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_intervals(gconstpointer first, gconstpointer second)
{
  const CalorInterval *a = *(const CalorInterval *const *)first;
  const CalorInterval *b = *(const CalorInterval *const *)second;

  return COMPARE(row_key(a), row_key(b))
             ?: COMPARE(a->span.start_ns, b->span.start_ns)
             ?: COMPARE(b->span.end_ns, a->span.end_ns);
}

static void write_intervals(Export *export)
{
  g_autoptr(GPtrArray) all = calor_timeline_intervals(export->timeline);
  g_autoptr(GPtrArray) around = g_ptr_array_new();

  g_ptr_array_sort(all, compare_intervals);
  for (guint i = 0; i < all->len; i++) {
    const CalorInterval *interval = all->pdata[i], *outer = NULL;
    while (around->len && !outer) {
      outer = around->pdata[around->len - 1];
      if (row_key(outer) != row_key(interval) || outer->span.end_ns <= interval->span.start_ns) {
        g_ptr_array_remove_index(around, around->len - 1);
        outer = NULL;
      }
    }
    gboolean fits = !interval->is_sum && kind_of(interval) != ROW_FRAMES
                    && (!outer || interval->span.end_ns <= outer->span.end_ns);
    if (fits)
      g_ptr_array_add(around, (gpointer)interval);
    write_interval(export, kind_of(interval), interval, fits);
  }
}

static gboolean has_call_at(const Export *export, guint track, guint64 time_ns)
{
  const CalorInterval *call =
      calor_timeline_mpi_call(export->timeline, track, (CalorTimeSpan){ time_ns, time_ns + 1 });
  return call && !call->is_sum && is_shown(export, time_ns);
}

/* An arrow holds on to the slices at its ends, so these lie well within them. */
static void write_messages(Export *export)
{
  g_autoptr(GArray) messages =
      calor_timeline_messages(export->timeline, (CalorTimeSpan){ 0, G_MAXINT64 }, G_MAXINT);

  for (guint i = 0; i < messages->len; i++) {
    const CalorMessage *message = &g_array_index(messages, CalorMessage, i);
    guint64 sent_ns = message->span.start_ns, end_ns = message->span.end_ns;
    if (end_ns <= sent_ns + CALOR_TRACE_TICK_NS
        || !has_call_at(export, message->from_track, sent_ns)
        || !has_call_at(export, message->to_track, end_ns - CALOR_TRACE_TICK_NS))
      continue;
    export->n_ids++;
    begin_linked(export, 's', "messages", "Message", use_row(export, message->from_track, ROW_MPI),
                 sent_ns);
    calor_trace_add_number(&export->writer, "Bytes", (double)message->n_bytes);
    calor_trace_add_number(&export->writer, "Tag", message->tag);
    calor_trace_end(&export->writer);
    begin_linked(export, 'f', "messages", "Message", use_row(export, message->to_track, ROW_MPI),
                 end_ns - CALOR_TRACE_TICK_NS);
    calor_trace_end(&export->writer);
  }
}

static void write_reading(Export *export, const char *name, guint64 time_ns, double value)
{
  if (!isfinite(value))
    return;
  calor_trace_begin(&export->writer, 'C', "counters", name, WHOLE_RUN, time_ns);
  calor_trace_add_number(&export->writer, "value", value);
  calor_trace_end(&export->writer);
}

static void write_curve(Export *export, guint curve, CalorTimeSpan span)
{
  const CalorCurveInfo *info = calor_timeline_curve(export->timeline, curve);
  g_autofree char *name = g_str_equal(info->chart, info->title)
                              ? g_strdup(info->title)
                              : g_strdup_printf("%s: %s", info->chart, info->title);
  double last = NAN;

  for (guint64 time_ns = span.start_ns; time_ns < span.end_ns;
       time_ns = calor_timeline_curve_next_step(export->timeline, curve, time_ns)) {
    CalorCurvePoint point;
    calor_timeline_read_curve(export->timeline, curve, (CalorTimeSpan){ time_ns, time_ns + 1 },
                              &point, 1);
    double value = info->is_level ? point.top : point.mean;
    if (value != last)
      write_reading(export, name, time_ns, value);
    last = value;
  }
}

static void write_usage(Export *export, CalorTimeSpan span, guint64 elapsed_ns)
{
  const guint64 finest_ns = 10000000;
  guint n_buckets =
      (guint)ceil(length_of(span) / (double)MAX(elapsed_ns / N_USAGE_BUCKETS, finest_ns));
  g_autofree CalorBucket *buckets = g_new(CalorBucket, n_buckets);

  calor_timeline_read(export->timeline, CALOR_ALL_TRACKS, span, buckets, n_buckets);
  for (guint i = 0; i < n_buckets; i++)
    write_reading(export, "Busy CPUs", span.start_ns + (guint64)(length_of(span) * i / n_buckets),
                  round(1000.0 * buckets[i].running) / 1000);
}

static void write_whole_run(Export *export, const CalorRun *run)
{
  CalorTimeSpan part;

  calor_trace_name(&export->writer, WHOLE_RUN, "Whole run");
  for (guint i = 0; next_part(export, (CalorTimeSpan){ 0, run->elapsed_ns }, &i, &part);) {
    if (run->n_samples > 0)
      write_usage(export, part, run->elapsed_ns);
    for (guint curve = 0; curve < calor_timeline_n_curves(export->timeline); curve++)
      write_curve(export, curve, part);
  }
  for (guint i = 0; i < run->pauses->len; i++) {
    for (guint at = 0;
         next_part(export, g_array_index(run->pauses, CalorTimeSpan, i), &at, &part);) {
      calor_trace_begin_slice(&export->writer, "control", "Paused", WHOLE_RUN, part);
      calor_trace_end(&export->writer);
    }
  }
  for (guint i = 0; i < run->marks->len; i++) {
    guint64 time_ns = g_array_index(run->marks, guint64, i);
    if (!is_shown(export, time_ns))
      continue;
    calor_trace_begin(&export->writer, 'i', "control", "Mark", WHOLE_RUN, time_ns);
    fputs(",\"s\":\"g\"", export->writer.stream);
    calor_trace_end(&export->writer);
  }
}

static void write_trace(const CalorReport *report, const CalorOutput *output)
{
  const Trace *trace = report->data;
  const CalorProfile *profile = report->request->profile;
  guint n_tracks = calor_timeline_n_tracks(trace->timeline);
  g_autofree guint *processes = g_new(guint, n_tracks);
  g_autofree gboolean *is_named = g_new0(gboolean, first_row(trace->timeline, n_tracks));
  g_autofree char *description = calor_export_describe(report->request);
  Export export = { { output->stream },  profile,   trace->timeline,
                    trace->chart->spans, processes, is_named };

  for (guint i = 0, process = WHOLE_RUN.process; i < n_tracks; i++) {
    process += i == 0 || track_at(&export, i)->process.id != track_at(&export, i - 1)->process.id;
    processes[i] = process;
  }
  calor_trace_open(&export.writer);
  write_whole_run(&export, &calor_profile_result(profile, 0)->runs[0]);
  write_samples(&export, trace->chart->calls);
  write_intervals(&export);
  write_messages(&export);
  calor_trace_close(&export.writer, description, report->warnings);
}

static void trace_free(gpointer data)
{
  Trace *trace = data;
  calor_timeline_free(trace->timeline);
  calor_call_chart_free(trace->chart);
  g_free(trace);
}

gboolean calor_trace_events_report_prepare(CalorReport *report, GError **error)
{
  const CalorReportRequest *request = report->request;
  const CalorResult *result = calor_profile_result(request->profile, 0);

  if (!calor_export_check_results(report, 1, "export each by itself", error))
    return FALSE;
  if (result->manifest->lacks_timeline) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                "%s has no timeline, as its file had only sums; export it as flame-graph or pprof",
                result->name);
    return FALSE;
  }

  Trace trace = { calor_timeline_new(request->profile, request->filter, 0, 0, NULL),
                  calor_call_chart_new(request->profile, request->filter, 0, 0) };
  if (result->n_runs > 1)
    calor_report_warn(report, "The trace is of the first of %u runs.", result->n_runs);
  if (trace.chart->n_kept_levels)
    calor_report_warn(report,
                      "Deep stacks have only their outer %u frames and their leaf in the trace. "
                      "The top-down report has them whole.",
                      trace.chart->n_kept_levels);
  if (!trace.chart->calls->len && calor_filter_is_narrowing(request->filter))
    calor_report_warn(report, "no sample passes the filter");
  report->data = g_memdup2(&trace, sizeof trace);
  report->free_data = trace_free;
  report->write = write_trace;
  return TRUE;
}
