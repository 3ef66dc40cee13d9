#include "tracer-part.h"

const CalorTracerPart calor_memory_tracer = {
  .feature = CALOR_TRACE_MEMORY,
  .message_kind = CALOR_WIRE_MEMORY,
  .event_kinds = 1 << CALOR_TRACE_ALLOCATION,
};
