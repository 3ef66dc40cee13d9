/* Prepares a run's samples for passes. Millions of them have few distinct contexts, so each keeps
 * the index of its own: a query judges a context once, and reads one column in the place of four.
 * Most stacks are only the callers of others, so those with samples get indexes too, which keeps
 * a pass's tables in the cache. Samples come roughly in order of time, so a filter on time judges
 * most of them block by block. */
#include "parallel.h"
#include "sample-sums.h"

/* How many samples ahead the index of a stack is fetched. */
#define LOOK_AHEAD 32

static void free_column(GArray *column)
{
  g_free(g_array_steal(column, NULL));
}

static guint32 add_context(CalorSamples *samples, CalorInternTable *ids, CalorKey key)
{
  guint32 index = calor_intern(ids, key.first, key.second) - 1;
  if (index == samples->contexts->len) {
    CalorSampleContext added = { { .thread = key.first >> 32,
                                   .cpu = (guint32)key.first,
                                   .object = key.second >> 32,
                                   .task = (guint32)key.second } };
    g_array_append_val(samples->contexts, added);
  }
  return index;
}

static void index_contexts(CalorRunData *run, const CalorEventTable *table)
{
  CalorSamples *samples = &run->samples;
  /* The indexes take the room of the threads. */
  guint32 *column = samples->context_indexes = g_array_steal(table->thread, NULL);
  const guint32 *cpus = (const guint32 *)table->cpu->data;
  const guint32 *objects = table->kind.has_object ? (const guint32 *)table->object->data : NULL;
  const gint64 *tasks = g_steal_pointer(&run->tasks[CALOR_SERIES_SAMPLED]);
  g_auto(CalorInternTable) ids = { 0 };
  CalorKey last = { 0 };
  guint32 index = 0;
  for (guint i = 0, n = table->n_events; i < n; i++) {
    CalorKey key = { calor_pack_ids(column[i], cpus[i]),
                     calor_pack_ids(objects != NULL ? objects[i] : 0,
                                    tasks != NULL ? (guint32)tasks[i] : CALOR_TASK_NOT_STORED) };
    if (i == 0 || key.first != last.first || key.second != last.second)
      index = add_context(samples, &ids, last = key);
    column[i] = index;
    g_array_index(samples->contexts, CalorSampleContext, index).n_samples++;
  }
  free_column(table->cpu);
  free_column(table->object);
  for (guint i = 1; i < table->values->len; i++)
    free_column(table->values->pdata[i]);
}

static void index_stacks(CalorRunData *run, const CalorEventTable *table)
{
  guint32 *column = run->samples.stack_indexes = g_array_steal(table->stack, NULL);
  g_autofree guint32 *numbers = g_new0(guint32, run->stream->stacks->len);
  for (guint i = 0, n = table->n_events; i < n; i++) {
    __builtin_prefetch(&numbers[column[MIN(i + LOOK_AHEAD, n - 1)]]);
    guint32 *number = &numbers[column[i]];
    if (*number == 0)
      *number = g_array_append_val(run->samples.stacks, column[i])->len;
    column[i] = *number - 1;
  }
}

static void measure_blocks(CalorRunData *run, const CalorEventTable *table)
{
  const guint64 *times_ns = (const guint64 *)table->start_ns->data;
  const gint64 *amounts_ns = calor_table_values(table, 0);
  const guint64 elapsed_ns = run->run->elapsed_ns;
  CalorTimeSpan *block = run->samples.blocks =
      g_new(CalorTimeSpan, table->n_events / CALOR_SAMPLE_BLOCK + 1);
  double cpu_ns = 0;
  for (guint begin = 0; begin < table->n_events; begin += CALOR_SAMPLE_BLOCK) {
    CalorTimeSpan all = { G_MAXUINT64, 0 };
    for (guint i = begin, end = MIN(begin + CALOR_SAMPLE_BLOCK, table->n_events); i < end; i++) {
      CalorTimeSpan span = calor_span_ending(times_ns[i], amounts_ns[i], elapsed_ns);
      all = (CalorTimeSpan){ MIN(all.start_ns, span.start_ns), MAX(all.end_ns, span.end_ns) };
      cpu_ns += (double)amounts_ns[i];
    }
    *block++ = all;
  }
  run->samples.cpu_ns = cpu_ns;
}

static void (*const steps[])(CalorRunData *, const CalorEventTable *) = { index_contexts,
                                                                          index_stacks,
                                                                          measure_blocks };

static void take_step(guint step, gpointer data)
{
  CalorRunData *run = data;
  steps[step](run, run->series[CALOR_SERIES_SAMPLED]);
}

void calor_index_samples(CalorRunData *run)
{
  run->samples.contexts = g_array_new(FALSE, FALSE, sizeof(CalorSampleContext));
  run->samples.stacks = g_array_new(FALSE, FALSE, sizeof(guint32));
  run->samples.kept = calor_kept_sums_new();
  if (run->series[CALOR_SERIES_SAMPLED] != NULL)
    calor_run_in_parallel(G_N_ELEMENTS(steps), take_step, run);
}
