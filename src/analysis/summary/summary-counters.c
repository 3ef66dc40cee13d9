/* The summary's list of the counters that a program sets. */
#include "levels.h"
#include "summary-private.h"

#include <math.h>

/* Of one counter in all processes and runs of a result. */
typedef struct {
  const char *name;
  double least, most, area, time_ns, last;
} Figures;

static void add_readings(Figures *figures, const CalorSieve *sieve, const GArray *readings)
{
  for (guint i = 0; i < readings->len; i++) {
    CalorReading reading = g_array_index(readings, CalorReading, i);
    if (calor_sieve_overlap_ns(
            sieve, (CalorTimeSpan){ reading.span.start_ns,
                                    MAX(reading.span.end_ns, reading.span.start_ns + 1) })
        == 0)
      continue;
    double time_ns = (double)calor_sieve_overlap_ns(sieve, reading.span);
    figures->least = fmin(figures->least, reading.value);
    figures->most = fmax(figures->most, reading.value);
    figures->area += reading.value * time_ns;
    figures->time_ns += time_ns;
    figures->last = reading.value;
  }
}

static void add_result(CalorSummaryList *list, const CalorSummaryContext *context, guint index)
{
  const CalorResult *result = calor_profile_result(context->profile, index);
  g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
  for (guint run = 0; run < result->n_runs; run++) {
    g_autoptr(GArray) counters =
        calor_counters_find(context->sieve, calor_run_data(context->profile, index, run));
    for (guint i = 0; i < counters->len; i++) {
      const CalorCounter *counter = &g_array_index(counters, CalorCounter, i);
      char *name = g_string_chunk_insert_const(list->texts, counter->name);
      if (!g_hash_table_contains(by_name, name)) {
        g_ptr_array_add(rows,
                        g_memdup2(&(Figures){ name, NAN, NAN, .last = NAN }, sizeof(Figures)));
        g_hash_table_insert(by_name, name, rows->pdata[rows->len - 1]);
      }
      add_readings(g_hash_table_lookup(by_name, name), context->sieve, counter->readings);
    }
  }
  for (guint i = 0; i < rows->len; i++) {
    const Figures *row = rows->pdata[i];
    const CalorCell cells[] = { { row->name, NAN },
                                { NULL, row->least },
                                { NULL, row->time_ns > 0 ? row->area / row->time_ns : NAN },
                                { NULL, row->most },
                                { NULL, row->last },
                                { result->name, NAN } };
    g_array_append_vals(list->cells, cells, list->n_columns);
  }
}

void calor_summary_add_counters(const CalorSummaryContext *context)
{
  static const CalorAttributeInfo columns[] = {
    { N_("Counter") },
    { N_("Minimum"), CALOR_UNIT_NUMBER },
    { N_("Mean"), CALOR_UNIT_NUMBER },
    { N_("Maximum"), CALOR_UNIT_NUMBER },
    { N_("Last"), CALOR_UNIT_NUMBER },
    { N_("Result") },
  };
  CalorSummaryList list = calor_summary_list_new(
      CALOR_SECTION_TASKS, N_("Counters"),
      N_("The values that the program gave its counters. The mean is over time."), columns,
      G_N_ELEMENTS(columns) - (context->profile->n_results == 1));
  for (guint result = 0; result < context->profile->n_results; result++)
    add_result(&list, context, result);
  g_array_append_val(context->summary->lists, list);
}
