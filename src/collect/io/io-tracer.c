#include "tracer-part.h"

const CalorTracerPart calor_io_tracer = {
  .feature = CALOR_TRACE_IO,
  .message_kind = CALOR_WIRE_IO,
  .event_kinds = 1 << CALOR_TRACE_IO_CALL,
};
