/* Reads one result's files into a profile, and warns of what is wrong with them. */
#include "event.h"

#include <glib/gi18n-lib.h>

static const CalorEventKind *const known_kinds[] = {
  &calor_event_sample, &calor_event_unsampled, &calor_event_lost,  &calor_event_pause,
  &calor_event_mark,   &calor_event_wait,      &calor_event_blame, &calor_event_segment,
};

static int compare_times(gconstpointer a, gconstpointer b)
{
  guint64 first = *(const guint64 *)a;
  guint64 second = *(const guint64 *)b;
  return (first > second) - (first < second);
}

/* A long pause is stored in pieces. */
static void join_pauses(CalorRun *run)
{
  g_array_sort(run->pauses, compare_times);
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
  for (guint i = 1; i < stream->threads->len; i++)
    run->n_threads += g_array_index(stream->threads, CalorThreadInfo, i).continues == 0;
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
  g_array_sort(run->log, compare_times);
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

static void warn_of_run(CalorProfile *profile, const CalorRunData *data, const char *path)
{
  const CalorRun *run = data->run;
  g_autofree char *elapsed = calor_value_format((double)run->elapsed_ns / 1e9, CALOR_UNIT_SECONDS);
  g_autofree char *file = g_filename_display_basename(path);
  if (!run->has_ended && !profile->sides[data->result].info.manifest->complete)
    calor_profile_warn(profile, data->result,
                       _("The collection was cut short or is still going on; the figures cover "
                         "its first %s."),
                       elapsed);
  else if (!run->has_ended || data->stream->faults.is_cut)
    calor_profile_warn(profile, data->result,
                       _("%s is cut or damaged, so the figures cover only its first %s. Copy the "
                         "result again, or collect a new one."),
                       file, elapsed);
  for (guint i = 0; i < run->log->len; i++) {
    const CalorLogEntry *entry = &g_array_index(run->log, CalorLogEntry, i);
    if (entry->level == CALOR_LOG_WARNING)
      calor_profile_warn(profile, data->result, "%s", entry->text);
  }
  warn_of_unknown_events(profile, data);
}

static char *describe_failure(const CalorRun *run)
{
  if (run->has_ended && run->end_reason == CALOR_END_SIGNALED)
    return g_strdup_printf(_("The program was ended by signal %d (%s). The result holds what it "
                             "did until then."),
                           run->end_status, g_strsignal(run->end_status));
  if (run->has_ended && run->end_reason == CALOR_END_EXITED && run->end_status != 0)
    return g_strdup_printf(_("The program failed with exit code %d. The result holds what it did "
                             "until then."),
                           run->end_status);
  return NULL;
}

static void read_symbols(CalorProfile *profile, CalorImage *image)
{
  const CalorResult *result = &profile->sides[image->result].info;
  const char *name = calor_base_name(image->info.path);
  g_autoptr(GError) error = NULL;
  image->symbols = calor_symbol_table_read(result->path, image->info.key, &error);
  if (image->symbols != NULL) {
    for (guint i = 0; i < image->symbols->warnings->len; i++)
      calor_profile_warn(profile, image->result, "%s", (char *)image->symbols->warnings->pdata[i]);
  }
  /* Those of an unfinished collection lag behind its events, and it has a warning of its own. */
  if (result->manifest->complete && (image->symbols == NULL || image->symbols->faults.is_cut))
    calor_profile_warn(profile, image->result,
                       _("Functions of %s are unknown, as its symbols are missing or damaged (%s). "
                         "Copy the whole result again, or collect a new one."),
                       name, error != NULL ? error->message : _("the file is cut"));
}

static guint32 build_of(const char *identity, GHashTable *builds)
{
  if (!g_hash_table_contains(builds, identity))
    g_hash_table_insert(builds, g_strdup(identity),
                        GUINT_TO_POINTER(g_hash_table_size(builds) + 1));
  return GPOINTER_TO_UINT(g_hash_table_lookup(builds, identity));
}

static const char *identity_of(const CalorModuleInfo *module)
{
  return module->key[0] != '\0' ? module->key : module->path;
}

/* Only modules that have frames get an image. */
static void add_images(CalorProfile *profile, CalorRunData *data, GHashTable *images)
{
  const CalorStream *stream = data->stream;
  data->images = calor_profile_alloc(profile, stream->modules->len, sizeof(gpointer));
  for (guint i = 1; i < stream->frames->len; i++) {
    const CalorFrame *frame = &g_array_index(stream->frames, CalorFrame, i);
    if (frame->name != NULL || frame->module == 0 || data->images[frame->module] != NULL)
      continue;
    const CalorModuleInfo *module = &g_array_index(stream->modules, CalorModuleInfo, frame->module);
    CalorImage *image = g_hash_table_lookup(images, identity_of(module));
    if (image == NULL) {
      image = calor_profile_alloc(profile, 1, sizeof *image);
      *image = (CalorImage){ *module, data->result };
      if (module->key[0] != '\0')
        read_symbols(profile, image);
      g_hash_table_insert(images, (gpointer)identity_of(module), image);
      g_ptr_array_add(profile->sides[data->result].images, image);
    }
    data->images[frame->module] = image;
  }
}

static void number_builds(CalorProfile *profile)
{
  g_autoptr(GHashTable) builds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint result = 0; result < profile->n_results; result++) {
    GPtrArray *images = profile->sides[result].images;
    for (guint i = 0; i < images->len; i++) {
      CalorImage *image = images->pdata[i];
      image->build = build_of(identity_of(&image->info), builds);
    }
  }
}

static void scan_events(CalorProfile *profile, CalorRunData *data)
{
  double sampled_ns = 0;
  CalorRunEvent event;
  for (CalorEventIter iter = { data, CALOR_CPU_SERIES }; calor_event_next(&iter, &event);) {
    calor_intern(&profile->cores, event.context.cpu, 0);
    sampled_ns += event.series == CALOR_SERIES_SAMPLED ? event.amount_ns : 0;
  }
  double interval_ns = (double)profile->sides[data->result].info.manifest->interval_ns;
  data->sample_s =
      (data->run->n_samples > 0 ? sampled_ns / (double)data->run->n_samples : interval_ns) / 1e9;
}

static void read_topology(CalorProfile *profile, CalorSide *side)
{
  GArray *cpus = side->info.manifest->host.cpus;
  side->package_of_cpu = calor_profile_alloc(profile, cpus->len + 1, sizeof(guint32));
  side->package_of_cpu[0] = calor_intern(&profile->packages, CALOR_NO_CPU, 0);
  side->core_of_cpu = calor_profile_alloc(profile, cpus->len + 1, sizeof(guint32));
  g_auto(CalorInternTable) cores = { 0 };
  g_auto(CalorInternTable) allowed_cores = { 0 };
  for (guint i = 0; i < cpus->len; i++) {
    const CalorCpu *cpu = &g_array_index(cpus, CalorCpu, i);
    guint32 id = calor_intern(&side->cpus, cpu->id, 0);
    side->info.n_cpus += cpu->allowed != 0;
    side->package_of_cpu[id] = calor_intern(&profile->packages, cpu->package, 0);
    side->core_of_cpu[id] = MIN(calor_intern(&cores, cpu->package, cpu->core), side->cpus.n_keys);
    if (cpu->allowed)
      calor_intern(&allowed_cores, cpu->package, cpu->core);
  }
  side->has_siblings = cores.n_keys < cpus->len;
  guint64 quota = side->info.manifest->host.quota_millicpus;
  if (quota > 0)
    side->info.n_cpus = (guint)MIN(side->info.n_cpus, (quota - 1) / 1000 + 1);
  side->info.n_cores = MIN(allowed_cores.n_keys, side->info.n_cpus);
}

static void read_analysis(CalorResult *result)
{
  const CalorAnalysisType *analysis = calor_analysis_type_find(result->manifest->analysis);
  result->features = analysis != NULL ? analysis->features : 0;
  result->families =
      CALOR_METRICS_CPU | (result->features & CALOR_SHOWS_HPC ? CALOR_METRICS_ARITHMETIC : 0);
}

static gboolean add_run(CalorProfile *profile, guint index, const char *path, GHashTable *images,
                        GError **error)
{
  CalorResult *result = &profile->sides[index].info;
  g_autoptr(CalorStream) stream = calor_stream_read(path, error);
  if (stream == NULL)
    return FALSE;
  /* A run of which nothing is left would pull the mean of the others down. */
  if (stream->boot_id == NULL || (stream->faults.is_cut && stream->elapsed_ns == 0)) {
    g_autofree char *file = g_filename_display_basename(path);
    calor_profile_warn(profile, index, _("%s is damaged, so that run is left out."), file);
    return TRUE;
  }
  CalorRun *run = &result->runs[result->n_runs++];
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
  stream = NULL;
  warn_of_run(profile, &data, path);
  add_images(profile, &data, images);
  scan_events(profile, &data);
  g_array_append_val(profile->runs, data);
  result->n_samples += run->n_samples;
  if (data.series[CALOR_SERIES_WAIT] != NULL)
    result->families |= CALOR_METRICS_WAITS;
  if (data.series[CALOR_SERIES_SEGMENT] != NULL)
    result->families |= CALOR_METRICS_REGIONS | CALOR_METRICS_SERIAL;
  if (result->target_failure == NULL)
    result->target_failure = describe_failure(run);
  return TRUE;
}

static gboolean is_whole(const CalorRun *run)
{
  return run->has_ended && run->end_reason != CALOR_END_INTERRUPTED
         && run->end_reason != CALOR_END_STOPPED;
}

static void warn_of_result(CalorProfile *profile, guint index)
{
  const CalorResult *result = &profile->sides[index].info;
  if (result->n_samples == 0 && !(result->families & CALOR_METRICS_WAITS))
    calor_profile_warn(profile, index,
                       _("The result has no samples: the program used too little CPU time while "
                         "it was sampled. Give it more work, or shorten the sampling-interval."));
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
    calor_profile_warn(profile, index,
                       _("The last of its %u runs was ended early, which lowers their mean."),
                       result->n_runs);
}

gboolean calor_load_result(CalorProfile *profile, guint result, GError **error)
{
  CalorSide *side = &profile->sides[result];
  side->first_run = profile->runs->len;
  side->images = g_ptr_array_new();
  side->info.manifest = calor_manifest_read(side->info.path, error);
  g_autoptr(GPtrArray) paths =
      side->info.manifest != NULL ? calor_stream_list(side->info.path, error) : NULL;
  if (paths == NULL)
    return FALSE;
  read_topology(profile, side);
  read_analysis(&side->info);
  side->info.runs = calor_profile_alloc(profile, paths->len, sizeof(CalorRun));
  g_autoptr(GHashTable) images = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < paths->len; i++) {
    if (paths->pdata[i] == NULL)
      calor_profile_warn(profile, result, _("The events of run %u are missing, so it is left out."),
                         i + 1);
    else if (!add_run(profile, result, paths->pdata[i], images, error))
      return FALSE;
  }
  if (side->info.n_runs == 0) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                _("cannot open %s: its events are missing or damaged; copy the whole result "
                  "again, or collect a new one"),
                side->info.path);
    return FALSE;
  }
  warn_of_result(profile, result);
  if (result + 1 == profile->n_results)
    number_builds(profile);
  return TRUE;
}
