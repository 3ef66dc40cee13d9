/* A recorder over a temporary result, and what it wrote as text. */
#pragma once

#include "recorder/recording.h"
#include "result-dir.h"
#include "stream-reader.h"

#include <sys/mman.h>

typedef struct {
  char *dir;
  CalorResolver *resolver;
  CalorModuleCache *modules;
  CalorStreamWriter *writer;
  CalorRecorder *recorder;
  CalorStream *stream;
  CalorAgentLink *agent; /* borrowed, but for its channel; may be NULL */
} Recording;

static inline Recording recording_start_with(gboolean with_stacks, const CalorAgentLink *agent)
{
  Recording recording = { .dir = g_dir_make_tmp("calor-test-XXXXXX", NULL) };

  recording.resolver = calor_resolver_new(recording.dir, &(CalorResolverOptions){ 0 });
  recording.modules = calor_module_cache_new(recording.resolver, NULL);
  recording.writer = calor_stream_writer_new(recording.dir, 0, 0, NULL);
  recording.recorder = calor_recorder_new(
      &(CalorRecorderOptions){ recording.writer, recording.modules, with_stacks, .agent = agent });
  return recording;
}

static inline Recording recording_start(gboolean with_stacks)
{
  return recording_start_with(with_stacks, NULL);
}

/* Gives `agent` an empty channel that fits its settings, until the recording is cleared. */
static inline Recording recording_start_traced(CalorAgentLink *agent)
{
  agent->channel = mmap(NULL, calor_shared_size(&agent->settings), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

  Recording recording = recording_start_with(TRUE, agent);
  recording.agent = agent;
  return recording;
}

static inline const CalorStream *recording_read(Recording *recording)
{
  g_assert_true(calor_recorder_flush(recording->recorder, 0, NULL));

  g_autoptr(GPtrArray) paths = calor_stream_list(recording->dir, NULL);
  g_clear_pointer(&recording->stream, calor_stream_free);
  recording->stream = calor_stream_read(paths->pdata[0], NULL);
  g_assert_false(recording->stream->faults.is_cut);
  return recording->stream;
}

static inline void recording_clear(Recording *recording)
{
  g_clear_pointer(&recording->stream, calor_stream_free);
  calor_recorder_free(recording->recorder);
  calor_stream_writer_free(recording->writer);
  calor_resolver_free(recording->resolver);
  calor_module_cache_free(recording->modules);
  calor_result_dir_discard(recording->dir);
  g_free(recording->dir);
  if (recording->agent)
    munmap(recording->agent->channel, calor_shared_size(&recording->agent->settings));
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recording, recording_clear)

/* Root first: each frame's name, or the base name of its module. */
static inline void append_stack(GString *text, const CalorStream *stream, guint32 id)
{
  gssize start = (gssize)text->len;

  for (const CalorStack *stack; id != 0; id = stack->parent) {
    stack = &g_array_index(stream->stacks, CalorStack, id);
    const CalorFrame *frame = &g_array_index(stream->frames, CalorFrame, stack->frame);
    g_autofree char *name =
        frame->name ? g_strdup(frame->name)
                    : g_path_get_basename(
                        g_array_index(stream->modules, CalorModuleInfo, frame->module).path);
    g_string_insert(text, start, name);
    g_string_insert_c(text, start, ' ');
  }
}

/* A line for each event of a kind: its thread's name, its value in microseconds, its stack. */
static inline void assert_events(Recording *recording, const CalorEventKind *kind,
                                 const char *expected)
{
  const CalorStream *stream = recording_read(recording);
  const CalorEventTable *events = calor_stream_events(stream, kind);
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; events && i < events->n_events; i++) {
    guint32 thread = g_array_index(events->thread, guint32, i);
    g_string_append_printf(text, "%s %ld",
                           g_array_index(stream->threads, CalorThreadInfo, thread).name,
                           g_array_index((GArray *)events->values->pdata[0], gint64, i) / 1000);
    append_stack(text, stream, g_array_index(events->stack, guint32, i));
    g_string_append_c(text, '\n');
  }
  g_assert_cmpstr(text->str, ==, expected);
}
