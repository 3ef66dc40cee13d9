/* Prints the type of object, the thread and the peer of each traced wait that ended in a result,
 * since no report has peers. */
#include "stream-reader.h"
#include "thread-events.h"

static gint64 value_at(const CalorEventTable *events, guint column, guint index)
{
  return g_array_index((GArray *)events->values->pdata[column], gint64, index);
}

int main(int argc, char **argv)
{
  g_autoptr(GPtrArray) paths = argc == 2 ? calor_stream_list(argv[1], NULL) : NULL;
  g_autoptr(CalorStream) stream =
      paths && paths->len > 0 ? calor_stream_read(paths->pdata[0], NULL) : NULL;
  const CalorEventTable *waits = stream ? calor_stream_events(stream, &calor_event_wait) : NULL;

  for (guint i = 0; waits && i < waits->n_events; i++) {
    guint32 object = g_array_index(waits->object, guint32, i);
    const char *type = g_array_index(stream->objects, CalorObjectInfo, object).type;

    if (value_at(waits, CALOR_WAIT_STATE, i) == CALOR_WAIT_ENDED && object != 0
        && calor_object_type_parse(type) < CALOR_OBJECT_OMP_IDLE)
      g_print("%s\t%u\t%" G_GINT64_FORMAT "\n", type, g_array_index(waits->thread, guint32, i),
              value_at(waits, CALOR_WAIT_PEER, i));
  }
  return waits == NULL;
}
