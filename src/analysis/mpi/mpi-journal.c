#include "mpi-journal.h"

#include "mpi-trace.h"

typedef struct {
  guint32 thread, object;
  CalorTimeSpan span;
} Call;

typedef struct {
  CalorMpiJournal *journal;
  const CalorProfile *profile;
  const CalorRunData *run;
  const CalorMpiTrace *trace;
  GArray *calls;           /* Call, by id */
  CalorInternTable starts; /* the id of a call, by its thread and start */
  CalorInternTable communicators, members;
} Builder;

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static Call *call_at(const Builder *builder, guint32 id)
{
  return &g_array_index(builder->calls, Call, id);
}

static const char *function_of(const Builder *builder, const CalorEventTable *table, guint index)
{
  const char *name = g_array_index(builder->run->stream->objects, CalorObjectInfo,
                                   g_array_index(table->object, guint32, index))
                         .name;
  return name != NULL ? name : "";
}

static int rank_of(const Builder *builder, const CalorEventTable *table, guint index)
{
  return builder->trace->ranks[calor_table_thread(table, index)];
}

static double total_of(const CalorEventTable *table, guint column, gboolean is_of_sums)
{
  double total = 0;
  for (guint i = 0; i < calor_table_length(table); i++) {
    if (!is_of_sums || calor_table_value(table, CALOR_MPI_STATE, i) == CALOR_MPI_SUMMED)
      total += (double)calor_table_value(table, column, i);
  }
  return total;
}

static int compare_calls(gconstpointer a, gconstpointer b, gpointer data)
{
  const Builder *builder = data;
  const CalorEventTable *table = builder->run->series[CALOR_SERIES_MPI_CALL];
  guint64 keys[2][4];

  for (int side = 0; side < 2; side++) {
    guint index = *(const guint *)(side == 0 ? a : b);
    guint32 thread = calor_table_thread(table, index);
    keys[side][0] = (guint)builder->trace->ranks[thread];
    keys[side][1] = g_array_index(builder->run->stream->threads, CalorThreadInfo, thread).process;
    keys[side][2] = thread;
    keys[side][3] = calor_table_span(table, index).start_ns;
  }
  int i = 0;
  while (i < 3 && keys[0][i] == keys[1][i])
    i++;
  return ORDER(keys[0][i], keys[1][i]);
}

/* A long call was stored in pieces, which become one again. */
static void add_call(Builder *builder, const CalorEventTable *table, guint index)
{
  Call call = { calor_table_thread(table, index), g_array_index(table->object, guint32, index),
                calor_table_span(table, index) };
  Call *last = call_at(builder, builder->calls->len - 1);
  gboolean goes_on = !calor_mpi_is_counted(table, index) && last->thread == call.thread
                     && last->object == call.object;

  if (goes_on) {
    last->span.end_ns = MAX(last->span.end_ns, call.span.end_ns);
    return;
  }
  guint32 id = calor_intern(&builder->starts, call.thread, call.span.start_ns);
  if (id < builder->calls->len)
    return;

  guint32 site = calor_stack_user_site(builder->profile, builder->run,
                                       g_array_index(table->stack, guint32, index));
  CalorMpiEntry entry = { CALOR_MPI_ENTRY_ENTER, id, .function = function_of(builder, table, index),
                          .line = site != 0 ? calor_site(builder->profile, site)->line : 0 };
  g_array_append_val(builder->calls, call);
  g_array_append_val(builder->journal->entries, entry);
  entry.kind = CALOR_MPI_ENTRY_LEAVE;
  g_array_append_val(builder->journal->entries, entry);
}

static void add_calls(Builder *builder)
{
  const CalorEventTable *table = builder->run->series[CALOR_SERIES_MPI_CALL];
  g_autoptr(GArray) logged = g_array_new(FALSE, FALSE, sizeof(guint));

  for (guint i = 0; i < table->n_events; i++) {
    if (calor_table_value(table, CALOR_MPI_STATE, i) != CALOR_MPI_SUMMED
        && calor_table_thread(table, i) != 0)
      g_array_append_val(logged, i);
  }
  g_array_sort_with_data(logged, compare_calls, builder);
  for (guint i = 0; i < logged->len; i++)
    add_call(builder, table, g_array_index(logged, guint, i));
}

/* Of a logged message or collective of a rank; else 0. */
static guint32 find_call(const Builder *builder, const CalorEventTable *table, guint index)
{
  gint64 state = calor_table_value(table, CALOR_MPI_STATE, index);
  if ((state != CALOR_MPI_LOGGED && state != CALOR_MPI_DRAWN) || rank_of(builder, table, index) < 0)
    return 0;
  return calor_intern_lookup(&builder->starts, calor_table_thread(table, index),
                             calor_table_span(table, index).start_ns);
}

static CalorMpiGroup *group_at(const Builder *builder, guint32 communicator)
{
  return &g_array_index(builder->journal->communicators, CalorMpiGroup, communicator);
}

/* Returns the communicator's index. */
static guint32 add_member(Builder *builder, gint64 id, int rank)
{
  guint32 index = calor_intern(&builder->communicators, id, 0) - 1;
  guint32 n_known = builder->members.n_keys;

  if (index == builder->journal->communicators->len)
    g_array_append_vals(
        builder->journal->communicators,
        &(CalorMpiGroup){ id == CALOR_MPI_WORLD, g_array_new(FALSE, FALSE, sizeof(int)) }, 1);
  if (calor_intern(&builder->members, index, rank) > n_known)
    g_array_append_val(group_at(builder, index)->ranks, rank);
  return index;
}

static void add_message_end(Builder *builder, const CalorEventTable *table, guint index)
{
  const CalorMpiEntry entry = {
    table == builder->trace->sends ? CALOR_MPI_ENTRY_SEND : CALOR_MPI_ENTRY_RECEIVE,
    find_call(builder, table, index),
    .communicator =
        add_member(builder, calor_table_value(table, CALOR_MPI_MESSAGE_COMMUNICATOR, index),
                   rank_of(builder, table, index)),
    .peer = calor_mpi_rank_at(table, CALOR_MPI_MESSAGE_PEER, index),
    .tag = calor_table_value(table, CALOR_MPI_MESSAGE_TAG, index),
    .number = calor_table_value(table, CALOR_MPI_MESSAGE_SEQUENCE, index),
    .bytes = calor_table_value(table, CALOR_MPI_MESSAGE_BYTES, index),
  };
  Call *call = call_at(builder, entry.call);

  call->span.end_ns = MAX(call->span.end_ns, calor_table_span(table, index).end_ns);
  g_array_append_val(builder->journal->entries, entry);
}

static void add_messages(Builder *builder)
{
  const CalorMpiTrace *trace = builder->trace;

  for (guint i = 0; i < calor_table_length(trace->receives); i++) {
    guint32 send = trace->send_of[i];
    if (send != 0 && calor_mpi_is_counted(trace->receives, i)
        && find_call(builder, trace->receives, i) && find_call(builder, trace->sends, send - 1)) {
      add_message_end(builder, trace->sends, send - 1);
      add_message_end(builder, trace->receives, i);
    }
  }
}

typedef struct {
  guint32 communicator, n_arrivals, n_requests, n_completions;
} Meeting;

static gboolean is_request(const CalorEventTable *table, guint index)
{
  return calor_table_value(table, CALOR_MPI_COLLECTIVE_FLOW, index) == CALOR_MPI_FLOW_STARTED;
}

/* `arrival` is the same rank's, and is `index` itself unless that completes a request. */
static void add_part(Builder *builder, guint index, guint arrival, CalorMpiEntry entry)
{
  const CalorEventTable *table = builder->trace->collectives;

  entry.kind = index != arrival           ? CALOR_MPI_ENTRY_COMPLETE
               : is_request(table, index) ? CALOR_MPI_ENTRY_REQUEST
                                          : CALOR_MPI_ENTRY_ARRIVE;
  entry.call = find_call(builder, table, index);
  entry.function = function_of(builder, table, arrival);
  entry.peer = calor_mpi_rank_at(table, CALOR_MPI_COLLECTIVE_ROOT, arrival);
  entry.bytes = calor_table_value(table, CALOR_MPI_COLLECTIVE_SENT, arrival);
  entry.received_bytes = calor_table_value(table, CALOR_MPI_COLLECTIVE_RECEIVED, arrival);
  g_array_append_val(builder->journal->entries, entry);
  if (entry.kind == CALOR_MPI_ENTRY_ARRIVE) {
    entry.kind = CALOR_MPI_ENTRY_DEPART;
    g_array_append_val(builder->journal->entries, entry);
  }
}

static void add_collectives(Builder *builder)
{
  const CalorEventTable *table = builder->trace->collectives;
  guint n_events = calor_table_length(table);
  g_auto(CalorInternTable) identities = { 0 };
  g_auto(CalorInternTable) seats = { 0 }; /* by meeting and rank */
  g_autofree Meeting *meetings = g_new0(Meeting, n_events + 1);
  g_autofree guint32 *seat_of = g_new0(guint32, n_events + 1);
  g_autofree guint32 *arrivals = g_new0(guint32, n_events + 1); /* by seat, counting from 1 */

  for (guint i = 0; i < n_events; i++) {
    if (!find_call(builder, table, i))
      continue;
    int rank = rank_of(builder, table, i);
    guint32 communicator =
        add_member(builder, calor_table_value(table, CALOR_MPI_COLLECTIVE_COMMUNICATOR, i), rank);
    guint32 id = calor_intern(&identities, communicator,
                              calor_table_value(table, CALOR_MPI_COLLECTIVE_SEQUENCE, i));
    gboolean is_arrival = calor_mpi_is_counted(table, i);
    meetings[id].communicator = communicator;
    meetings[id].n_arrivals += is_arrival;
    meetings[id].n_requests += is_request(table, i);
    meetings[id].n_completions += !is_arrival;
    seat_of[i] = calor_intern(&seats, id, rank);
    if (is_arrival)
      arrivals[seat_of[i]] = i + 1;
  }
  for (guint i = 0; i < n_events; i++) {
    guint32 id = arrivals[seat_of[i]] != 0 ? seats.keys[seat_of[i]].first : 0;
    const Meeting *meeting = &meetings[id];
    if (id != 0 && meeting->n_arrivals == group_at(builder, meeting->communicator)->ranks->len
        && meeting->n_requests == meeting->n_completions)
      add_part(builder, i, arrivals[seat_of[i]] - 1,
               (CalorMpiEntry){ .communicator = meeting->communicator, .number = id });
  }
}

static int compare_entries(gconstpointer a, gconstpointer b)
{
  const CalorMpiEntry *one = a, *other = b;
  if (one->call != other->call)
    return ORDER(one->call, other->call);
  return one->kind != other->kind ? ORDER(one->kind, other->kind)
                                  : ORDER(one->number, other->number);
}

static int compare_ranks(gconstpointer a, gconstpointer b)
{
  return ORDER(*(const int *)a, *(const int *)b);
}

static void add_thread(const Builder *builder, guint32 id, guint first_entry)
{
  const CalorStream *stream = builder->run->stream;
  const CalorThreadInfo *info = &g_array_index(stream->threads, CalorThreadInfo, id);
  const CalorProcessInfo *process = calor_thread_process(stream, id);
  const CalorMpiThread thread = { process->rank, info->tid,     info->process,
                                  process->host, process->name, first_entry };

  g_array_append_val(builder->journal->threads, thread);
}

static void put_in_order(const Builder *builder)
{
  CalorMpiJournal *journal = builder->journal;
  guint32 thread = 0;
  guint64 time_ns = 0;

  g_array_sort(journal->entries, compare_entries);
  for (guint i = 0; i < journal->entries->len; i++) {
    CalorMpiEntry *entry = &g_array_index(journal->entries, CalorMpiEntry, i);
    const Call *call = call_at(builder, entry->call);
    if (call->thread != thread) {
      thread = call->thread;
      time_ns = 0;
      add_thread(builder, thread, i);
    }
    guint64 own_ns =
        entry->kind < CALOR_MPI_ENTRY_RECEIVE ? call->span.start_ns : call->span.end_ns;
    entry->time_ns = time_ns = MAX(time_ns, own_ns);
    g_array_index(journal->threads, CalorMpiThread, journal->threads->len - 1).n_entries++;
  }
  for (guint i = 0; i < journal->communicators->len; i++)
    g_array_sort(group_at(builder, i)->ranks, compare_ranks);
}

CalorMpiJournal *calor_mpi_journal_new(const CalorProfile *profile, guint result, guint run)
{
  const CalorRunData *data = calor_run_data(profile, result, run);
  const CalorEventTable *calls = data->series[CALOR_SERIES_MPI_CALL];
  if (data->mpi == NULL)
    return NULL;

  CalorMpiJournal *journal = g_new(CalorMpiJournal, 1);
  *journal = (CalorMpiJournal){
    .threads = g_array_new(FALSE, FALSE, sizeof(CalorMpiThread)),
    .entries = g_array_new(FALSE, FALSE, sizeof(CalorMpiEntry)),
    .communicators = g_array_new(FALSE, FALSE, sizeof(CalorMpiGroup)),
    .wall_start_ns = data->stream->wall_start_ns,
    .n_calls = total_of(calls, CALOR_MPI_COUNT, FALSE),
    .n_messages = MAX(total_of(data->mpi->sends, CALOR_MPI_COUNT, FALSE),
                      total_of(data->mpi->receives, CALOR_MPI_COUNT, FALSE)),
    .n_collectives = total_of(data->mpi->collectives, CALOR_MPI_COUNT, FALSE),
    .mpi_s = total_of(calls, CALOR_MPI_TIME, FALSE) / 1e9,
    .n_summed_calls = total_of(calls, CALOR_MPI_COUNT, TRUE),
    .summed_s = total_of(calls, CALOR_MPI_TIME, TRUE) / 1e9,
  };

  g_autoptr(GArray) by_id = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Call)), 1);
  Builder builder = { journal, profile, data, data->mpi, by_id };
  add_calls(&builder);
  add_messages(&builder);
  add_collectives(&builder);
  put_in_order(&builder);
  calor_intern_table_clear(&builder.starts);
  calor_intern_table_clear(&builder.communicators);
  calor_intern_table_clear(&builder.members);
  return journal;
}

void calor_mpi_journal_free(CalorMpiJournal *journal)
{
  for (guint i = 0; i < journal->communicators->len; i++)
    g_array_unref(g_array_index(journal->communicators, CalorMpiGroup, i).ranks);
  g_array_unref(journal->communicators);
  g_array_unref(journal->entries);
  g_array_unref(journal->threads);
  g_free(journal);
}
