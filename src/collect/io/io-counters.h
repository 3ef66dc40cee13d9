/* What /proc says of the input and output of a running process. */
#pragma once

#include "recorder/recording.h"
#include "wire-io.h"

/* As CalorWireIoReading.own. Returns FALSE when the process is gone, or not the caller's to read.
 */
gboolean calor_io_counters_read(guint32 pid, const CalorWireIoShared *shared,
                                const CalorWireIoTally *tally, CalorWireIoCounters *own);

/* Warns if the path of a mapping, or a text that lists several, is of an asynchronous queue. */
void calor_io_warn_of_queues(CalorRecorder *recorder, const char *mappings);
