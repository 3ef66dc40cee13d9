/* Reads a result as the reports and the window do. It opens or is refused, and every query ends. */
#pragma once

#include <glib.h>

/* Asking everything would take too long, so `choice` picks a report, a format and a grouping, and
 * whether the result is compared with itself. */
void fuzz_read_result(const char *dir, guint32 choice);
