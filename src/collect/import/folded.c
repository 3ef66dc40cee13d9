/* Folded stacks: a line is "ROOT;...;LEAF COUNT". They have no times, threads or modules. */
#include "importer-private.h"

#include "hardware-events.h"
#include "import-format.h"

#include <math.h>

/* The event that counts of no known unit are stored as. */
#define COUNT_NAME "count"
/* Over a year in nanoseconds, and far from where a sum overflows. */
#define MAX_AMOUNT 0x1p55

typedef struct {
  CalorImport *import;
  guint32 object;
  guint64 n_lines, n_stacks, n_with_two_counts;
} Reader;

static guint32 intern_stack(CalorStreamWriter *writer, char *names)
{
  guint32 stack = 0;

  for (char *name; (name = strsep(&names, ";"));) {
    g_strstrip(name);
    if (name[0] != '\0' || (!names && stack == 0))
      stack = calor_stream_writer_stack(
          writer, stack,
          calor_stream_writer_named_frame(writer, CALOR_FRAME_IMPORTED,
                                          name[0] != '\0' ? name : "[Unknown]", "", 0));
  }
  return stack;
}

static gboolean refuse_line(const Reader *reader, const char *fault, GError **error)
{
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "line %" G_GUINT64_FORMAT " %s",
              reader->n_lines, fault);
  return FALSE;
}

static gboolean add_stack(Reader *reader, char *names, double count, GError **error)
{
  CalorImport *import = reader->import;
  gboolean is_time = import->options->count_ns > 0;
  double amount = is_time ? round(count * import->options->count_ns) : count, other = 0;

  if (amount >= MAX_AMOUNT)
    return refuse_line(reader, "has a count that is too large; check it, and -count-unit", error);
  if (amount != floor(amount))
    return refuse_line(reader, "has a fraction for its count; say what it is with -count-unit",
                       error);

  g_autofree char *copy = g_strdup(names);
  reader->n_with_two_counts += calor_folded_split(copy, &other) == CALOR_FOLDED_STACK;
  reader->n_stacks++;
  if (amount == 0)
    return TRUE;

  const gint64 value = (gint64)amount;
  const CalorEvent event = {
    .start_ns = import->start_ns,
    .cpu = CALOR_NO_CPU,
    .stack = intern_stack(import->writer, names),
    .object = reader->object,
    .values = &value,
  };
  calor_stream_writer_add_event(import->writer,
                                is_time ? &calor_event_sample : &calor_event_event_sample, &event);
  return calor_import_advance(import, error);
}

static gboolean read_lines(Reader *reader, GError **error)
{
  g_autoptr(GDataInputStream) input = g_data_input_stream_new(reader->import->input);
  g_autoptr(GError) failure = NULL;

  g_data_input_stream_set_newline_type(input, G_DATA_STREAM_NEWLINE_TYPE_ANY);
  for (;;) {
    gsize length = 0;
    g_autofree char *line = g_data_input_stream_read_line(input, &length, NULL, &failure);
    double count = 0;

    if (!line)
      break;
    reader->n_lines++;

    gboolean is_text = strlen(line) == length;
    CalorFoldedLine kind = is_text ? calor_folded_split(line, &count) : CALOR_FOLDED_MALFORMED;
    if (kind == CALOR_FOLDED_STACK && !add_stack(reader, line, count, error))
      return FALSE;
    if (kind != CALOR_FOLDED_MALFORMED)
      continue;
    g_autofree char *next = g_data_input_stream_read_line(input, NULL, NULL, NULL);
    if (next || reader->n_stacks == 0)
      return refuse_line(
          reader, "does not end in a count, as main;solve 120 does; mend or remove it", error);
    calor_import_warn(reader->import,
                      "the imported file is cut in its last line, %" G_GUINT64_FORMAT
                      ", which is left out",
                      reader->n_lines);
  }
  if (!failure)
    return TRUE;
  g_propagate_error(error, g_steal_pointer(&failure));
  return FALSE;
}

gboolean calor_import_folded(CalorImport *import, GError **error)
{
  CalorManifest *manifest = import->manifest;
  Reader reader = { import };

  manifest->has_stacks = manifest->lacks_timeline = TRUE;
  manifest->lacks_cpu_time = import->options->count_ns <= 0;
  if (manifest->lacks_cpu_time)
    reader.object =
        calor_stream_writer_add_object(import->writer, CALOR_OBJECT_TYPE_EVENT, COUNT_NAME, 0, 0);
  if (!read_lines(&reader, error))
    return FALSE;
  if (import->n_events == 0) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                "it holds no stack with a count above 0; profile again, for longer");
    return FALSE;
  }

  calor_import_warn(import, "folded stacks hold names and sums alone, so Elapsed Time, threads, "
                            "Samples, Whole Stacks, spin and overhead, modules, source lines and "
                            "the timeline are not known");
  if (manifest->lacks_cpu_time)
    calor_import_warn(import, "CPU Time is not known, as the counts of folded stacks have no unit; "
                              "they are the event \"" COUNT_NAME "\". To read them as time, import "
                              "with -count-unit: us for Calor's own, or a sampling rate such as "
                              "99Hz");
  if (reader.n_stacks > 1 && reader.n_with_two_counts == reader.n_stacks)
    calor_import_warn(import, "every line ends in two numbers, as in a difference of two profiles, "
                              "and the first was taken as a part of the name; import each profile "
                              "on its own, and compare the results");
  return TRUE;
}
