#include "resource-series.h"

#include "compare/statistics.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* Of the Frame Time; below it, spreading sums evenly moves too little to speak of. */
#define NOTABLE_SUMMED_FRAMES 0.05

/* With a duration and an object, and no name, so that it is never taken for a stored one. */
static CalorEventTable *derive_table(CalorStream *stream, guint n_values)
{
  CalorValueColumn columns[CALOR_MAX_EVENT_VALUES];
  for (guint i = 0; i < n_values; i++)
    columns[i] = (CalorValueColumn){ "", CALOR_VALUE_COUNT };
  return calor_stream_add_table(stream, &(CalorEventKind){ "", TRUE, TRUE, n_values, columns });
}

/* What `from` lacks is 0. Returns the index of the copy. */
static guint copy_event(CalorEventTable *to, const CalorEventTable *from, guint i, guint n_values)
{
  guint64 duration_ns = from->kind.has_duration ? g_array_index(from->duration_ns, guint64, i) : 0;
  guint32 object = from->kind.has_object ? g_array_index(from->object, guint32, i) : 0;
  g_array_append_val(to->start_ns, g_array_index(from->start_ns, guint64, i));
  g_array_append_val(to->duration_ns, duration_ns);
  g_array_append_val(to->thread, g_array_index(from->thread, guint32, i));
  g_array_append_val(to->cpu, g_array_index(from->cpu, guint32, i));
  g_array_append_val(to->stack, g_array_index(from->stack, guint32, i));
  g_array_append_val(to->object, object);
  for (guint v = 0; v < to->kind.n_values; v++) {
    gint64 value = v < n_values ? calor_table_values(from, v)[i] : 0;
    g_array_append_val(to->values->pdata[v], value);
  }
  return to->n_events++;
}

static const CalorEventTable *last_peaks(const CalorRunData *run, const CalorEventTable *all)
{
  g_autofree guint64 *last_ns = g_new0(guint64, run->stream->processes->len);
  CalorEventTable *table = derive_table(run->stream, CALOR_N_PEAK_VALUES);
  for (guint pass = 0; pass < 2; pass++) {
    for (guint i = 0; i < all->n_events; i++) {
      guint64 time_ns = g_array_index(all->start_ns, guint64, i);
      guint64 *last = &last_ns[calor_event_process(run, g_array_index(all->thread, guint32, i))];
      *last = MAX(*last, time_ns);
      if (pass == 1 && time_ns == *last)
        copy_event(table, all, i, CALOR_N_PEAK_VALUES);
    }
  }
  return table;
}

static const gint64 *find_tasks(const CalorEventTable *table)
{
  for (guint v = 0; table != NULL && v < table->kind.n_values; v++) {
    const CalorValueColumn *column = &table->kind.values[v];
    if (column->type == CALOR_VALUE_OBJECT && g_str_equal(column->name, CALOR_COLUMN_TASK))
      return calor_table_values(table, v);
  }
  return NULL;
}

/* A run with no calls did none, if the agent was in it or the kernel agrees. Otherwise nobody
 * knows. */
static gboolean was_io_traced(const CalorResult *result, const CalorRunData *run)
{
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(IO) }; calor_event_next(&iter, &event);) {
    if (event.amount_ns > 0)
      return TRUE;
  }
  return result->features & CALOR_TRACES_IO
         && (g_strcmp0(result->manifest->sampler, "sw") == 0
             || (run->series[CALOR_SERIES_IO] == NULL
                 && result->families & CALOR_METRICS_IO_ACCOUNT));
}

static gboolean knows_heap(const CalorEventTable *levels)
{
  for (guint i = 0; i < calor_table_length(levels); i++) {
    if (calor_table_values(levels, CALOR_LEVEL_HEAP)[i] >= 0)
      return TRUE;
  }
  return FALSE;
}

/* The least estimate is that of one sample, or more, which errs towards calling a change noise. */
static void find_sampling(CalorProfile *profile, CalorRunData *run)
{
  double least = INFINITY;
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(ALLOCATION) };
       calor_event_next(&iter, &event);) {
    double n_bytes = calor_event_amount(&event, CALOR_ALLOCATION_ESTIMATED_BYTES);
    least = n_bytes > 0 ? fmin(least, n_bytes) : least;
  }
  if (isinf(least))
    return;
  run->sample_bytes = least;
  calor_profile_warn(profile, run->result,
                     _("Small allocations were sampled, so the figures of the heap are estimates "
                       "wherever Estimated Size is not 0. Text marks them with ~."));
}

void calor_add_resource_series(CalorProfile *profile, CalorRunData *run)
{
  CalorResult *result = &profile->sides[run->result].info;
  const CalorEventTable *levels = calor_stream_events(run->stream, &calor_event_memory_level);
  const CalorEventTable *peaks = calor_stream_events(run->stream, &calor_event_heap_peak);
  run->series[CALOR_SERIES_IO] = calor_stream_events(run->stream, &calor_event_io);
  run->series[CALOR_SERIES_ALLOCATION] = calor_stream_events(run->stream, &calor_event_allocation);
  run->series[CALOR_SERIES_TASK] = calor_stream_events(run->stream, &calor_event_task);
  for (CalorSeries series = 0; series < CALOR_N_SERIES; series++)
    run->tasks[series] = find_tasks(run->series[series]);
  find_sampling(profile, run);

  if (calor_stream_events(run->stream, &calor_event_io_account) != NULL)
    result->families |= CALOR_METRICS_IO_ACCOUNT;
  if (was_io_traced(result, run))
    result->families |= CALOR_METRICS_IO;
  if (levels != NULL)
    result->families |= CALOR_METRICS_LEVELS;
  if (run->series[CALOR_SERIES_ALLOCATION] != NULL || knows_heap(levels))
    result->families |= CALOR_METRICS_MEMORY;
  if (peaks != NULL) {
    run->series[CALOR_SERIES_PEAK] = last_peaks(run, peaks);
    result->families |= CALOR_METRICS_PEAK;
  }
  if (run->series[CALOR_SERIES_TASK] != NULL)
    result->families |= CALOR_METRICS_TASKS;
  if (calor_stream_events(run->stream, &calor_event_frame) != NULL)
    result->families |= CALOR_METRICS_FRAMES;
}

static CalorEventTable *join_pieces(const CalorRunData *run, const CalorEventTable *stored)
{
  CalorEventTable *table = derive_table(run->stream, CALOR_FRAME_VALUE_IS_SLOW + 1);
  /* By thread, domain and the time at which it goes on: the frame's index, from 1. */
  g_auto(CalorInternTable) ends = { 0 };
  g_autofree guint *continued = g_new0(guint, stored->n_events + 1);
  for (guint i = 0; i < stored->n_events; i++) {
    guint32 object = g_array_index(stored->object, guint32, i);
    if (run->objects[object].frame_domain == 0)
      continue;
    guint64 owner = calor_pack_ids(g_array_index(stored->thread, guint32, i), object);
    guint64 start_ns = g_array_index(stored->start_ns, guint64, i);
    guint64 duration_ns = g_array_index(stored->duration_ns, guint64, i);
    gboolean is_first = calor_table_values(stored, CALOR_FRAME_VALUE_COUNT)[i] > 0;
    guint frame = is_first ? 0 : continued[calor_intern_lookup(&ends, owner, start_ns)];
    if (frame == 0) {
      frame = copy_event(table, stored, i, CALOR_N_FRAME_VALUES) + 1;
    } else {
      guint64 *whole_ns = &g_array_index(table->duration_ns, guint64, frame - 1);
      *whole_ns = start_ns + duration_ns - g_array_index(table->start_ns, guint64, frame - 1);
      calor_table_values(table, CALOR_FRAME_VALUE_TIME)[frame - 1] = (gint64)*whole_ns;
    }
    if (calor_table_values(stored, CALOR_FRAME_VALUE_STATE)[i] == CALOR_WAIT_CONTINUED)
      continued[calor_intern(&ends, owner, start_ns + duration_ns)] = frame;
  }
  return table;
}

static void lengths_free(gpointer lengths)
{
  if (lengths != NULL)
    g_array_unref(lengths);
}

/* Returns the median of each domain. */
static double *find_usual_lengths(const CalorProfile *profile, const CalorRunData *run)
{
  guint n_domains = calor_group_count(profile, CALOR_BY_FRAME_DOMAIN) + 1;
  g_autoptr(GPtrArray) lengths = g_ptr_array_new_with_free_func(lengths_free);
  g_ptr_array_set_size(lengths, (int)n_domains);
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(FRAME) }; calor_event_next(&iter, &event);) {
    gpointer *own = &lengths->pdata[run->objects[event.context.object].frame_domain];
    CalorWeighted length = { calor_frame_length_ns(&event),
                             fmax(calor_event_amount(&event, CALOR_FRAME_VALUE_COUNT), 1) };
    *own = *own != NULL ? *own : g_array_new(FALSE, FALSE, sizeof length);
    g_array_append_val(*own, length);
  }
  double *medians_ns = g_new0(double, n_domains);
  for (guint id = 0; id < n_domains; id++) {
    GArray *own = lengths->pdata[id];
    if (own != NULL)
      medians_ns[id] = calor_weighted_median((CalorWeighted *)own->data, own->len);
  }
  return medians_ns;
}

void calor_join_frames(CalorProfile *profile, CalorRunData *run)
{
  const CalorEventTable *stored = calor_stream_events(run->stream, &calor_event_frame);
  if (stored == NULL)
    return;
  const CalorEventTable *table = run->series[CALOR_SERIES_FRAME] = join_pieces(run, stored);
  g_autofree double *usual_ns = find_usual_lengths(profile, run);
  double all_ns = 0, summed_ns = 0;
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(FRAME) }; calor_event_next(&iter, &event);) {
    calor_table_values(table, CALOR_FRAME_VALUE_IS_SLOW)[event.index] =
        calor_frame_length_ns(&event)
        > CALOR_SLOW_FRAME_FACTOR * usual_ns[run->objects[event.context.object].frame_domain];
    all_ns += event.amount_ns;
    summed_ns += calor_event_value(&event, CALOR_FRAME_VALUE_STATE) == CALOR_WAIT_SUMMED
                     ? event.amount_ns
                     : 0;
  }
  if (summed_ns > NOTABLE_SUMMED_FRAMES * all_ns)
    calor_profile_warn(profile, run->result,
                       _("Frames came too fast to log each. Their times and counts are exact, but "
                         "what happened within them is an estimate."));
}
