/* Turns messages and collectives into orders between the hosts' clocks, and moves all that a clock
 * timed by what those call for. */
#include "clock-fit.h"
#include "mpi-trace.h"

#include <glib/gi18n-lib.h>

#define MAX_HOSTS_NAMED 4
#define WINDOW_NS 1000000
/* More than two clocks may drift apart within a window. */
#define WINDOW_DRIFT_NS (3 * (WINDOW_NS >> CALOR_CLOCK_DRIFT_BITS))

/* What the ranks of one clock did in one collective. */
typedef struct {
  guint32 meeting;
  guint64 last_arrival_ns;    /* of those that are waited for; 0 for none */
  guint64 first_departure_ns; /* of those that wait; G_MAXUINT64 for none */
} Presence;

typedef struct {
  CalorStream *stream;
  const CalorMpiTrace *trace;
  guint32 *clocks; /* by thread */
  GArray *points;
  guint32 n_orders;
  guint n_broken; /* on one clock, which no shift can mend */
  const CalorClockFit *fit;
  gint64 origin_ns;
} Aligner;

static void add_point(Aligner *aligner, guint64 time_ns, guint32 clock, gboolean is_after)
{
  CalorClockPoint point = { time_ns, aligner->n_orders, clock, is_after };
  g_array_append_val(aligner->points, point);
}

typedef struct {
  guint32 from, to; /* clocks */
  guint64 sent_ns, received_ns;
} Passage;

static Passage passage_of(const Aligner *aligner, guint receive)
{
  const CalorMpiTrace *trace = aligner->trace;
  guint send = trace->send_of[receive] - 1;
  return (Passage){ aligner->clocks[calor_table_thread(trace->sends, send)],
                    aligner->clocks[calor_table_thread(trace->receives, receive)],
                    calor_table_span(trace->sends, send).start_ns,
                    calor_table_span(trace->receives, receive).end_ns };
}

/* Of those that go between two clocks at about the same time, only the quickest say anything. */
static void order_messages(Aligner *aligner)
{
  guint n_receives = calor_table_length(aligner->trace->receives);
  g_auto(CalorInternTable) windows = { 0 };
  g_autofree guint32 *window_of = g_new0(guint32, n_receives);
  g_autofree gint64 *quickest_ns = g_new(gint64, n_receives + 1);
  for (guint i = 0; i < n_receives; i++) {
    Passage passage = aligner->trace->send_of[i] != 0 ? passage_of(aligner, i) : (Passage){ 0 };
    gint64 time_ns = (gint64)(passage.received_ns - passage.sent_ns);
    if (passage.from == passage.to) {
      aligner->n_broken += time_ns < 0;
      continue;
    }
    guint32 n_windows = windows.n_keys;
    guint32 id = window_of[i] = calor_intern(&windows, calor_pack_ids(passage.from, passage.to),
                                             passage.sent_ns / WINDOW_NS);
    quickest_ns[id] = id > n_windows ? time_ns : MIN(quickest_ns[id], time_ns);
  }
  for (guint i = 0; i < n_receives; i++) {
    if (window_of[i] == 0)
      continue;
    Passage passage = passage_of(aligner, i);
    if ((gint64)(passage.received_ns - passage.sent_ns)
        > quickest_ns[window_of[i]] + WINDOW_DRIFT_NS)
      continue;
    add_point(aligner, passage.sent_ns, passage.from, FALSE);
    add_point(aligner, passage.received_ns, passage.to, TRUE);
    aligner->n_orders++;
  }
}

/* The start of a nonblocking collective does not tell its flow; any other event does. */
static guint find_telling_event(const CalorMpiTrace *trace, const CalorMpiMeeting *meeting)
{
  const guint32 *event = &trace->by_meeting[meeting->first], *last = event + meeting->n_events - 1;
  while (event < last
         && calor_table_value(trace->collectives, CALOR_MPI_COLLECTIVE_FLOW, *event)
                == CALOR_MPI_FLOW_STARTED)
    event++;
  return *event;
}

static void note_presence(Presence *presence, const CalorMpiTrace *trace, guint event, int root,
                          gint64 flow)
{
  const CalorEventTable *table = trace->collectives;
  gboolean is_root = trace->ranks[calor_table_thread(table, event)] == root;
  CalorTimeSpan span = calor_table_span(table, event);
  if (calor_mpi_is_counted(table, event) && (flow != CALOR_MPI_FLOW_FROM_ROOT || is_root))
    presence->last_arrival_ns = MAX(presence->last_arrival_ns, span.start_ns);
  if (calor_table_value(table, CALOR_MPI_COLLECTIVE_FLOW, event) == flow
      && (flow != CALOR_MPI_FLOW_TO_ROOT || is_root))
    presence->first_departure_ns = MIN(presence->first_departure_ns, span.end_ns);
}

static void order_meeting(Aligner *aligner, guint32 id, Presence *presences, GArray *present)
{
  const CalorMpiTrace *trace = aligner->trace;
  const CalorMpiMeeting *meeting = calor_mpi_meeting(trace, id);
  if (meeting->n_events < 2)
    return;
  guint telling = find_telling_event(trace, meeting);
  gint64 flow = calor_table_value(trace->collectives, CALOR_MPI_COLLECTIVE_FLOW, telling);
  int root = calor_mpi_rank_at(trace->collectives, CALOR_MPI_COLLECTIVE_ROOT, telling);
  if (flow < CALOR_MPI_FLOW_ALL || flow > CALOR_MPI_FLOW_TO_ROOT)
    return;
  gboolean is_broken = FALSE;
  g_array_set_size(present, 0);
  for (guint i = 0; i < meeting->n_events; i++) {
    guint32 event = trace->by_meeting[meeting->first + i];
    guint32 clock = aligner->clocks[calor_table_thread(trace->collectives, event)];
    if (presences[clock].meeting != id) {
      presences[clock] = (Presence){ id, 0, G_MAXUINT64 };
      g_array_append_val(present, clock);
    }
    note_presence(&presences[clock], trace, event, root, flow);
    is_broken |= presences[clock].first_departure_ns < presences[clock].last_arrival_ns;
  }
  aligner->n_broken += is_broken;
  if (is_broken || present->len == 1)
    return;
  for (guint i = 0; i < present->len; i++) {
    guint32 clock = g_array_index(present, guint32, i);
    if (presences[clock].last_arrival_ns != 0)
      add_point(aligner, presences[clock].last_arrival_ns, clock, FALSE);
    if (presences[clock].first_departure_ns != G_MAXUINT64)
      add_point(aligner, presences[clock].first_departure_ns, clock, TRUE);
  }
  aligner->n_orders++;
}

static void find_orders(Aligner *aligner, guint n_clocks)
{
  g_autofree Presence *presences = g_new0(Presence, n_clocks);
  g_autoptr(GArray) present = g_array_new(FALSE, FALSE, sizeof(guint32));
  aligner->n_broken = 0;
  order_messages(aligner);
  for (guint32 id = 1; id < aligner->trace->meetings->len; id++)
    order_meeting(aligner, id, presences, present);
}

/* Of the clocks that have points, the one whose mean thread is in MPI for the least time. */
static guint find_leader(const Aligner *aligner, guint n_clocks)
{
  const CalorEventTable *calls = calor_stream_events(aligner->stream, &calor_event_mpi_call);
  g_autofree guint8 *is_seen = g_new0(guint8, aligner->stream->threads->len);
  g_autofree double *time_ns = g_new0(double, n_clocks), *n_threads = g_new0(double, n_clocks);
  for (guint i = 0; i < calls->n_events; i++) {
    guint32 thread = calor_table_thread(calls, i);
    time_ns[aligner->clocks[thread]] += (double)calor_table_value(calls, CALOR_MPI_TIME, i);
    n_threads[aligner->clocks[thread]] += !is_seen[thread];
    is_seen[thread] = TRUE;
  }
  const CalorClockPoint *points = (const CalorClockPoint *)aligner->points->data;
  guint leader = 0;
  for (guint i = 0; i < aligner->points->len; i++) {
    guint clock = points[i].clock;
    if (i == 0 || time_ns[clock] * n_threads[leader] < time_ns[leader] * n_threads[clock])
      leader = clock;
  }
  return leader;
}

static void move(const Aligner *aligner, guint32 clock, guint64 *time_ns)
{
  gint64 moved_ns = calor_shift_curve_apply(&aligner->fit->curves[clock], *time_ns);
  *time_ns = MAX(moved_ns - aligner->origin_ns, 0);
}

static void move_events(const Aligner *aligner, const CalorEventTable *table)
{
  gboolean has_time = table->kind.n_values > 0 && table->kind.has_duration
                      && table->kind.values[0].type == CALOR_VALUE_NANOSECONDS;
  for (guint i = 0; i < table->n_events; i++) {
    guint32 clock = aligner->clocks[calor_table_thread(table, i)];
    guint64 *start_ns = &g_array_index(table->start_ns, guint64, i), end_ns = *start_ns;
    move(aligner, clock, start_ns);
    if (!table->kind.has_duration)
      continue;
    guint64 *duration_ns = &g_array_index(table->duration_ns, guint64, i);
    end_ns += *duration_ns;
    move(aligner, clock, &end_ns);
    /* An event whose time fills its span goes on doing so, or it would pass for a sum. */
    if (has_time && calor_table_value(table, 0, i) == (gint64)*duration_ns)
      g_array_index((GArray *)table->values->pdata[0], guint64, i) = end_ns - *start_ns;
    *duration_ns = end_ns - *start_ns;
  }
}

static void move_stream(Aligner *aligner)
{
  CalorStream *stream = aligner->stream;
  CalorClockInfo *clocks = (CalorClockInfo *)stream->clocks->data;
  aligner->origin_ns = G_MAXINT64;
  for (guint32 i = 0; i < stream->clocks->len; i++)
    aligner->origin_ns = MIN(aligner->origin_ns,
                             calor_shift_curve_apply(&aligner->fit->curves[i], clocks[i].start_ns));
  stream->elapsed_ns = 0;
  for (guint32 i = 0; i < stream->clocks->len; i++) {
    move(aligner, i, &clocks[i].start_ns);
    move(aligner, i, &clocks[i].end_ns);
    stream->elapsed_ns = MAX(stream->elapsed_ns, clocks[i].end_ns);
  }
  for (guint32 i = 1; i < stream->processes->len; i++) {
    CalorProcessInfo *process = &g_array_index(stream->processes, CalorProcessInfo, i);
    move(aligner, process->clock, &process->start_ns);
    move(aligner, process->clock, &process->end_ns);
  }
  for (guint32 i = 1; i < stream->threads->len; i++) {
    move(aligner, aligner->clocks[i], &g_array_index(stream->threads, CalorThreadInfo, i).start_ns);
    move(aligner, aligner->clocks[i], &g_array_index(stream->threads, CalorThreadInfo, i).end_ns);
  }
  for (guint i = 0; i < stream->log->len; i++) {
    CalorStreamLogEntry *entry = &g_array_index(stream->log, CalorStreamLogEntry, i);
    move(aligner, entry->clock, &entry->time_ns);
  }
  for (guint i = 0; i < stream->event_tables->len; i++)
    move_events(aligner, stream->event_tables->pdata[i]);
}

static void warn_of_loose_clocks(CalorProfile *profile, guint result, const Aligner *aligner)
{
  const GPtrArray *hosts = profile->sides[result].info.hosts;
  g_autoptr(GString) names = g_string_new(NULL);
  guint n_loose = 0;
  for (guint i = 0; i < aligner->stream->clocks->len; i++) {
    guint32 host = g_array_index(aligner->stream->clocks, CalorClockInfo, i).host;
    if (aligner->fit->is_loose[i] && n_loose++ <= MAX_HOSTS_NAMED)
      g_string_append_printf(names, "%s%s", n_loose > 1 ? ", " : "",
                             n_loose > MAX_HOSTS_NAMED ? "…" : (char *)hosts->pdata[host]);
  }
  g_autofree char *spread =
      calor_value_format((double)aligner->fit->spread_ns / 1e9, CALOR_UNIT_SECONDS);
  if (n_loose > 0)
    calor_profile_warn(
        profile, result,
        _("The hosts' clocks differ by %s or more, and too few quick messages went both ways to "
          "align %s to a millisecond. MPI Imbalance and Elapsed Time may be wrong; synchronize the "
          "clocks, or call MPI_Barrier twice in a row."),
        spread, names->str);
}

void calor_mpi_align_clocks(CalorProfile *profile, guint result, CalorStream *stream,
                            CalorMpiTrace *trace)
{
  guint n_clocks = MAX(stream->clocks->len, 1);
  g_autofree guint32 *clocks = g_new(guint32, stream->threads->len);
  g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(CalorClockPoint));
  Aligner aligner = { stream, trace, clocks, points };
  for (guint32 thread = 0; thread < stream->threads->len; thread++)
    clocks[thread] = calor_thread_process(stream, thread)->clock;
  find_orders(&aligner, n_clocks);
  g_autoptr(CalorClockFit) fit =
      calor_clock_fit_new(points, n_clocks, aligner.n_orders, find_leader(&aligner, n_clocks));
  aligner.fit = fit;
  trace->clock_spread_ns = fit->spread_ns;
  if (fit->spread_ns > 0)
    move_stream(&aligner);
  warn_of_loose_clocks(profile, result, &aligner);
  if (fit->n_broken > 0) {
    /* All are one clock now, and this counts the messages that made no order too. */
    memset(clocks, 0, stream->threads->len * sizeof *clocks);
    find_orders(&aligner, 1);
  }
  if (aligner.n_broken > 0)
    calor_profile_warn(
        profile, result,
        _("The clocks could not be aligned for %u of the logged messages and collectives, which "
          "seem to end before they begin. A clock jumped, or threads of one rank used the same tag "
          "at once; MPI Imbalance may be wrong there."),
        aligner.n_broken);
}
