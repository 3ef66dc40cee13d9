/* Events in the JSON format that Perfetto and Chrome's trace viewer read. */
#pragma once

#include "format.h"

/* Times are rounded down to this. It is exact as a binary fraction of a microsecond, so that no
 * reader's sum of a start and a duration makes a slice stick out of its parent. */
#define CALOR_TRACE_TICK_NS 125

/* Starts as `{ stream }`. */
typedef struct {
  FILE *stream;
  gboolean has_events, has_arguments;
} CalorTraceWriter;

typedef struct {
  guint process, row; /* the format's pid and tid */
} CalorTracePlace;

void calor_trace_open(CalorTraceWriter *writer);
/* `description` and the strings of `warnings` go into the file's metadata. */
void calor_trace_close(CalorTraceWriter *writer, const char *description,
                       const GPtrArray *warnings);

/* Each of these begins an event, which calor_trace_end() ends. */
void calor_trace_begin(CalorTraceWriter *writer, char phase, const char *category, const char *name,
                       CalorTracePlace place, guint64 time_ns);
/* The slices of a row have to be nested or apart, and the outer come first. */
void calor_trace_begin_slice(CalorTraceWriter *writer, const char *category, const char *name,
                             CalorTracePlace place, CalorTimeSpan span);

/* Arguments, which come after any other field. NULL, an empty text and NAN are left out. */
void calor_trace_add_text(CalorTraceWriter *writer, const char *name, const char *text);
void calor_trace_add_number(CalorTraceWriter *writer, const char *name, double number);
void calor_trace_end(CalorTraceWriter *writer);

/* Names the process when the row is 0. */
void calor_trace_name(CalorTraceWriter *writer, CalorTracePlace place, const char *name);
