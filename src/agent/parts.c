#include "parts.h"

#include <stddef.h>

#define OPTIONAL(name) __typeof__(name)(name) __attribute__((weak, visibility("hidden")))
OPTIONAL(calor_python_notify);
OPTIONAL(calor_tasks_notify);
OPTIONAL(calor_io_notify);
OPTIONAL(calor_memory_notify);

void calor_parts_notify(CalorPartMoment moment)
{
  static void (*const parts[])(CalorPartMoment) = {
    calor_python_notify,
    calor_tasks_notify,
    calor_io_notify,
    calor_memory_notify,
  };

  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
    if (parts[i])
      parts[i](moment);
  }
}
