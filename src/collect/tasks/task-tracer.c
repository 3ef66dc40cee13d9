#include "tracer-part.h"

const CalorTracerPart calor_task_tracer = {
  .feature = CALOR_TRACE_FORKS,
  .message_kind = CALOR_WIRE_TASKS,
};
