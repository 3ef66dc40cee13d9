#include "relay.h"

#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <unistd.h>

#define STATUS_PREFIX "calor: "

enum {
  MAX_LINE_LENGTH = 4096,
  MAX_LINES = 1000,
  PUMP_SIZE = 64 << 10,
};

struct CalorRelay {
  CalorShell *shell;
  GThread *input_thread, *output_thread, *error_thread;
  GCancellable *stop_input, *stop_output, *has_ended;
  int end_fd;
  GPtrArray *lines;
  int n_writing, n_writes; /* atomic */
};

static gpointer pass_input(gpointer data)
{
  CalorRelay *relay = data;
  g_autoptr(GInputStream) own = g_unix_input_stream_new(STDIN_FILENO, FALSE);

  g_output_stream_splice(relay->shell->input, own, G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET,
                         relay->stop_input, NULL);
  return NULL;
}

static void note_lines(CalorRelay *relay, GString *line, const char *bytes, gssize size)
{
  for (gssize i = 0; i < size; i++) {
    if (bytes[i] != '\n' && line->len < MAX_LINE_LENGTH)
      g_string_append_c(line, bytes[i]);
    if (bytes[i] != '\n')
      continue;
    if (g_str_has_prefix(line->str, STATUS_PREFIX) && relay->lines->len < MAX_LINES)
      g_ptr_array_add(relay->lines, g_strdup(line->str + strlen(STATUS_PREFIX)));
    g_string_truncate(line, 0);
  }
}

/* With no `line` to note them in, it ends when the reader of `fd` has left, as the target is to. */
static void pump(CalorRelay *relay, GInputStream *from, int fd, GString *line)
{
  g_autoptr(GOutputStream) own = g_unix_output_stream_new(fd, FALSE);
  char bytes[PUMP_SIZE];
  gssize size;

  while ((size = g_input_stream_read(from, bytes, sizeof bytes, relay->stop_output, NULL)) > 0) {
    g_atomic_int_inc(&relay->n_writing);
    gboolean is_written =
        g_output_stream_write_all(own, bytes, size, NULL, relay->stop_output, NULL);
    g_atomic_int_inc(&relay->n_writes);
    g_atomic_int_add(&relay->n_writing, -1);
    if (line)
      note_lines(relay, line, bytes, size);
    else if (!is_written)
      break;
  }
  g_input_stream_close(from, NULL, NULL);
}

/* A buffered stream would hold back what it has until more comes. */
static gpointer pass_output(gpointer data)
{
  CalorRelay *relay = data;
  gsize size = 0;
  const void *bytes =
      g_buffered_input_stream_peek_buffer(G_BUFFERED_INPUT_STREAM(relay->shell->output), &size);
  g_autoptr(GInputStream) buffered = g_memory_input_stream_new_from_data(bytes, (gssize)size, NULL);

  pump(relay, buffered, STDOUT_FILENO, NULL);
  pump(relay, g_subprocess_get_stdout_pipe(relay->shell->process), STDOUT_FILENO, NULL);
  return NULL;
}

static gpointer pass_errors(gpointer data)
{
  CalorRelay *relay = data;
  g_autoptr(GString) line = g_string_new(NULL);

  pump(relay, relay->shell->errors, STDERR_FILENO, line);
  g_cancellable_cancel(relay->has_ended);
  return NULL;
}

CalorRelay *calor_relay_new(CalorShell *shell)
{
  CalorRelay *relay = g_new0(CalorRelay, 1);

  relay->shell = shell;
  relay->stop_input = g_cancellable_new();
  relay->stop_output = g_cancellable_new();
  relay->has_ended = g_cancellable_new();
  relay->end_fd = g_cancellable_get_fd(relay->has_ended);
  relay->lines = g_ptr_array_new();
  relay->input_thread = g_thread_new("calor-input", pass_input, relay);
  relay->output_thread = g_thread_new("calor-output", pass_output, relay);
  relay->error_thread = g_thread_new("calor-errors", pass_errors, relay);
  return relay;
}

int calor_relay_end_fd(const CalorRelay *relay)
{
  return relay->end_fd;
}

gboolean calor_relay_was_idle(CalorRelay *relay)
{
  gboolean is_writing = g_atomic_int_get(&relay->n_writing) > 0;

  return g_atomic_int_exchange(&relay->n_writes, 0) == 0 && !is_writing;
}

char **calor_relay_finish(CalorRelay *relay, gboolean waits)
{
  g_cancellable_cancel(relay->stop_input);
  if (!waits) {
    g_subprocess_force_exit(relay->shell->process);
    g_cancellable_cancel(relay->stop_output);
  }
  g_thread_join(relay->input_thread);
  g_thread_join(relay->output_thread);
  g_thread_join(relay->error_thread);

  g_ptr_array_add(relay->lines, NULL);
  char **lines = (char **)g_ptr_array_free(relay->lines, FALSE);
  g_cancellable_release_fd(relay->has_ended);
  g_object_unref(relay->has_ended);
  g_object_unref(relay->stop_output);
  g_object_unref(relay->stop_input);
  g_free(relay);
  return lines;
}
