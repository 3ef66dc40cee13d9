/* How long each call waited for a late rank. That is measured where its partners are logged, and
 * elsewhere estimated from the nearest drawn calls of the same thread and stack. */
#include "mpi-trace.h"
#include "sorted-times.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* An estimate rests on this many calls at least, where there are as many. */
#define LEAST_EVIDENCE 32
/* Of a call's time: its logged parts have less only if others were summed. */
#define WHOLE_CALL 0.995
/* An estimate is warned of above this part of MPI Imbalance, and a gap above this of MPI Time. */
#define NOTABLE_SHARE 0.05
#define NOTABLE_NS 1e6

typedef enum {
  PARTNERS_LOGGED,
  PARTNERS_SUMMED,
  PARTNERS_UNTRACED,
} Partners;

/* The logged receives and collectives that one call ended. */
typedef struct {
  CalorTimeSpan span;
  guint64 logged_ns; /* their time */
  guint64 wait_ns;   /* for the latest partner that is known */
  guint32 index;     /* of the one that waited for it */
  guint32 site;
  guint8 is_collective;
  guint8 partners; /* Partners: the worst of them */
  guint8 is_drawn;
} Call;

/* A thread's stack. */
typedef struct {
  double summed_ns;
  double owed_ns; /* of that, the parts of calls that are judged as a whole */
  GArray *marks;  /* Mark, for the calls that were drawn and measured; or NULL */
} Site;

typedef struct {
  guint64 start_ns;
  double wait_ns, time_ns; /* up to this call and with it, once they are sorted */
} Mark;

typedef struct {
  const CalorMpiTrace *trace;
  CalorEventTable *table;
  CalorInternTable call_ids, site_ids;
  GArray *calls, *sites;
  double measured_ns, estimated_ns, unknown_ns;
} Judge;

static guint32 site_of(Judge *judge, const CalorEventTable *table, guint index)
{
  guint32 id = calor_intern(&judge->site_ids, calor_table_thread(table, index),
                            g_array_index(table->stack, guint32, index));
  if (id > judge->sites->len)
    g_array_set_size(judge->sites, id);
  return id - 1;
}

static gboolean is_sum(const CalorEventTable *table, guint index)
{
  return calor_table_value(table, CALOR_MPI_STATE, index) == CALOR_MPI_SUMMED;
}

static void add_part(Judge *judge, const CalorEventTable *table, guint index, Partners partners,
                     guint64 ready_ns)
{
  CalorTimeSpan span = calor_table_span(table, index);
  guint64 time_ns = calor_table_value(table, CALOR_MPI_TIME, index);
  if (is_sum(table, index)) {
    guint32 site = site_of(judge, table, index);
    g_array_index(judge->sites, Site, site).summed_ns += (double)time_ns;
    return;
  }
  guint32 id = calor_intern(&judge->call_ids, calor_table_thread(table, index), span.start_ns);
  gboolean is_new = id > judge->calls->len;
  if (is_new)
    g_array_append_vals(judge->calls,
                        &(Call){ span, .site = site_of(judge, table, index), .is_drawn = TRUE }, 1);
  Call *call = &g_array_index(judge->calls, Call, id - 1);
  guint64 wait_ns = CLAMP(ready_ns, span.start_ns, call->span.end_ns) - span.start_ns;
  if (is_new || wait_ns > call->wait_ns) {
    call->wait_ns = wait_ns;
    call->index = index;
    call->is_collective = table == judge->trace->collectives;
  }
  call->logged_ns += time_ns;
  call->partners = MAX(call->partners, partners);
  call->is_drawn &= calor_table_value(table, CALOR_MPI_STATE, index) == CALOR_MPI_DRAWN;
}

static Partners unmatched_partners(const CalorMpiTrace *trace, const CalorEventTable *table,
                                   guint index)
{
  gboolean are_traced =
      table == trace->receives
          ? calor_mpi_is_traced(trace, calor_mpi_rank_at(table, CALOR_MPI_MESSAGE_PEER, index))
          : calor_mpi_size_at(table, index) <= trace->traced_ranks.n_keys;
  return are_traced ? PARTNERS_SUMMED : PARTNERS_UNTRACED;
}

static void add_receives(Judge *judge)
{
  const CalorMpiTrace *trace = judge->trace;
  for (guint i = 0; i < calor_table_length(trace->receives); i++) {
    if (trace->send_of[i] != 0)
      add_part(judge, trace->receives, i, PARTNERS_LOGGED,
               calor_table_span(trace->sends, trace->send_of[i] - 1).start_ns);
    else
      add_part(judge, trace->receives, i, unmatched_partners(trace, trace->receives, i), 0);
  }
}

/* A rank waited for the last that arrived before it left. The flow alone would not do: a broadcast
 * waits for the ranks between the root and this one too, and its root for slow receivers. */
static void find_last_arrivals(const CalorMpiTrace *trace, guint64 *ready_ns)
{
  const CalorEventTable *table = trace->collectives;
  g_autoptr(GArray) arrivals = g_array_new(FALSE, FALSE, sizeof(guint64));
  for (guint32 id = 1; id < trace->meetings->len; id++) {
    const CalorMpiMeeting *meeting = calor_mpi_meeting(trace, id);
    const guint32 *events = &trace->by_meeting[meeting->first];
    g_array_set_size(arrivals, 0);
    for (guint i = 0; i < meeting->n_events; i++) {
      if (calor_mpi_is_counted(table, events[i]))
        g_array_append_val(arrivals, g_array_index(table->start_ns, guint64, events[i]));
    }
    g_array_sort(arrivals, calor_compare_times);
    for (guint i = 0; i < meeting->n_events; i++) {
      guint n_arrived = calor_count_before(arrivals, calor_table_span(table, events[i]).end_ns + 1);
      ready_ns[events[i]] = n_arrived > 0 ? g_array_index(arrivals, guint64, n_arrived - 1) : 0;
    }
  }
}

static gboolean can_wait(const CalorMpiTrace *trace, const CalorEventTable *table, guint index)
{
  return table == trace->receives
         || (calor_mpi_size_at(table, index) > 1
             && calor_table_value(table, CALOR_MPI_COLLECTIVE_FLOW, index)
                    != CALOR_MPI_FLOW_STARTED);
}

static void add_collectives(Judge *judge)
{
  const CalorMpiTrace *trace = judge->trace;
  const CalorEventTable *table = trace->collectives;
  g_autofree guint64 *ready_ns = g_new0(guint64, calor_table_length(table));
  find_last_arrivals(trace, ready_ns);
  for (guint i = 0; i < calor_table_length(table); i++) {
    gboolean is_whole =
        calor_mpi_meeting(trace, trace->meeting_of[i])->n_arrivals == calor_mpi_size_at(table, i);
    if (can_wait(trace, table, i))
      add_part(judge, table, i, is_whole ? PARTNERS_LOGGED : unmatched_partners(trace, table, i),
               ready_ns[i]);
  }
}

static double length_ns(const Call *call)
{
  return (double)(call->span.end_ns - call->span.start_ns);
}

static gboolean is_measured(const Call *call)
{
  return call->partners == PARTNERS_LOGGED
         && (double)call->logged_ns >= WHOLE_CALL * length_ns(call);
}

static void gather_evidence(Judge *judge)
{
  for (guint i = 0; i < judge->calls->len; i++) {
    const Call *call = &g_array_index(judge->calls, Call, i);
    Site *site = &g_array_index(judge->sites, Site, call->site);
    if (!is_measured(call))
      site->owed_ns += fmax(length_ns(call) - (double)call->logged_ns, 0);
    if (!is_measured(call) || !call->is_drawn)
      continue;
    site->marks = site->marks != NULL ? site->marks : g_array_new(FALSE, FALSE, sizeof(Mark));
    g_array_append_vals(site->marks,
                        &(Mark){ call->span.start_ns, (double)call->wait_ns, length_ns(call) }, 1);
  }
  for (guint i = 0; i < judge->sites->len; i++) {
    GArray *marks = g_array_index(judge->sites, Site, i).marks;
    if (marks == NULL)
      continue;
    g_array_sort(marks, calor_compare_times);
    for (Mark *mark = (Mark *)marks->data + 1; mark < (Mark *)marks->data + marks->len; mark++) {
      mark->wait_ns += mark[-1].wait_ns;
      mark->time_ns += mark[-1].time_ns;
    }
  }
}

/* The mean of the calls in and around a span. */
static Mark mean_call(const GArray *marks, CalorTimeSpan span)
{
  guint begin = calor_count_before(marks, span.start_ns),
        end = calor_count_before(marks, span.end_ns);
  guint count = MIN(MAX(end - begin, LEAST_EVIDENCE), marks->len);
  begin = MIN(begin - MIN((count - (end - begin)) / 2, begin), marks->len - count);
  Mark before = begin > 0 ? g_array_index(marks, Mark, begin - 1) : (Mark){ 0 };
  Mark last = g_array_index(marks, Mark, begin + count - 1);
  return (Mark){ 0, (last.wait_ns - before.wait_ns) / count,
                 fmax((last.time_ns - before.time_ns) / count, 1) };
}

static void add_event(Judge *judge, const CalorEventTable *from, guint index, CalorTimeSpan span,
                      double time_ns, gboolean is_estimated)
{
  CalorEventTable *to = judge->table;
  guint64 duration_ns = span.end_ns - span.start_ns;
  const gint64 values[CALOR_N_IMBALANCE_VALUES] = {
    (gint64)time_ns, from == judge->trace->collectives ? calor_mpi_size_at(from, index) : 0,
    is_estimated
  };
  if (values[CALOR_IMBALANCE_TIME] <= 0)
    return;
  *(is_estimated ? &judge->estimated_ns : &judge->measured_ns) += time_ns;
  g_array_append_val(to->start_ns, span.start_ns);
  g_array_append_val(to->duration_ns, duration_ns);
  g_array_append_val(to->thread, g_array_index(from->thread, guint32, index));
  g_array_append_val(to->cpu, g_array_index(from->cpu, guint32, index));
  g_array_append_val(to->stack, g_array_index(from->stack, guint32, index));
  g_array_append_val(to->object, g_array_index(from->object, guint32, index));
  for (guint i = 0; i < CALOR_N_IMBALANCE_VALUES; i++)
    g_array_append_val(to->values->pdata[i], values[i]);
  to->n_events++;
}

static void judge_call(Judge *judge, const Call *call)
{
  const CalorEventTable *from =
      call->is_collective ? judge->trace->collectives : judge->trace->receives;
  CalorTimeSpan waited = { call->span.start_ns, call->span.start_ns + call->wait_ns };
  add_event(judge, from, call->index, waited, (double)call->wait_ns, FALSE);
  if (is_measured(call))
    return;
  const Site *site = &g_array_index(judge->sites, Site, call->site);
  if (call->partners == PARTNERS_UNTRACED || site->marks == NULL) {
    judge->unknown_ns += length_ns(call) - (double)call->wait_ns;
    return;
  }
  /* A partner that was very late would have been logged, so a long call waited no longer than most.
   */
  Mark mean = mean_call(site->marks, call->span);
  double wait_ns = mean.wait_ns / mean.time_ns
                   * (call->is_drawn ? length_ns(call) : fmin(length_ns(call), mean.time_ns));
  guint64 more_ns = (guint64)fmax(wait_ns - (double)call->wait_ns, 0);
  add_event(judge, from, call->index, (CalorTimeSpan){ waited.end_ns, waited.end_ns + more_ns },
            (double)more_ns, TRUE);
}

static void judge_sums(Judge *judge, const CalorEventTable *table)
{
  for (guint i = 0; i < calor_table_length(table); i++) {
    if (!is_sum(table, i) || !can_wait(judge->trace, table, i))
      continue;
    guint32 id = site_of(judge, table, i);
    const Site *site = &g_array_index(judge->sites, Site, id);
    CalorTimeSpan span = calor_table_span(table, i);
    double time_ns = (double)calor_table_value(table, CALOR_MPI_TIME, i)
                     * fmax(1 - site->owed_ns / fmax(site->summed_ns, 1), 0);
    if (unmatched_partners(judge->trace, table, i) == PARTNERS_UNTRACED || site->marks == NULL) {
      judge->unknown_ns += time_ns;
      continue;
    }
    Mark mean = mean_call(site->marks, span);
    add_event(judge, table, i, span, time_ns * mean.wait_ns / mean.time_ns, TRUE);
  }
}

/* Returns the time of all calls. One that never returned has not told what it waited for. */
static double add_open_calls(Judge *judge, const CalorRunData *run)
{
  const CalorEventTable *calls = run->series[CALOR_SERIES_MPI_CALL];
  g_autofree double *pieces_ns = g_new0(double, run->stream->threads->len);
  double all_ns = 0;
  for (guint i = 0; i < calls->n_events; i++) {
    double time_ns = (double)calor_table_value(calls, CALOR_MPI_TIME, i);
    gint64 state = calor_table_value(calls, CALOR_MPI_STATE, i);
    double *so_far_ns = &pieces_ns[calor_table_thread(calls, i)];
    all_ns += time_ns;
    if (state == CALOR_MPI_CONTINUED || state == CALOR_MPI_OPEN)
      *so_far_ns += time_ns;
    else if (state != CALOR_MPI_SUMMED)
      *so_far_ns = 0;
  }
  for (guint32 thread = 0; thread < run->stream->threads->len; thread++)
    judge->unknown_ns += pieces_ns[thread];
  return all_ns;
}

static void warn(CalorProfile *profile, guint result, const Judge *judge, double mpi_ns)
{
  double all_ns = judge->measured_ns + judge->estimated_ns;
  g_autofree char *unknown = calor_value_format(judge->unknown_ns / 1e9, CALOR_UNIT_SECONDS);
  if (judge->estimated_ns > fmax(NOTABLE_SHARE * all_ns, NOTABLE_NS))
    calor_profile_warn(
        profile, result,
        _("%.0f%% of MPI Imbalance is estimated: the calls were too frequent to log "
          "each, so a sample of them was matched. MPI Time and the counts are exact."),
        100 * judge->estimated_ns / all_ns);
  if (judge->unknown_ns > fmax(NOTABLE_SHARE * mpi_ns, NOTABLE_NS))
    calor_profile_warn(profile, result,
                       _("MPI Imbalance may be higher by up to %s: that is the time of calls whose "
                         "partners are not in the result, or that never returned."),
                       unknown);
  if (judge->trace->n_ambiguous > 0)
    calor_profile_warn(profile, result,
                       _("%u messages and collectives could not be matched, as several processes "
                         "have the same rank. Collect each MPI job into a result of its own."),
                       judge->trace->n_ambiguous);
}

static void site_clear(gpointer data)
{
  g_clear_pointer(&((Site *)data)->marks, g_array_unref);
}

void calor_mpi_find_imbalance(CalorProfile *profile, CalorRunData *run)
{
  static const CalorValueColumn columns[CALOR_N_IMBALANCE_VALUES] = {
    { "time", CALOR_VALUE_NANOSECONDS }, { "size", CALOR_VALUE_ID }, { "estimated", CALOR_VALUE_ID }
  };
  static const CalorEventKind kind = { "", TRUE, TRUE, CALOR_N_IMBALANCE_VALUES, columns };
  g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(Call));
  g_autoptr(GArray) sites = g_array_new(FALSE, TRUE, sizeof(Site));
  g_array_set_clear_func(sites, site_clear);
  Judge judge = { run->mpi, calor_stream_add_table(run->stream, &kind), .calls = calls,
                  .sites = sites };
  add_receives(&judge);
  add_collectives(&judge);
  calor_intern_table_clear(&judge.call_ids);
  gather_evidence(&judge);
  for (guint i = 0; i < calls->len; i++)
    judge_call(&judge, &g_array_index(calls, Call, i));
  judge_sums(&judge, run->mpi->receives);
  judge_sums(&judge, run->mpi->collectives);
  calor_intern_table_clear(&judge.site_ids);
  double mpi_ns = add_open_calls(&judge, run);
  warn(profile, run->result, &judge, mpi_ns);
  run->series[CALOR_SERIES_MPI_IMBALANCE] = judge.table;
}
