/* Reads one result's files into a profile, and warns of what is wrong with them. */
#include "event.h"
#include "hardware-events.h"
#include "images.h"
#include "job-loader.h"
#include "problems/problem.h"
#include "resource-series.h"
#include "sorted-times.h"

#include <glib/gi18n-lib.h>

static const CalorEventKind *const known_kinds[] = {
  &calor_event_check,
  &calor_event_problem,
  &calor_event_problem_location,
  &calor_event_sample,
  &calor_event_unsampled,
  &calor_event_lost,
  &calor_event_pause,
  &calor_event_mark,
  &calor_event_wait,
  &calor_event_blame,
  &calor_event_segment,
  &calor_event_mpi_call,
  &calor_event_mpi_send,
  &calor_event_mpi_receive,
  &calor_event_mpi_collective,
  &calor_event_task,
  &calor_event_frame,
  &calor_event_counter,
  &calor_event_io,
  &calor_event_io_account,
  &calor_event_allocation,
  &calor_event_heap_peak,
  &calor_event_memory_level,
  &calor_event_event_sample,
  &calor_event_event_total,
  &calor_event_event_missing,
  &calor_event_memory_sample,
  &calor_event_memory_bandwidth,
};

/* A long pause is stored in pieces. */
static void join_pauses(CalorRun *run)
{
  g_array_sort(run->pauses, calor_compare_times);
  CalorTimeSpan *pauses = (CalorTimeSpan *)run->pauses->data;
  guint n_joined = 0;
  for (guint i = 0; i < run->pauses->len; i++) {
    if (n_joined > 0 && pauses[i].start_ns <= pauses[n_joined - 1].end_ns)
      pauses[n_joined - 1].end_ns = MAX(pauses[n_joined - 1].end_ns, pauses[i].end_ns);
    else
      pauses[n_joined++] = pauses[i];
  }
  g_array_set_size(run->pauses, n_joined);
  for (guint i = 0; i < n_joined; i++)
    run->paused_ns += pauses[i].end_ns - pauses[i].start_ns;
}

static void read_pauses_and_marks(CalorRun *run, const CalorStream *stream)
{
  const CalorEventTable *pauses = calor_stream_events(stream, &calor_event_pause);
  for (guint i = 0; pauses != NULL && i < pauses->n_events; i++) {
    guint64 start_ns = MIN(g_array_index(pauses->start_ns, guint64, i), run->elapsed_ns);
    guint64 end_ns = start_ns + g_array_index(pauses->duration_ns, guint64, i);
    CalorTimeSpan pause = { start_ns, MIN(end_ns, run->elapsed_ns) };
    g_array_append_val(run->pauses, pause);
  }
  join_pauses(run);
  const CalorEventTable *marks = calor_stream_events(stream, &calor_event_mark);
  if (marks != NULL)
    g_array_append_vals(run->marks, marks->start_ns->data, marks->n_events);
}

static void describe_run(CalorRun *run, const CalorStream *stream)
{
  *run = (CalorRun){
    .elapsed_ns = stream->elapsed_ns,
    .has_ended = stream->has_ended,
    .end_reason = stream->end_reason,
    .end_status = stream->end_status,
    .pauses = g_array_new(FALSE, FALSE, sizeof(CalorTimeSpan)),
    .marks = g_array_new(FALSE, FALSE, sizeof(guint64)),
    .log = g_array_new(FALSE, FALSE, sizeof(CalorLogEntry)),
  };
  read_pauses_and_marks(run, stream);
  for (guint i = 1; i < stream->threads->len; i++) {
    const CalorThreadInfo *thread = &g_array_index(stream->threads, CalorThreadInfo, i);
    run->n_threads += thread->continues == 0 && thread->tid != 0;
  }
  const CalorEventTable *samples = calor_stream_events(stream, &calor_event_sample);
  run->n_samples = samples != NULL ? samples->n_events : 0;
  const CalorEventTable *lost = calor_stream_events(stream, &calor_event_lost);
  for (guint i = 0; lost != NULL && i < lost->n_events; i++)
    run->n_lost_samples += g_array_index((GArray *)lost->values->pdata[0], guint64, i);
  for (guint i = 0; i < stream->log->len; i++) {
    const CalorStreamLogEntry *stored = &g_array_index(stream->log, CalorStreamLogEntry, i);
    CalorLogEntry entry = { stored->time_ns, stored->level, (char *)stored->text };
    g_array_append_val(run->log, entry);
  }
  g_array_sort(run->log, calor_compare_times);
}

static void warn_of_unknown_events(CalorProfile *profile, const CalorRunData *data)
{
  for (guint i = 0; i < data->stream->event_tables->len; i++) {
    const CalorEventTable *table = data->stream->event_tables->pdata[i];
    gboolean is_known = FALSE;
    for (guint k = 0; k < G_N_ELEMENTS(known_kinds); k++)
      is_known |= calor_stream_events(data->stream, known_kinds[k]) == table;
    if (!is_known)
      calor_profile_warn(profile, data->result,
                         _("Its \"%s\" events are left out, as only a newer Calor can show them."),
                         table->kind.name);
  }
  if (data->stream->faults.has_unknown)
    calor_profile_warn(profile, data->result,
                       _("It holds records that only a newer Calor can show; they are left out."));
}

static void warn_of_run(CalorProfile *profile, const CalorRunData *data)
{
  const CalorRun *run = data->run;
  for (guint i = 0; i < run->log->len; i++) {
    const CalorLogEntry *entry = &g_array_index(run->log, CalorLogEntry, i);
    if (entry->level == CALOR_LOG_WARNING)
      calor_profile_warn(profile, data->result, "%s", entry->text);
  }
  warn_of_unknown_events(profile, data);
}

static void note_cores(CalorProfile *profile, const CalorRunData *data)
{
  for (guint32 i = 0; i < data->samples.contexts->len; i++)
    calor_intern(&profile->cores, calor_sample_context(data, i).cpu, 0);
  const CalorEventTable *unsampled = data->series[CALOR_SERIES_UNSAMPLED];
  for (guint i = 0; i < calor_table_length(unsampled); i++)
    calor_intern(&profile->cores, g_array_index(unsampled->cpu, guint32, i), 0);
}

static void scan_events(CalorProfile *profile, CalorRunData *data)
{
  calor_index_samples(data);
  note_cores(profile, data);
  double interval_ns = (double)profile->sides[data->result].info.manifest->interval_ns;
  data->sample_s =
      (data->run->n_samples > 0 ? data->samples.cpu_ns / (double)data->run->n_samples : interval_ns)
      / 1e9;
}

static void read_analysis(CalorResult *result)
{
  const CalorAnalysisType *analysis = calor_analysis_type_find(result->manifest->analysis);
  result->is_check = analysis != NULL && calor_analysis_type_is_check(analysis);
  result->features = analysis != NULL ? analysis->features : 0;
  result->families =
      CALOR_METRICS_CPU | (result->features & CALOR_SHOWS_HPC ? CALOR_METRICS_ARITHMETIC : 0);
}

static void add_mpi_trace(CalorResult *result, CalorRunData *data, CalorMpiTrace *trace)
{
  data->mpi = trace;
  data->series[CALOR_SERIES_MPI_CALL] = calor_stream_events(data->stream, &calor_event_mpi_call);
  data->series[CALOR_SERIES_MPI_SEND] = trace->sends;
  data->series[CALOR_SERIES_MPI_RECEIVE] = trace->receives;
  data->series[CALOR_SERIES_MPI_COLLECTIVE] = trace->collectives;
  result->families |=
      CALOR_METRICS_MPI | (trace->traced_ranks.n_keys > 1 ? CALOR_METRICS_MPI_WAITS : 0);
}

static void add_run(CalorProfile *profile, guint index, CalorStream *stream)
{
  CalorResult *result = &profile->sides[index].info;
  CalorRun *run = &result->runs[result->n_runs++];
  CalorMpiTrace *trace = calor_mpi_match(stream);
  if (trace != NULL)
    calor_mpi_align_clocks(profile, index, stream, trace);
  describe_run(run, stream);
  CalorRunData data = {
    index,
    run,
    stream,
    { calor_stream_events(stream, &calor_event_sample),
      calor_stream_events(stream, &calor_event_unsampled),
      calor_stream_events(stream, &calor_event_wait),
      calor_stream_events(stream, &calor_event_blame),
      calor_stream_events(stream, &calor_event_segment) },
    .objects = calor_profile_alloc(profile, stream->objects->len, sizeof(CalorRunObject)),
  };
  if (trace != NULL)
    add_mpi_trace(result, &data, trace);
  warn_of_run(profile, &data);
  calor_add_resource_series(profile, &data);
  data.images = calor_images_of(profile, index, stream);
  scan_events(profile, &data);
  g_array_append_val(profile->runs, data);
  result->n_samples += run->n_samples;
  if (data.series[CALOR_SERIES_WAIT] != NULL)
    result->families |= CALOR_METRICS_WAITS;
  if (data.series[CALOR_SERIES_SEGMENT] != NULL)
    result->families |= CALOR_METRICS_REGIONS | CALOR_METRICS_SERIAL;
}

static gboolean is_whole(const CalorRun *run)
{
  return run->has_ended && run->end_reason != CALOR_END_INTERRUPTED
         && run->end_reason != CALOR_END_STOPPED && run->end_reason != CALOR_END_SIGNALED
         && (run->end_reason != CALOR_END_EXITED || run->end_status == 0);
}

const char *calor_no_samples_warning(void)
{
  return _("The result has no samples: the program used too little CPU time while it was sampled. "
           "Give it more work, or shorten the sampling-interval.");
}

static void warn_of_result(CalorProfile *profile, guint index)
{
  const CalorResult *result = &profile->sides[index].info;
  if (result->n_samples == 0 && !result->is_check && !result->manifest->lacks_cpu_time
      && !(result->families & CALOR_METRICS_TRACED))
    calor_profile_warn(profile, index, "%s", calor_no_samples_warning());
  guint64 n_lost = 0;
  for (guint run = 0; run < result->n_runs; run++)
    n_lost += result->runs[run].n_lost_samples;
  if (n_lost > 0)
    calor_profile_warn(profile, index,
                       _("%lu of %lu samples were lost, and their time is not charged to any "
                         "function. A longer sampling-interval loses fewer."),
                       n_lost, n_lost + result->n_samples);
  if (!result->manifest->complete && result->runs[result->n_runs - 1].has_ended)
    calor_profile_warn(profile, index,
                       _("The collection was cut short or is still going on, so functions and "
                         "later runs may be missing."));
  if (result->n_runs > 1 && !is_whole(&result->runs[result->n_runs - 1]))
    calor_profile_warn(
        profile, index,
        _("The last of its %u runs failed or was ended early, which lowers their mean."),
        result->n_runs);
}

gboolean calor_load_result(CalorProfile *profile, guint result, GError **error)
{
  CalorSide *side = &profile->sides[result];
  side->first_run = profile->runs->len;
  side->images = g_ptr_array_new();
  side->images_by_identity = g_hash_table_new(g_str_hash, g_str_equal);
  side->cpu_places = g_array_new(FALSE, FALSE, sizeof(CalorCpuPlace));
  side->ranks = g_array_new(FALSE, FALSE, sizeof(guint32));
  side->info.hosts = g_ptr_array_new();
  side->job = calor_job_find(side->info.path, error);
  if (side->job == NULL)
    return FALSE;
  side->info.manifest = calor_job_member(side->job, 0)->manifest;
  calor_read_topology(profile, side);
  read_analysis(&side->info);
  g_autoptr(GPtrArray) streams = calor_load_streams(profile, result, error);
  if (streams == NULL)
    return FALSE;
  side->info.runs = calor_profile_alloc(profile, streams->len, sizeof(CalorRun));
  for (guint i = 0; i < streams->len; i++)
    add_run(profile, result, streams->pdata[i]);
  if (side->info.n_runs == 0) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                _("cannot open %s: its events are missing or damaged; copy the whole result "
                  "again, or collect a new one"),
                side->info.path);
    return FALSE;
  }
  warn_of_result(profile, result);
  if (result + 1 == profile->n_results)
    calor_images_number_builds(profile);
  return TRUE;
}
