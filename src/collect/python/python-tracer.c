#include "tracer-part.h"

const CalorTracerPart calor_python_tracer = {
  .feature = CALOR_TRACE_FORKS,
  .message_kind = CALOR_WIRE_PYTHON,
};
