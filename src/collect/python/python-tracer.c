#include "python-tracer.h"

#include "intern-table.h"
#include "python-lines.h"
#include "python-merge.h"
#include "tracer/tracer-part.h"
#include "tracer/tracer-private.h"

#define UNKNOWN_FUNCTION "[Unknown Python function]"

enum {
  /* Of all that is kept here. A program may compile new code without end. */
  MAX_SIZE = 512 << 20,
  ENTRY_SIZE = 128, /* about what an entry takes, with its share of the tables */
};

typedef struct {
  guint64 key;
  char *name;
  const CalorScript *script;
  guint32 first_line;
  GArray *ranges;
} Code;

/* One instruction of one code object. */
typedef struct {
  const Code *code; /* NULL when it is unknown */
  guint32 line;
  guint32 stored; /* its id in the stream, while the recorder has had `n_flushes` */
  guint n_flushes;
} Place;

typedef struct {
  CalorRecorder *recorder;
  GHashTable *codes;          /* by key, for all processes */
  CalorInternTable addresses; /* a key and an instruction give the index of its place */
  GArray *places;
  GArray *python, *merged; /* CalorUnwoundFrame of the stack at hand */
  gsize size;
} Tracer;

static void free_code(gpointer data)
{
  Code *code = data;

  g_free(code->name);
  g_array_unref(code->ranges);
  g_free(code);
}

static gpointer create(CalorRecorder *recorder, void *shared)
{
  Tracer *tracer = g_new0(Tracer, 1);

  tracer->recorder = recorder;
  tracer->codes = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_code);
  tracer->places = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Place)), 1);
  tracer->python = g_array_new(FALSE, FALSE, sizeof(CalorUnwoundFrame));
  tracer->merged = g_array_new(FALSE, FALSE, sizeof(CalorUnwoundFrame));
  return tracer;
}

static void free_tracer(gpointer data)
{
  Tracer *tracer = data;

  g_hash_table_unref(tracer->codes);
  calor_intern_table_clear(&tracer->addresses);
  g_array_unref(tracer->places);
  g_array_unref(tracer->python);
  g_array_unref(tracer->merged);
  g_free(tracer);
}

static gboolean make_room(Tracer *tracer, gsize size)
{
  tracer->size += size + ENTRY_SIZE;
  if (tracer->size > MAX_SIZE)
    calor_recorder_log(tracer->recorder, CALOR_LOG_WARNING,
                       "too much different Python code ran to name all of it; the rest is shown "
                       "as " UNKNOWN_FUNCTION);
  return tracer->size <= MAX_SIZE;
}

/* Returns whether the arrays fill the body exactly. */
static gboolean locate_arrays(const CalorWirePythonCode *wire, const guint8 *body, gsize size,
                              const guint8 **starts)
{
  gsize offset = sizeof *wire;

  for (int i = 0; i < CALOR_PYTHON_N_ARRAYS; i++) {
    CalorWirePythonArray array = wire->arrays[i];
    gboolean is_credible = i == CALOR_PYTHON_LINES
                               ? array.width == 1 && array.length <= CALOR_WIRE_MAX_LINE_TABLE
                               : (array.width == 1 || array.width == 2 || array.width == 4)
                                     && array.length <= CALOR_WIRE_MAX_PYTHON_NAME;
    if (!is_credible || (gsize)array.length * array.width > size - offset)
      return FALSE;
    starts[i] = body + offset;
    offset += (gsize)array.length * array.width;
  }
  return offset == size;
}

static char *text_of(const CalorWirePythonCode *wire, const guint8 **starts, int index)
{
  return calor_python_text(starts[index], wire->arrays[index].length, wire->arrays[index].width);
}

static gboolean on_code(Tracer *tracer, const CalorProcess *process, const guint8 *body, gsize size)
{
  CalorWirePythonCode wire;
  const guint8 *starts[CALOR_PYTHON_N_ARRAYS];

  if (size < sizeof wire)
    return FALSE;
  memcpy(&wire, body, sizeof wire);
  if (wire.key == 0 || !locate_arrays(&wire, body, size, starts))
    return FALSE;
  if (g_hash_table_contains(tracer->codes, &wire.key) || !make_room(tracer, size))
    return TRUE;

  g_autofree char *file = text_of(&wire, starts, CALOR_PYTHON_FILE);
  Code *code = g_new(Code, 1);
  *code = (Code){
    .key = wire.key,
    .name = text_of(&wire, starts, CALOR_PYTHON_NAME),
    .script = calor_module_cache_script(tracer->recorder->options.modules, process->pid,
                                        process->start_ns, file),
    .first_line = MAX(wire.first_line, 0),
    .ranges = calor_python_lines_decode(starts[CALOR_PYTHON_LINES],
                                        wire.arrays[CALOR_PYTHON_LINES].length, wire.first_line),
  };
  g_hash_table_insert(tracer->codes, &code->key, code);
  return TRUE;
}

static gboolean on_stack(Tracer *tracer, CalorProcess *process, const guint8 *body, gsize size)
{
  CalorWirePythonStack wire;

  if (size < sizeof wire)
    return FALSE;
  memcpy(&wire, body, sizeof wire);

  gsize n_frames = (size - sizeof wire) / sizeof(CalorWirePythonFrame);
  return n_frames <= CALOR_WIRE_MAX_PYTHON_FRAMES
         && calor_tracer_define_python_stack(tracer->recorder, process, &wire, body + sizeof wire,
                                             n_frames);
}

static gboolean receive(gpointer self, CalorProcess *process, CalorThread *thread,
                        const CalorChannelMessage *message)
{
  gsize size = message->header.body_size;
  guint32 kind = 0;

  memcpy(&kind, message->body, MIN(size, sizeof kind));
  if (kind == CALOR_WIRE_PYTHON_CODE)
    return on_code(self, process, message->body, size);
  return kind == CALOR_WIRE_PYTHON_STACK && on_stack(self, process, message->body, size);
}

static guint32 find_place(Tracer *tracer, CalorWirePythonFrame frame)
{
  guint32 index = calor_intern_lookup(&tracer->addresses, frame.code, frame.place);
  const Code *code = index == 0 ? g_hash_table_lookup(tracer->codes, &frame.code) : NULL;

  if (!code || !make_room(tracer, 0))
    return index;

  /* A module starts before its first line. */
  Place place = { code, calor_python_lines_find(code->ranges, frame.place) };
  if (frame.place == 0 && place.line == 0)
    place.line = code->first_line;
  g_array_append_val(tracer->places, place);
  return calor_intern(&tracer->addresses, frame.code, frame.place);
}

gboolean calor_python_add_frames(CalorRecorder *recorder, GArray *frames, const guint8 *wire_frames,
                                 gsize n_wire_frames)
{
  Tracer *tracer =
      n_wire_frames > 0 ? calor_tracer_part_state(recorder, &calor_python_tracer) : NULL;
  if (!tracer)
    return FALSE;

  CalorModule *module = calor_module_cache_python(recorder->options.modules);
  g_array_set_size(tracer->python, n_wire_frames);
  for (gsize i = 0; i < n_wire_frames; i++) {
    CalorWirePythonFrame wire;
    memcpy(&wire, wire_frames + i * sizeof wire, sizeof wire);
    g_array_index(tracer->python, CalorUnwoundFrame, i) =
        wire.code != 0 ? (CalorUnwoundFrame){ module, find_place(tracer, wire) }
                       : (CalorUnwoundFrame){ .stack_pointer = wire.place };
  }
  calor_python_merge(frames, tracer->python, tracer->merged);

  /* The native frames beyond a cut are no callers of what is left. */
  gboolean is_cut = n_wire_frames == CALOR_WIRE_MAX_PYTHON_FRAMES;
  const CalorUnwoundFrame *merged = (const CalorUnwoundFrame *)tracer->merged->data;
  guint n_frames = tracer->merged->len;
  while (is_cut && n_frames > 1 && merged[n_frames - 1].module != module)
    n_frames--;
  g_array_append_vals(g_array_set_size(frames, 0), merged, n_frames);
  return is_cut;
}

static guint32 write_frame(CalorStreamWriter *writer, const Place *place)
{
  const Code *code = place->code;

  if (!code)
    return calor_stream_writer_named_frame(writer, CALOR_FRAME_INTERPRETED, UNKNOWN_FUNCTION, "",
                                           0);

  const CalorScriptInfo script = { code->script->hash, code->first_line, code->script->is_edited };
  return calor_stream_writer_script_frame(writer, CALOR_FRAME_INTERPRETED, code->name,
                                          code->script->path, place->line, &script);
}

guint32 calor_python_store_frame(CalorRecorder *recorder, guint64 address)
{
  const Tracer *tracer = calor_tracer_part_state(recorder, &calor_python_tracer);
  Place *place = &g_array_index(tracer->places, Place, address);

  if (place->stored == 0 || place->n_flushes != recorder->n_flushes) {
    place->stored = write_frame(recorder->options.writer, place);
    place->n_flushes = recorder->n_flushes;
  }
  return place->stored;
}

const CalorTracerPart calor_python_tracer = {
  .feature = CALOR_TRACE_FORKS,
  .message_kind = CALOR_WIRE_PYTHON,
  .create = create,
  .receive = receive,
  .free = free_tracer,
};
