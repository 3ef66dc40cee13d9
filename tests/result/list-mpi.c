/* Prints each MPI event of the streams in some result directories as a line of JSON, since reports
 * show no identities. */
#include "mpi-events.h"
#include "stream-reader.h"

static void print_events(const CalorStream *stream, const CalorEventKind *kind)
{
  const CalorEventTable *events = calor_stream_events(stream, kind);

  for (guint i = 0; events && i < events->n_events; i++) {
    guint32 object = g_array_index(events->object, guint32, i);
    guint32 thread = g_array_index(events->thread, guint32, i);
    guint32 process = g_array_index(stream->threads, CalorThreadInfo, thread).process;

    g_print("{\"kind\": \"%s\", \"function\": \"%s\", \"thread\": %u, \"rank\": %d", kind->name,
            g_array_index(stream->objects, CalorObjectInfo, object).name, thread,
            g_array_index(stream->processes, CalorProcessInfo, process).rank);
    for (guint column = 0; column < kind->n_values; column++)
      g_print(", \"%s\": %" G_GINT64_FORMAT, kind->values[column].name,
              g_array_index((GArray *)events->values->pdata[column], gint64, i));
    g_print(", \"start\": %" G_GINT64_FORMAT ", \"duration\": %" G_GINT64_FORMAT "}\n",
            (gint64)stream->start_ns + g_array_index(events->start_ns, gint64, i),
            g_array_index(events->duration_ns, gint64, i));
  }
}

int main(int argc, char **argv)
{
  for (int i = 1; i < argc; i++) {
    g_autoptr(GPtrArray) paths = calor_stream_list(argv[i], NULL);
    g_autoptr(CalorStream) stream =
        paths && paths->len > 0 ? calor_stream_read(paths->pdata[0], NULL) : NULL;
    if (!stream)
      return 1;
    print_events(stream, &calor_event_mpi_call);
    print_events(stream, &calor_event_mpi_send);
    print_events(stream, &calor_event_mpi_receive);
    print_events(stream, &calor_event_mpi_collective);
  }
  return 0;
}
