/* Hands each record to its part, and then says what the recording is and what it lacks. */
#include "replay.h"

#include "clocks.h"
#include "stream-reader.h"

#include <sys/utsname.h>

/* The samples that a BPF filter has dropped on purpose. */
#define LOST_BY_FILTER (1 << 15)
/* The length of a name in the kernel. */
#define MAX_NAME_LENGTH 15

gboolean calor_replay_is_local(const CalorReplay *replay)
{
  const CalorHost *host = replay->data->host;
  struct utsname system;

  return uname(&system) == 0 && g_strcmp0(host->name, system.nodename) == 0
         && g_strcmp0(host->kernel, system.release) == 0;
}

static void note_loss(CalorReplay *replay, const CalorPerfRecord *record, guint64 time_ns)
{
  guint64 n_lost = MIN(record->n_lost, G_MAXUINT32);

  if (record->type == PERF_RECORD_LOST) {
    replay->n_lost_records += n_lost;
    calor_recorder_lost(replay->recorder, time_ns, n_lost);
  } else if (!(record->misc & LOST_BY_FILTER)) {
    replay->n_lost_samples += n_lost;
  }
}

static void note_throttle(CalorReplay *replay, const CalorPerfRecord *record, guint64 time_ns)
{
  replay->n_throttled++;
}

static void (*const players[])(CalorReplay *, const CalorPerfRecord *, guint64) = {
  [PERF_RECORD_SAMPLE] = calor_replay_sample, [PERF_RECORD_MMAP2] = calor_replay_map,
  [PERF_RECORD_COMM] = calor_replay_name,     [PERF_RECORD_FORK] = calor_replay_fork,
  [PERF_RECORD_EXIT] = calor_replay_exit,     [PERF_RECORD_LOST] = note_loss,
  [PERF_RECORD_LOST_SAMPLES] = note_loss,     [PERF_RECORD_THROTTLE] = note_throttle,
};

/* perf dates what it adds at the end, such as time off the CPU, centuries ahead. */
static guint64 stream_time_ns(CalorReplay *replay, guint64 recorded_ns)
{
  CalorImport *import = replay->import;

  if (replay->first_ns == 0)
    replay->first_ns = recorded_ns;

  guint64 passed_ns = calor_excess(recorded_ns, replay->first_ns);
  if (passed_ns >= CALOR_MAX_TIME_NS / 2)
    return import->end_ns;
  import->end_ns = MAX(import->end_ns, import->start_ns + passed_ns);
  return import->start_ns + passed_ns;
}

static gboolean play(const CalorPerfRecord *record, gpointer user_data, GError **error)
{
  CalorReplay *replay = user_data;
  guint64 time_ns = stream_time_ns(replay, record->time_ns);

  calor_replay_reap(replay, time_ns);
  players[record->type](replay, record, time_ns);
  return record->type != PERF_RECORD_SAMPLE || calor_import_advance(replay->import, error);
}

/* What follows "--" in perf's command line, or else starts with the program that it ran. */
static char **find_command(const CalorReplay *replay)
{
  char **words = replay->data->command_line;
  char **command = NULL;

  for (guint i = 0; words && words[i]; i++) {
    g_autofree char *name = g_path_get_basename(words[i]);
    if (!command && g_str_equal(words[i], "--"))
      return g_strdupv(words + i + 1);
    if (!command && i > 1 && replay->first_program
        && strncmp(name, replay->first_program, MAX_NAME_LENGTH) == 0)
      command = words + i;
  }
  return g_strdupv(command);
}

static void describe(CalorReplay *replay, const CalorPerfEvent *event, CalorTiming timing)
{
  CalorImport *import = replay->import;
  CalorManifest *manifest = import->manifest;
  gboolean is_launched = FALSE;

  for (guint i = 0; i < replay->data->events->len; i++)
    is_launched |= ((const CalorPerfEvent *)replay->data->events->pdata[i])->attr.enable_on_exec;
  manifest->is_system_wide = replay->data->target_pid == -1;
  manifest->attached_pid = is_launched ? 0 : MAX(replay->data->target_pid, 0);
  /* A command after -p only says how long to record. */
  char *attached = g_hash_table_lookup(replay->names, GINT_TO_POINTER(manifest->attached_pid));
  manifest->command =
      manifest->attached_pid ? g_strdupv((char *[]){ attached, NULL }) : find_command(replay);
  manifest->sampler = g_strdup("hw");
  manifest->sampler_reason = g_strdup_printf("perf recorded %s", event->name);
  manifest->interval_ns = timing != CALOR_TIMING_NONE ? calor_replay_interval_ns(event) : 0;
  manifest->stack_copy_size = event->attr.sample_stack_user;
  manifest->has_stacks = calor_replay_has_stacks(event);
  manifest->lacks_cpu_time = timing == CALOR_TIMING_NONE;
  manifest->lacks_timeline = !(event->attr.sample_type & PERF_SAMPLE_TIME);

  /* As for perf itself, the recording ended when its file was last written. */
  gint64 start_ns = import->modified_ns - (gint64)(import->end_ns - import->start_ns);
  g_autoptr(GDateTime) start =
      start_ns > 0 ? g_date_time_new_from_unix_local(start_ns / (gint64)CALOR_NS_PER_S) : NULL;
  manifest->started = start ? g_date_time_format_iso8601(start) : NULL;
}

static void warn_of_file(CalorReplay *replay)
{
  const CalorPerfData *data = replay->data;
  CalorImport *import = replay->import;

  if (data->is_unfinished)
    calor_import_warn(import, "the recording is cut, as perf was killed or is still running; it is "
                              "imported up to the cut");
  else if (data->cut_offset != 0)
    calor_import_warn(import,
                      "the recording is cut or damaged at byte %" G_GUINT64_FORMAT
                      ", and is imported up to there; copy it again, or record again",
                      data->cut_offset);
  if (data->is_unfinished || data->lacks_features)
    calor_import_warn(import, "facts of the host and build ids are missing, as perf writes them at "
                              "the end of the file, which is cut off");
  if (data->n_malformed > 0)
    calor_import_warn(import, "%" G_GUINT64_FORMAT " damaged records of the recording are left out",
                      data->n_malformed);
  if (replay->n_unmapped > 0)
    calor_import_warn(import,
                      "%" G_GUINT64_FORMAT " samples are [Unknown], as the records of their "
                      "mappings are missing; perf writes one CPU after another, so a cut or a loss "
                      "can take those and leave later samples",
                      replay->n_unmapped);
  if (data->n_late > 0)
    calor_import_warn(import,
                      "%" G_GUINT64_FORMAT " records lay too far from their time to be put in "
                      "order, so code may be unknown; record with smaller buffers, by -m",
                      data->n_late);
}

static gboolean sees_kernel(const CalorReplay *replay)
{
  for (guint i = 0; i < replay->events->len; i++)
    if (g_array_index(replay->events, CalorReplayEvent, i).timing != CALOR_TIMING_NONE
        && !((const CalorPerfEvent *)replay->data->events->pdata[i])->attr.exclude_kernel)
      return TRUE;
  return FALSE;
}

static void warn_of_event(CalorReplay *replay, const CalorPerfEvent *event, CalorTiming timing)
{
  const struct perf_event_attr *attr = &event->attr;
  gboolean has_copies = (attr->sample_type & PERF_SAMPLE_STACK_USER) != 0;
  gboolean has_chains = calor_replay_has_stacks(event) && !has_copies;
  const struct {
    gboolean holds;
    const char *text;
  } shortfalls[] = {
    { timing == CALOR_TIMING_NONE, "CPU Time and what follows from it are not known, as perf "
                                   "sampled no clock; record with -e cpu-clock as well" },
    { timing == CALOR_TIMING_RATE,
      "CPU Time is estimated from the rate at which perf sampled cycles; to measure it, record "
      "with -e cpu-clock as well" },
    { timing != CALOR_TIMING_NONE && !sees_kernel(replay),
      "CPU Time leaves out the kernel, which perf did not sample; record as root, or with "
      "kernel.perf_event_paranoid at 1 or less" },
    { !(attr->sample_type & PERF_SAMPLE_TIME),
      "the timeline and all of the summary but CPU Time are not known, as the samples have no "
      "times, and code may be unknown; record with -T" },
    { !attr->inherit && replay->data->target_pid != -1 && replay->has_forks,
      "threads and processes that the program started were not sampled, as under --per-thread, -i "
      "and :S; record without those, or with -a" },
    { has_chains && !attr->exclude_callchain_user,
      "stacks are chains of frame pointers, which skip the caller of any function that keeps none; "
      "record with --call-graph dwarf for exact ones" },
    { has_chains && attr->exclude_callchain_user,
      "callers in the program are missing, as perf followed only the kernel's, and branch records "
      "are not read; record with --call-graph dwarf" },
    { has_copies && !calor_replay_can_unwind(replay),
      "callers in the program are missing, as the stack copies are of another processor; record "
      "with --call-graph fp" },
    { replay->data->has_trace, "the recording's hardware trace is not read; turn it into samples "
                               "with perf inject --itrace" },
    { replay->n_throttled > 0, "the kernel throttled perf's sampling, so times and counts are too "
                               "low; record at a lower rate, by -F" },
    { replay->n_lost_records + replay->n_lost_samples > 0,
      "perf lost records, so times and counts are too low and code may be unknown; record at a "
      "lower rate, by -F, or with larger buffers, by -m" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS(shortfalls); i++)
    if (shortfalls[i].holds)
      calor_import_warn(replay->import, "%s", shortfalls[i].text);
}

static gboolean conclude(CalorReplay *replay, GError **error)
{
  CalorTiming timing = CALOR_TIMING_NONE;
  const CalorPerfEvent *event = calor_replay_main_event(replay, &timing);
  const CalorPerfData *data = replay->data;

  if (!event) {
    g_set_error_literal(
        error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
        data->is_unfinished || data->cut_offset != 0 || data->n_malformed > 0
            ? "it is cut or damaged before its first sample; copy it again, or "
              "record again"
            : "it holds no samples; use perf record, on a program that runs longer");
    return FALSE;
  }
  calor_replay_reap(replay, CALOR_NEVER);
  /* From Linux 6.0 on, perf ends with a count of the samples among the records that it lost. */
  calor_recorder_lost(replay->recorder, replay->import->end_ns,
                      calor_excess(replay->n_lost_samples, replay->n_lost_records));
  describe(replay, event, timing);
  warn_of_file(replay);
  warn_of_event(replay, event, timing);
  return TRUE;
}

gboolean calor_import_perf_data(CalorImport *import, GError **error)
{
  g_autoptr(CalorPerfData) data = calor_perf_data_new(&import->manifest->host);
  g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GHashTable) modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GArray) threads = g_array_new(FALSE, TRUE, sizeof(CalorReplayThread));
  g_autoptr(GArray) events = g_array_new(FALSE, TRUE, sizeof(CalorReplayEvent));
  g_autoptr(GArray) counter_values = g_array_new(FALSE, TRUE, sizeof(guint64));
  g_autoptr(GArray) kernel_chain = g_array_new(FALSE, FALSE, sizeof(guint64));
  g_autoptr(GArray) user_chain = g_array_new(FALSE, FALSE, sizeof(guint64));
  CalorReplay replay = {
    import,
    import->recorder,
    data,
    .processes = processes,
    .names = names,
    .threads = threads,
    .modules = modules,
    .events = events,
    .counter_values = counter_values,
    .kernel_chain = kernel_chain,
    .user_chain = user_chain,
  };
  gboolean is_done =
      calor_perf_data_read(data, import->input, play, &replay, error) && conclude(&replay, error);

  g_queue_clear_full(&replay.exits, g_free);
  calor_intern_table_clear(&replay.counters);
  g_free(replay.first_program);
  g_free(replay.kernel.anchor);
  g_free(replay.kernel.build_id);
  return is_done;
}
