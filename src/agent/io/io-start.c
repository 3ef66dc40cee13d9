/* How the tracing of input and output follows the life of a process. */
#include "io-account.h"
#include "io-call.h"
#include "io-hooks.h"
#include "io-stdio.h"
#include "parts.h"
#include "text.h"

void calor_io_notify(CalorPartMoment moment)
{
  if (!calor_trace_wants(CALOR_TRACE_IO))
    return;

  switch (moment) {
  case CALOR_PART_START:
    calor_io_stdio_redirect();
    calor_io_account_start();
    break;
  case CALOR_PART_FORKED:
    calor_io_account_start();
    break;
  case CALOR_PART_THREAD_END:
    /* It may have been cancelled in a call. */
    calor_io_abandon();
    calor_io_account_end_thread();
    break;
  case CALOR_PART_LEAVING:
    calor_io_account_report();
    break;
  default:
    break;
  }
}

void calor_io_warn_of_interface(const char *name)
{
  char text[sizeof CALOR_WIRE_IO_INTERFACE_WARNING + 16];

  if (!calor_trace_wants(CALOR_TRACE_IO))
    return;
  calor_text_append(calor_text_append(text, name), CALOR_WIRE_IO_INTERFACE_WARNING);
  calor_trace_warn(text);
}
