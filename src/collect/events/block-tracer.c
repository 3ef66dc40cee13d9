/* Takes in the large blocks that the agents announce. */
#include "counters-private.h"
#include "tracer/tracer-part.h"
#include "wire-memory.h"

static gpointer create(CalorRecorder *recorder, void *shared)
{
  return recorder;
}

static gboolean receive(gpointer self, CalorProcess *process, CalorThread *thread,
                        const CalorChannelMessage *message)
{
  CalorCounters *counters = ((CalorRecorder *)self)->counters;
  CalorWireBlock block;

  if (message->header.body_size != sizeof block)
    return FALSE;
  memcpy(&block, message->body, sizeof block);
  if (block.runtime_start >= block.runtime_end)
    return FALSE;
  calor_counters_catch_up(counters, MIN(message->header.time_ns, calor_monotonic_ns()));
  calor_memory_objects_set_block(counters->objects, process, block.runtime_start, block.runtime_end,
                                 block.stack);
  return TRUE;
}

const CalorTracerPart calor_block_tracer = {
  .feature = CALOR_TRACE_BLOCKS,
  .message_kind = CALOR_WIRE_BLOCK,
  .create = create,
  .receive = receive,
};
