#include "mpi-records.h"

#include "mpi-trace.h"

static const CalorEventTable *table_of(const CalorRunData *run, CalorMpiRecordKind kind)
{
  return run->mpi != NULL ? run->series[CALOR_SERIES_MPI_CALL + kind] : NULL;
}

guint calor_mpi_count_records(const CalorProfile *profile, guint result, guint run,
                              CalorMpiRecordKind kind)
{
  return calor_table_length(table_of(calor_run_data(profile, result, run), kind));
}

static guint64 amount_at(const CalorEventTable *table, guint column, guint index)
{
  return MAX(calor_table_value(table, column, index), 0);
}

static void read_message(CalorMpiRecord *record, const CalorMpiTrace *trace,
                         const CalorEventTable *table, guint index)
{
  gboolean is_send = table == trace->sends;
  *(is_send ? &record->n_sent_bytes : &record->n_received_bytes) =
      amount_at(table, CALOR_MPI_MESSAGE_BYTES, index);
  record->communicator = calor_table_value(table, CALOR_MPI_MESSAGE_COMMUNICATOR, index);
  record->sequence = calor_table_value(table, CALOR_MPI_MESSAGE_SEQUENCE, index);
  record->peer = calor_mpi_rank_at(table, CALOR_MPI_MESSAGE_PEER, index);
  record->tag = (int)calor_table_value(table, CALOR_MPI_MESSAGE_TAG, index);
  record->is_matched = is_send ? trace->is_received[index] : trace->send_of[index] != 0;
}

static void read_collective(CalorMpiRecord *record, const CalorMpiTrace *trace, guint index)
{
  const CalorEventTable *table = trace->collectives;
  guint32 size = calor_mpi_size_at(table, index);
  record->n_sent_bytes = amount_at(table, CALOR_MPI_COLLECTIVE_SENT, index);
  record->n_received_bytes = amount_at(table, CALOR_MPI_COLLECTIVE_RECEIVED, index);
  record->communicator = calor_table_value(table, CALOR_MPI_COLLECTIVE_COMMUNICATOR, index);
  record->sequence = calor_table_value(table, CALOR_MPI_COLLECTIVE_SEQUENCE, index);
  record->size = (int)size;
  record->root = calor_mpi_rank_at(table, CALOR_MPI_COLLECTIVE_ROOT, index);
  record->flow = (CalorMpiFlow)calor_table_value(table, CALOR_MPI_COLLECTIVE_FLOW, index);
  record->is_matched = size == 1
                           ? record->state != CALOR_MPI_SUMMED
                           : calor_mpi_meeting(trace, trace->meeting_of[index])->n_arrivals == size;
}

CalorMpiRecord calor_mpi_record(const CalorProfile *profile, guint result, guint run,
                                CalorMpiRecordKind kind, guint index)
{
  const CalorRunData *data = calor_run_data(profile, result, run);
  const CalorStream *stream = data->stream;
  const CalorEventTable *table = table_of(data, kind);
  guint32 thread = calor_table_thread(table, index);
  guint32 object = g_array_index(table->object, guint32, index);
  CalorMpiRecord record = {
    calor_table_span(table, index),
    (CalorMpiState)calor_table_value(table, CALOR_MPI_STATE, index),
    thread,
    g_array_index(stream->threads, CalorThreadInfo, thread).tid,
    data->mpi->ranks[thread],
    profile->sides[result].info.hosts->pdata[calor_thread_process(stream, thread)->host],
    object != 0 ? g_array_index(stream->objects, CalorObjectInfo, object).name : "",
    amount_at(table, CALOR_MPI_TIME, index),
    amount_at(table, CALOR_MPI_COUNT, index),
  };
  if (kind == CALOR_MPI_RECORD_COLLECTIVE)
    read_collective(&record, data->mpi, index);
  else if (kind != CALOR_MPI_RECORD_CALL)
    read_message(&record, data->mpi, table, index);
  return record;
}
