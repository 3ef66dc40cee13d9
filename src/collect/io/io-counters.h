/* What /proc says of the input and output of a running process. */
#pragma once

#include "wire-io.h"

#include <glib.h>

/* As CalorWireIoReading.own. Returns FALSE when the process is gone, or not the caller's to read.
 */
gboolean calor_io_counters_read(guint32 pid, const CalorWireIoShared *shared,
                                const CalorWireIoTally *tally, CalorWireIoCounters *own);

/* The name of an asynchronous interface that the process has a queue of, or NULL. */
const char *calor_io_find_interface(guint32 pid);
