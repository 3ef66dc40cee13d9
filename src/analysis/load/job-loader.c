#include "job-loader.h"

#include "images.h"
#include "mpi-events.h"
#include "read-ahead.h"
#include "stream-merger.h"

#include <glib/gi18n-lib.h>
#include <signal.h>

#define MAX_RANGES 8

typedef struct {
  CalorProfile *profile;
  guint result;
  CalorSide *side;
  GPtrArray *paths;    /* for each member, those of its streams by run */
  GArray *misnumbered; /* the ranks to which MPI gave another number */
} Loader;

char *calor_format_ranks(const GArray *ranks)
{
  const int *rank = (const int *)ranks->data;
  GString *text = g_string_new(NULL);
  for (guint first = 0, last = 0, n_ranges = 0; first < ranks->len; first = ++last) {
    if (n_ranges++ == MAX_RANGES)
      return g_string_free(g_string_append(text, ", …"), FALSE);
    while (last + 1 < ranks->len && rank[last + 1] == rank[last] + 1)
      last++;
    g_string_append_printf(text, "%s%d", first > 0 ? ", " : "", rank[first]);
    if (last > first)
      g_string_append_printf(text, "-%d", rank[last]);
  }
  return g_string_free(text, FALSE);
}

static char *describe_failure(const CalorStream *stream, const char *who)
{
  /* A batch system ends a job by signalling the collector and its target alike. */
  gboolean is_terminated =
      stream->end_reason == CALOR_END_INTERRUPTED && stream->end_status == SIGTERM;
  if (stream->has_ended && (stream->end_reason == CALOR_END_SIGNALED || is_terminated))
    return g_strdup_printf(
        _("%s was ended by signal %d (%s). The result holds what it did until then."), who,
        stream->end_status, g_strsignal(stream->end_status));
  if (stream->has_ended && stream->end_reason == CALOR_END_EXITED && stream->end_status != 0)
    return g_strdup_printf(
        _("%s failed with exit code %d. The result holds what it did until then."), who,
        stream->end_status);
  return NULL;
}

static void note_failure(const Loader *loader, const CalorStream *stream, int rank)
{
  g_autofree char *who =
      rank != CALOR_NO_RANK ? g_strdup_printf(_("Rank %d"), rank) : g_strdup(_("The program"));
  if (loader->side->info.target_failure == NULL)
    loader->side->info.target_failure = describe_failure(stream, who);
}

/* What a rank's collector started is that rank, whatever its variables say. The rest of a system
 * belongs to no rank. */
static void give_rank(CalorStream *stream, const CalorManifest *manifest)
{
  if (manifest->rank < 0 || manifest->is_system_wide)
    return;
  for (guint i = 1; i < stream->processes->len; i++)
    g_array_index(stream->processes, CalorProcessInfo, i).rank = manifest->rank;
}

/* Peers are in MPI's numbering, which is not the launcher's when that could not reach the library
 * and each task became a world of one. A message to itself is put right. Returns whether the two
 * differ. */
static gboolean renumber_peers(CalorStream *stream, const CalorManifest *manifest)
{
  const CalorEventKind *kinds[] = { &calor_event_mpi_send, &calor_event_mpi_receive,
                                    &calor_event_mpi_collective };
  gboolean differs = FALSE;
  for (guint k = 0; manifest->rank >= 0 && !manifest->is_system_wide && k < G_N_ELEMENTS(kinds);
       k++) {
    const CalorEventTable *table = calor_stream_events(stream, kinds[k]);
    for (guint i = 0; table != NULL && i < table->n_events; i++) {
      int rank = calor_thread_process(stream, g_array_index(table->thread, guint32, i))->rank;
      if (rank < 0 || rank == manifest->rank)
        continue;
      differs = TRUE;
      if (kinds[k] == &calor_event_mpi_collective)
        break;
      GArray *peers = table->values->pdata[CALOR_MPI_MESSAGE_PEER];
      if (g_array_index(peers, gint64, i) == rank)
        g_array_index(peers, gint64, i) = manifest->rank;
    }
  }
  return differs;
}

static const char *stream_path(const Loader *loader, guint member, guint run)
{
  const GPtrArray *paths = loader->paths->pdata[member];
  return paths != NULL && run < paths->len ? paths->pdata[run] : NULL;
}

/* A run of which nothing is left would pull the mean of the others down. */
static gboolean is_empty(const CalorStream *stream)
{
  return stream->boot_id == NULL || (stream->faults.is_cut && stream->elapsed_ns == 0);
}

static void warn_of_cut(const Loader *loader, const CalorStream *stream, const char *file)
{
  g_autofree char *elapsed =
      calor_value_format((double)stream->elapsed_ns / 1e9, CALOR_UNIT_SECONDS);
  if (!stream->has_ended && !loader->side->info.manifest->complete)
    calor_profile_warn(
        loader->profile, loader->result,
        _("The collection was cut short or is still going on; the figures cover its first %s."),
        elapsed);
  else if (!stream->has_ended || stream->faults.is_cut)
    calor_profile_warn(loader->profile, loader->result,
                       _("%s is cut or damaged, so the figures cover only its first %s. Copy the "
                         "result again, or collect a new one."),
                       file, elapsed);
}

static void warn_of_ranks(const Loader *loader, const GArray *ranks, const char *what)
{
  g_autofree char *list = calor_format_ranks(ranks);
  if (ranks->len > 0)
    calor_profile_warn(loader->profile, loader->result,
                       ngettext("Rank %s: %s", "Ranks %s: %s", ranks->len), list, what);
}

static void adopt(const Loader *loader, CalorStream *stream, const CalorManifest *manifest)
{
  note_failure(loader, stream, manifest->rank);
  if (renumber_peers(stream, manifest) && stream->run == 0)
    g_array_append_val(loader->misnumbered, manifest->rank);
  give_rank(stream, manifest);
}

static gboolean add_single_run(const Loader *loader, guint run, GPtrArray *streams, GError **error)
{
  const CalorJobMember *member = calor_job_member(loader->side->job, 0);
  const char *path = stream_path(loader, 0, run);
  if (path == NULL) {
    calor_profile_warn(loader->profile, loader->result,
                       _("The events of run %u are missing, so it is left out."), run + 1);
    return TRUE;
  }
  g_autoptr(CalorStream) stream = calor_stream_read_within(path, &loader->profile->budget, error);
  g_autofree char *file = g_filename_display_basename(path);
  if (stream == NULL)
    return FALSE;
  if (is_empty(stream)) {
    calor_profile_warn(loader->profile, loader->result,
                       _("%s is damaged, so that run is left out."), file);
    return TRUE;
  }
  warn_of_cut(loader, stream, file);
  adopt(loader, stream, member->manifest);
  calor_images_add(loader->profile, loader->result, stream, 1, member, NULL);
  g_ptr_array_add(streams, g_steal_pointer(&stream));
  return TRUE;
}

static void add_merged_run(const Loader *loader, guint run, GPtrArray *streams)
{
  CalorStreamMerger *merger = NULL;
  g_autoptr(GArray) lost = g_array_new(FALSE, FALSE, sizeof(int));
  g_autoptr(GArray) cut = g_array_new(FALSE, FALSE, sizeof(int));
  g_autoptr(GArray) unnamed = g_array_new(FALSE, FALSE, sizeof(guint32));
  guint32 n_frames = 1;
  g_autofree const char **paths = g_new(const char *, loader->paths->len);
  for (guint i = 0; i < loader->paths->len; i++)
    paths[i] = stream_path(loader, i, run);
  g_autoptr(CalorReadAhead) reader =
      calor_read_ahead_new(paths, loader->paths->len, &loader->profile->budget);
  for (guint i = 0; i < loader->paths->len; i++) {
    const CalorJobMember *member = calor_job_member(loader->side->job, i);
    g_autoptr(CalorStream) stream = calor_read_ahead_next(reader);
    if (stream == NULL || is_empty(stream)) {
      g_array_append_val(lost, member->manifest->rank);
      continue;
    }
    if (!stream->has_ended || stream->faults.is_cut)
      g_array_append_val(cut, member->manifest->rank);
    adopt(loader, stream, member->manifest);
    merger = merger != NULL ? merger : calor_stream_merger_new();
    const CalorStream *merged =
        calor_stream_merger_add(merger, stream, member->manifest->rank,
                                calor_side_host(loader->side, member->manifest->host.name));
    calor_images_add(loader->profile, loader->result, merged, n_frames, member, unnamed);
    n_frames = merged->frames->len;
  }
  warn_of_ranks(
      loader, lost,
      _("the events are missing or damaged, and are left out. Copy the whole job again."));
  warn_of_ranks(loader, cut,
                _("the collection was cut short or is still going on, so the last second or more "
                  "is missing."));
  if (merger != NULL)
    g_ptr_array_add(streams, calor_stream_merger_finish(merger));
}

static void warn_of_absent_ranks(const Loader *loader)
{
  const CalorJob *job = loader->side->job;
  g_autoptr(GArray) absent = g_array_new(FALSE, FALSE, sizeof(int));
  int world_size = 0;
  for (guint i = 0; i < job->members->len; i++)
    world_size = CLAMP(calor_job_member(job, i)->manifest->world_size, world_size, CALOR_MAX_RANKS);
  guint next = 0;
  for (int rank = 0; job->is_whole && rank < world_size; rank++) {
    if (next < job->members->len && calor_job_member(job, next)->manifest->rank == rank)
      next++;
    else
      g_array_append_val(absent, rank);
  }
  warn_of_ranks(loader, absent,
                _("there is no result, so the figures are those of the other ranks. Unless only "
                  "those were profiled, a node's directory is missing."));
}

static void free_paths(gpointer paths)
{
  if (paths != NULL)
    g_ptr_array_unref(paths);
}

GPtrArray *calor_load_streams(CalorProfile *profile, guint result, GError **error)
{
  CalorSide *side = &profile->sides[result];
  guint n_members = side->job->members->len, n_runs = 0;
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(free_paths);
  g_autoptr(GArray) misnumbered = g_array_new(FALSE, FALSE, sizeof(int));
  Loader loader = { profile, result, side, paths, misnumbered };
  for (guint i = 0; i < side->job->warnings->len; i++)
    calor_profile_warn(profile, result, "%s", (char *)side->job->warnings->pdata[i]);
  warn_of_absent_ranks(&loader);
  for (guint i = 0; i < n_members; i++) {
    GPtrArray *own =
        calor_stream_list(calor_job_member(side->job, i)->path, n_members == 1 ? error : NULL);
    if (own == NULL && n_members == 1)
      return NULL;
    g_ptr_array_add(paths, own);
    n_runs = MAX(n_runs, own != NULL ? own->len : 0);
  }
  g_autoptr(GPtrArray) streams = g_ptr_array_new_with_free_func((GDestroyNotify)calor_stream_free);
  for (guint run = 0; run < n_runs; run++) {
    if (n_members > 1)
      add_merged_run(&loader, run, streams);
    else if (!add_single_run(&loader, run, streams, error))
      return NULL;
  }
  if (!calor_read_budget_check(&profile->budget, side->info.path, error))
    return NULL;
  warn_of_ranks(&loader, misnumbered,
                _("MPI gave another rank than the launcher did, so the tasks probably ran as "
                  "separate jobs, and the peers of messages may be wrong. Use the launcher of this "
                  "MPI library, or give srun its --mpi option."));
  g_ptr_array_set_free_func(streams, NULL);
  return g_steal_pointer(&streams);
}
