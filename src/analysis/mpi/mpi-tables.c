#include "mpi-tables.h"

#include "sieve.h"

#include <glib/gi18n-lib.h>
#include <math.h>

const char *calor_mpi_why_missing(const CalorProfile *profile, guint result, CalorMetric metric)
{
  CalorMetricFamily families = calor_profile_result(profile, result)->families;
  if (families & calor_metric_info(metric)->family)
    return NULL;
  if (families & CALOR_METRICS_MPI)
    return _("it takes the traces of several ranks; open the whole job");
  return _("no MPI call was traced; collect an MPI program with -trace-mpi or hpc-performance");
}

/* What an event adds to a mean over the runs. A single one counts whole at its start. */
static double counted_share(const CalorSieve *sieve, const CalorRunData *run,
                            const CalorRunEvent *event)
{
  CalorRunEvent start = *event;
  start.span.end_ns = start.span.start_ns + 1;
  return calor_sieve_share(sieve, run,
                           calor_event_value(event, CALOR_MPI_COUNT) > 1 ? event : &start)
         / sieve->profile->sides[run->result].info.n_runs;
}

static void add_pairs(GArray *pairs, CalorInternTable *ids, const CalorSieve *sieve,
                      const CalorRunData *run)
{
  CalorRunEvent event;
  for (CalorEventIter iter = { run, CALOR_SERIES_BIT(MPI_SEND) | CALOR_SERIES_BIT(MPI_RECEIVE) };
       calor_event_next(&iter, &event);) {
    int own = run->mpi->ranks[event.context.thread];
    int peer = calor_mpi_rank_at(event.table, CALOR_MPI_MESSAGE_PEER, event.index);
    gboolean is_send = event.series == CALOR_SERIES_MPI_SEND;
    /* A program that no launcher started has no rank, and can only send to itself. */
    if (!is_send && (own < 0 || calor_mpi_is_traced(run->mpi, peer)))
      continue;
    double share = counted_share(sieve, run, &event);
    if (share == 0 || !calor_mpi_is_counted(event.table, event.index))
      continue;
    CalorMpiPair key = { is_send ? own : peer, is_send ? peer : own };
    guint32 id = calor_intern(ids, (guint32)key.sender, (guint32)key.receiver);
    if (id > pairs->len)
      g_array_append_val(pairs, key);
    CalorMpiPair *pair = &g_array_index(pairs, CalorMpiPair, id - 1);
    pair->n_messages += share * calor_event_amount(&event, CALOR_MPI_COUNT);
    pair->n_bytes += share * calor_event_amount(&event, CALOR_MPI_MESSAGE_BYTES);
  }
}

static int compare_pairs(gconstpointer a, gconstpointer b)
{
  const CalorMpiPair *one = a, *other = b;
  if (one->sender != other->sender)
    return one->sender < other->sender ? -1 : 1;
  return (one->receiver > other->receiver) - (one->receiver < other->receiver);
}

static void add_collectives(GArray *rows, CalorInternTable *ids, const CalorSieve *sieve,
                            const CalorRunData *run)
{
  const CalorProfile *profile = sieve->profile;
  const CalorResult *result = &profile->sides[run->result].info;
  CalorRunEvent event;
  for (CalorEventIter iter = { run,
                               CALOR_SERIES_BIT(MPI_COLLECTIVE) | CALOR_SERIES_BIT(MPI_IMBALANCE) };
       calor_event_next(&iter, &event);) {
    gboolean is_wait = event.series == CALOR_SERIES_MPI_IMBALANCE;
    guint size = is_wait ? calor_event_value(&event, CALOR_IMBALANCE_SIZE)
                         : calor_mpi_size_at(event.table, event.index);
    double share = calor_sieve_share(sieve, run, &event) / result->n_runs;
    CalorGroup function = { CALOR_BY_MPI_FUNCTION,
                            run->objects[event.context.object].mpi_function };
    if (size == 0 || share == 0 || function.id == 0)
      continue;
    const CalorSite *site = calor_site(profile, calor_stack_user_site(profile, run, event.stack));
    guint32 id = calor_intern(ids, calor_pack_ids(function.id, size),
                              calor_pack_ids(site->function, site->line));
    if (id > rows->len)
      g_array_append_vals(rows,
                          &(CalorMpiCollective){
                              function,
                              calor_object_group(profile, function)->label,
                              { site->function, site->line, site->is_inlined },
                              size,
                              .imbalance_s = result->families & CALOR_METRICS_MPI_WAITS ? 0 : NAN },
                          1);
    CalorMpiCollective *row = &g_array_index(rows, CalorMpiCollective, id - 1);
    *(is_wait ? &row->imbalance_s : &row->time_s) += share * event.amount_ns / 1e9;
    if (is_wait)
      continue;
    share = counted_share(sieve, run, &event);
    row->n_calls += share * calor_event_amount(&event, CALOR_MPI_COUNT);
    row->n_sent_bytes += share * calor_event_amount(&event, CALOR_MPI_COLLECTIVE_SENT);
    row->n_received_bytes += share * calor_event_amount(&event, CALOR_MPI_COLLECTIVE_RECEIVED);
  }
}

static int compare_collectives(gconstpointer a, gconstpointer b)
{
  double first = ((const CalorMpiCollective *)a)->time_s;
  double second = ((const CalorMpiCollective *)b)->time_s;
  return (first < second) - (first > second);
}

typedef struct {
  guint row_size;
  void (*add)(GArray *rows, CalorInternTable *ids, const CalorSieve *sieve,
              const CalorRunData *run);
  GCompareFunc compare;
} Kind;

static GArray *make_table(CalorProfile *profile, const CalorFilter *filter, guint result, Kind kind)
{
  GArray *rows = g_array_new(FALSE, FALSE, kind.row_size);
  g_auto(CalorInternTable) ids = { 0 };
  g_autoptr(CalorSieve) sieve = calor_sieve_new(profile, filter);
  for (guint i = 0; i < profile->sides[result].info.n_runs; i++)
    kind.add(rows, &ids, sieve, calor_run_data(profile, result, i));
  g_array_sort(rows, kind.compare);
  return rows;
}

GArray *calor_mpi_pairs(CalorProfile *profile, const CalorFilter *filter, guint result)
{
  return make_table(profile, filter, result,
                    (Kind){ sizeof(CalorMpiPair), add_pairs, compare_pairs });
}

GArray *calor_mpi_collectives(CalorProfile *profile, const CalorFilter *filter, guint result)
{
  return make_table(profile, filter, result,
                    (Kind){ sizeof(CalorMpiCollective), add_collectives, compare_collectives });
}

static int compare_loads(gconstpointer a, gconstpointer b)
{
  return ((const CalorRankLoad *)a)->rank - ((const CalorRankLoad *)b)->rank;
}

/* As it was in this result, where another has it on another host. NULL when this one lacks it. */
static const CalorActor *rank_in(const CalorProfile *profile, guint result, guint32 id)
{
  const CalorEntity *entity = profile->actors[CALOR_BY_RANK - CALOR_FIRST_ACTOR]->pdata[id];
  for (; entity != NULL; entity = entity->previous) {
    for (guint run = 0; run < profile->sides[result].info.n_runs; run++) {
      if (((const CalorActor *)entity)->stream == calor_run_data(profile, result, run)->stream)
        return (const CalorActor *)entity;
    }
  }
  return NULL;
}

GArray *calor_rank_loads(CalorProfile *profile, const CalorFilter *filter, guint result)
{
  GArray *loads = g_array_new(FALSE, FALSE, sizeof(CalorRankLoad));
  g_autoptr(CalorTree) tree =
      calor_query_bottom_up(profile, filter, &(CalorGrouping){ CALOR_BY_RANK }, 1, FALSE);
  const GPtrArray *rows = calor_tree_table(tree);
  const CalorMpiTrace *trace = calor_run_data(profile, result, 0)->mpi;
  for (guint i = 0; i < rows->len; i++) {
    const CalorRow *row = rows->pdata[i];
    const CalorActor *rank = rank_in(profile, result, calor_row_group(row).id);
    if (rank == NULL || !rank->is_known)
      continue;
    CalorRankLoad load = {
      calor_row_group(row),
      (int)rank->number,
      rank->host,
      calor_row_value(row, result, CALOR_METRIC_EFFECTIVE_TIME, CALOR_SCOPE_TOTAL),
      calor_row_value(row, result, CALOR_METRIC_SPIN_TIME, CALOR_SCOPE_TOTAL),
      calor_row_value(row, result, CALOR_METRIC_MPI_TIME, CALOR_SCOPE_TOTAL),
      calor_row_value(row, result, CALOR_METRIC_MPI_IMBALANCE, CALOR_SCOPE_TOTAL),
    };
    if (trace != NULL && !calor_mpi_is_traced(trace, load.rank))
      load.mpi_s = load.imbalance_s = NAN;
    g_array_append_val(loads, load);
  }
  g_array_sort(loads, compare_loads);
  return loads;
}
