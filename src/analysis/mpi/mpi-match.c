/* Finds the send of each receive, and the ranks' parts in each collective, by their identities. */
#include "mpi-trace.h"

#define AMBIGUOUS G_MAXUINT32

typedef struct {
  CalorInternTable channels, messages;
} Identities;

static gboolean has_identity(const CalorMpiTrace *trace, const CalorEventTable *table, guint index)
{
  gint64 state = calor_table_value(table, CALOR_MPI_STATE, index);
  return (state == CALOR_MPI_LOGGED || state == CALOR_MPI_DRAWN)
         && trace->ranks[calor_table_thread(table, index)] >= 0;
}

/* Only a send adds one. Returns 0 for none. */
static guint32 identify(Identities *known, const CalorMpiTrace *trace, const CalorEventTable *table,
                        guint index)
{
  int own = trace->ranks[calor_table_thread(table, index)];
  int peer = calor_mpi_rank_at(table, CALOR_MPI_MESSAGE_PEER, index);
  if (!has_identity(trace, table, index) || peer < 0)
    return 0;
  gboolean is_send = table == trace->sends;
  guint32 channel = calor_intern(&known->channels,
                                 is_send ? calor_pack_ids(own, peer) : calor_pack_ids(peer, own),
                                 calor_table_value(table, CALOR_MPI_MESSAGE_COMMUNICATOR, index));
  guint64 first = calor_pack_ids(channel, calor_table_value(table, CALOR_MPI_MESSAGE_TAG, index));
  guint64 sequence = calor_table_value(table, CALOR_MPI_MESSAGE_SEQUENCE, index);
  return is_send ? calor_intern(&known->messages, first, sequence)
                 : calor_intern_lookup(&known->messages, first, sequence);
}

static void match_messages(CalorMpiTrace *trace)
{
  guint n_sends = calor_table_length(trace->sends);
  guint n_receives = calor_table_length(trace->receives);
  Identities known = { 0 };
  g_autofree guint32 *sends = g_new0(guint32, n_sends + 1); /* by identity, counting from 1 */
  g_autofree guint8 *is_taken = g_new0(guint8, n_sends + 1);
  trace->send_of = g_new(guint32, n_receives);
  for (guint i = 0; i < n_sends; i++) {
    guint32 id = identify(&known, trace, trace->sends, i);
    if (id != 0)
      sends[id] = sends[id] == 0 ? i + 1 : AMBIGUOUS;
  }
  for (guint i = 0; i < n_receives; i++) {
    guint32 id = trace->send_of[i] = identify(&known, trace, trace->receives, i);
    if (id != 0 && calor_mpi_is_counted(trace->receives, i) && is_taken[id]++)
      sends[id] = AMBIGUOUS;
  }
  for (guint i = 0; i < n_receives; i++) {
    guint32 send = sends[trace->send_of[i]];
    trace->n_ambiguous += send == AMBIGUOUS;
    trace->send_of[i] = send != AMBIGUOUS ? send : 0;
  }
  calor_intern_table_clear(&known.channels);
  calor_intern_table_clear(&known.messages);
}

static void list_by_meeting(CalorMpiTrace *trace)
{
  CalorMpiMeeting *meetings = (CalorMpiMeeting *)trace->meetings->data;
  guint32 n_listed = 0;
  for (guint32 id = 1; id < trace->meetings->len; id++) {
    meetings[id].first = n_listed;
    n_listed += meetings[id].n_events;
    meetings[id].n_events = 0;
  }
  trace->by_meeting = g_new(guint32, n_listed);
  for (guint i = 0; i < calor_table_length(trace->collectives); i++) {
    CalorMpiMeeting *meeting = &meetings[trace->meeting_of[i]];
    if (meeting->n_arrivals > meeting->size) {
      trace->n_ambiguous++;
      trace->meeting_of[i] = 0;
    }
    if (trace->meeting_of[i] != 0)
      trace->by_meeting[meeting->first + meeting->n_events++] = i;
  }
}

static void match_collectives(CalorMpiTrace *trace)
{
  const CalorEventTable *table = trace->collectives;
  g_auto(CalorInternTable) known = { 0 };
  trace->meeting_of = g_new0(guint32, calor_table_length(table));
  trace->meetings = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(CalorMpiMeeting)), 1);
  for (guint i = 0; i < calor_table_length(table); i++) {
    /* Each rank's MPI_COMM_SELF may bear the same number. */
    if (!has_identity(trace, table, i) || calor_mpi_size_at(table, i) == 1)
      continue;
    guint32 id = trace->meeting_of[i] =
        calor_intern(&known, calor_table_value(table, CALOR_MPI_COLLECTIVE_COMMUNICATOR, i),
                     calor_table_value(table, CALOR_MPI_COLLECTIVE_SEQUENCE, i));
    if (id == trace->meetings->len)
      g_array_append_vals(trace->meetings,
                          &(CalorMpiMeeting){ .size = calor_mpi_size_at(table, i) }, 1);
    CalorMpiMeeting *meeting = &g_array_index(trace->meetings, CalorMpiMeeting, id);
    meeting->n_events++;
    meeting->n_arrivals += calor_mpi_is_counted(table, i);
  }
  list_by_meeting(trace);
}

CalorMpiTrace *calor_mpi_match(const CalorStream *stream)
{
  const CalorEventTable *calls = calor_stream_events(stream, &calor_event_mpi_call);
  if (calls == NULL)
    return NULL;
  CalorMpiTrace *trace = g_new(CalorMpiTrace, 1);
  *trace = (CalorMpiTrace){ calor_stream_events(stream, &calor_event_mpi_send),
                            calor_stream_events(stream, &calor_event_mpi_receive),
                            calor_stream_events(stream, &calor_event_mpi_collective),
                            g_new(int, stream->threads->len) };
  g_autofree guint8 *has_calls = g_new0(guint8, stream->threads->len);
  for (guint i = 0; i < calls->n_events; i++)
    has_calls[calor_table_thread(calls, i)] = TRUE;
  for (guint32 thread = 0; thread < stream->threads->len; thread++) {
    trace->ranks[thread] = thread != 0 ? calor_thread_process(stream, thread)->rank : CALOR_NO_RANK;
    if (has_calls[thread] && trace->ranks[thread] >= 0)
      calor_intern(&trace->traced_ranks, trace->ranks[thread], 0);
  }
  match_messages(trace);
  match_collectives(trace);
  return trace;
}

void calor_mpi_trace_free(CalorMpiTrace *trace)
{
  g_free(trace->ranks);
  calor_intern_table_clear(&trace->traced_ranks);
  g_free(trace->send_of);
  g_free(trace->meeting_of);
  g_array_unref(trace->meetings);
  g_free(trace->by_meeting);
  g_free(trace);
}
