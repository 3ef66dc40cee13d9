/* Millions of samples have few distinct contexts. Each sample keeps the index of its own, so that a
 * query judges a context once and reads one column in the place of four. */
#include "sample-sums.h"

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

void calor_index_sample_contexts(CalorRunData *run)
{
  CalorSamples *samples = &run->samples;
  samples->contexts = g_array_new(FALSE, FALSE, sizeof(CalorSampleContext));
  samples->kept = calor_kept_sums_new();
  const CalorEventTable *table = run->series[CALOR_SERIES_SAMPLED];
  if (table == NULL)
    return;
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
