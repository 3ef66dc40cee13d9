/* Decodes the columns of a record of events, which is most of the work of reading a stream. */
#pragma once

#include "stream-reader.h"

/* Appends `count` events, or fails `fields`. The record's stacks count from after `stack_base`. */
void calor_event_columns_read(const CalorStream *stream, guint32 stack_base, CalorEventTable *table,
                              guint32 count, CalorCursor *fields);
