#include "trace-writer.h"

static guint64 round_time(guint64 time_ns)
{
  return time_ns - time_ns % CALOR_TRACE_TICK_NS;
}

static void write_time(FILE *stream, const char *name, guint64 time_ns)
{
  fprintf(stream, ",\"%s\":%" G_GUINT64_FORMAT ".%03u", name, time_ns / 1000,
          (guint)(time_ns % 1000));
}

void calor_trace_open(CalorTraceWriter *writer)
{
  fputs("{\"traceEvents\":[", writer->stream);
}

void calor_trace_close(CalorTraceWriter *writer, const char *description, const GPtrArray *warnings)
{
  fputs("\n],\"otherData\":{\"version\":\"Calor " CALOR_VERSION "\",\"description\":",
        writer->stream);
  calor_json_write_string(writer->stream, description);
  fputs(",\"warnings\":", writer->stream);
  calor_json_write_strings(writer->stream, warnings);
  fputs("}}\n", writer->stream);
}

void calor_trace_begin(CalorTraceWriter *writer, char phase, const char *category, const char *name,
                       CalorTracePlace place, guint64 time_ns)
{
  fprintf(writer->stream, "%s\n{\"ph\":\"%c\",\"cat\":\"%s\",\"pid\":%u,\"tid\":%u,\"name\":",
          writer->has_events ? "," : "", phase, category, place.process, place.row);
  calor_json_write_string(writer->stream, name);
  write_time(writer->stream, "ts", round_time(time_ns));
  writer->has_events = TRUE;
  writer->has_arguments = FALSE;
}

void calor_trace_begin_slice(CalorTraceWriter *writer, const char *category, const char *name,
                             CalorTracePlace place, CalorTimeSpan span)
{
  calor_trace_begin(writer, 'X', category, name, place, span.start_ns);
  write_time(writer->stream, "dur", round_time(span.end_ns) - round_time(span.start_ns));
}

static void begin_argument(CalorTraceWriter *writer, const char *name)
{
  fprintf(writer->stream, "%s\"%s\":", writer->has_arguments ? "," : ",\"args\":{", name);
  writer->has_arguments = TRUE;
}

void calor_trace_add_text(CalorTraceWriter *writer, const char *name, const char *text)
{
  if (!text || !*text)
    return;
  begin_argument(writer, name);
  calor_json_write_string(writer->stream, text);
}

void calor_trace_add_number(CalorTraceWriter *writer, const char *name, double number)
{
  if (!isfinite(number))
    return;
  begin_argument(writer, name);
  calor_json_write_number(writer->stream, number, CALOR_UNIT_NUMBER);
}

void calor_trace_end(CalorTraceWriter *writer)
{
  fputs(writer->has_arguments ? "}}" : "}", writer->stream);
}

void calor_trace_name(CalorTraceWriter *writer, CalorTracePlace place, const char *name)
{
  calor_trace_begin(writer, 'M', "__metadata", place.row ? "thread_name" : "process_name", place,
                    0);
  calor_trace_add_text(writer, "name", name);
  calor_trace_end(writer);
}
