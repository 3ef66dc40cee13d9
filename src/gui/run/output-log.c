#include "output-log.h"

#include "metric.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum {
  ESCAPE = 0x1b,
  MAX_LINE_BYTES = 1000, /* a text view lays out a longer line slowly */
  READ_BYTES = 16 * 1024,
  TAIL_BYTES = 8 * 1024,
};

typedef enum {
  IN_TEXT,
  AFTER_RETURN,
  AFTER_ESCAPE,
  IN_CONTROL_SEQUENCE,
} State;

struct CalorOutputLog {
  int fd;
  GThread *thread;
  GCancellable *stop;

  GMutex mutex;
  GString *pending, *tail;
  guint64 n_dropped_bytes;
  State state;
  gsize line_bytes;
  gboolean has_writer;
};

static gboolean continues_character(char c)
{
  return (c & 0xc0) == 0x80;
}

static void append(CalorOutputLog *log, char c)
{
  if (c != '\n' && log->line_bytes >= MAX_LINE_BYTES + (continues_character(c) ? 3 : 0)) {
    g_string_append_c(log->pending, '\n');
    log->line_bytes = 0;
  }
  g_string_append_c(log->pending, c);
  log->line_bytes = c == '\n' ? 0 : log->line_bytes + 1;
}

/* Colours and cursor movements go; a carriage return starts a new line. */
static State filter(CalorOutputLog *log, char c)
{
  if (log->state == AFTER_ESCAPE && c != '\n')
    return c == '[' ? IN_CONTROL_SEQUENCE : IN_TEXT;
  if (log->state == IN_CONTROL_SEQUENCE && c != '\n')
    return c >= ' ' && c < '@' ? IN_CONTROL_SEQUENCE : IN_TEXT;
  if (c == '\r')
    return AFTER_RETURN;
  if (log->state == AFTER_RETURN && c != '\n' && log->line_bytes > 0)
    append(log, '\n');
  if (c == '\n' || c == '\t' || !g_ascii_iscntrl(c))
    append(log, c);
  return c == ESCAPE ? AFTER_ESCAPE : IN_TEXT;
}

/* Cuts in large steps, so that each byte is moved about once. */
static gsize keep_end(GString *text, gsize limit)
{
  if (text->len < 2 * limit)
    return 0;

  gsize excess = text->len - limit;
  const char *newline = memchr(text->str + excess, '\n', limit);
  if (newline)
    excess = (gsize)(newline - text->str) + 1;
  g_string_erase(text, 0, (gssize)excess);
  return excess;
}

/* With the mutex held. Returns whether there was anything. */
static gboolean read_some(CalorOutputLog *log)
{
  char bytes[READ_BYTES];
  gssize length = read(log->fd, bytes, sizeof bytes);
  gsize start = log->pending->len;

  if (length == 0 || (length < 0 && errno != EAGAIN && errno != EINTR))
    log->has_writer = FALSE;
  for (gssize i = 0; i < length; i++)
    log->state = filter(log, bytes[i]);
  g_string_append(log->tail, log->pending->str + start);
  keep_end(log->tail, TAIL_BYTES);
  log->n_dropped_bytes += keep_end(log->pending, CALOR_OUTPUT_LIMIT_BYTES);
  return length > 0;
}

static gpointer read_all(gpointer data)
{
  CalorOutputLog *log = data;
  GPollFD fds[2] = { { log->fd, G_IO_IN } };
  gboolean has_writer = g_cancellable_make_pollfd(log->stop, &fds[1]);

  while (has_writer && !g_cancellable_is_cancelled(log->stop)) {
    g_poll(fds, G_N_ELEMENTS(fds), -1);
    g_mutex_lock(&log->mutex);
    read_some(log);
    has_writer = log->has_writer;
    g_mutex_unlock(&log->mutex);
  }
  g_cancellable_release_fd(log->stop);
  return NULL;
}

/* A terminal and not a pipe, into which the C library would hold lines back until the end. */
CalorOutputLog *calor_output_log_new(int *program_fd, GError **error)
{
  int fd = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
  struct termios modes;
  char name[64];

  *program_fd = fd >= 0 && unlockpt(fd) == 0 && ptsname_r(fd, name, sizeof name) == 0
                    ? open(name, O_WRONLY | O_NOCTTY | O_CLOEXEC)
                    : -1;
  if (*program_fd < 0) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                _("cannot open a terminal for the application’s output: %s"), g_strerror(errno));
    if (fd >= 0)
      close(fd);
    return NULL;
  }
  if (tcgetattr(*program_fd, &modes) == 0) {
    cfmakeraw(&modes);
    tcsetattr(*program_fd, TCSANOW, &modes);
  }
  ioctl(fd, TIOCSWINSZ, &(struct winsize){ .ws_row = 24, .ws_col = 100 });

  CalorOutputLog *log = g_new0(CalorOutputLog, 1);
  log->fd = fd;
  log->stop = g_cancellable_new();
  log->pending = g_string_new(NULL);
  log->tail = g_string_new(NULL);
  log->has_writer = TRUE;
  g_mutex_init(&log->mutex);
  log->thread = g_thread_new("output", read_all, log);
  return log;
}

void calor_output_log_free(CalorOutputLog *log)
{
  g_cancellable_cancel(log->stop);
  g_thread_join(log->thread);
  close(log->fd);
  g_object_unref(log->stop);
  g_string_free(log->pending, TRUE);
  g_string_free(log->tail, TRUE);
  g_mutex_clear(&log->mutex);
  g_free(log);
}

/* How much can be taken without cutting a character that may yet be completed. */
static gsize whole_length(const CalorOutputLog *log, gsize max_bytes)
{
  const char *text = log->pending->str;
  gsize length = MIN(log->pending->len, max_bytes);
  const char *last = g_utf8_find_prev_char(text, text + length);
  gboolean has_more = log->has_writer || length < log->pending->len;

  if (has_more && last && g_utf8_get_char_validated(last, text + length - last) == (gunichar)-2)
    return (gsize)(last - text);
  return length;
}

char *calor_output_log_take(CalorOutputLog *log, gsize max_bytes)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&log->mutex);
  gsize length = whole_length(log, max_bytes);

  if (length == 0)
    return NULL;

  g_autofree char *text = g_utf8_make_valid(log->pending->str, (gssize)length);
  g_string_erase(log->pending, 0, (gssize)length);
  if (log->n_dropped_bytes == 0)
    return g_steal_pointer(&text);

  g_autofree char *size = calor_value_format((double)log->n_dropped_bytes, CALOR_UNIT_BYTES);
  g_autofree char *gap = g_strdup_printf(_("[%s of output left out]"), size);
  log->n_dropped_bytes = 0;
  return g_strconcat("\n", gap, "\n", text, NULL);
}

/* With the mutex held. The terminal buffers a few reads' worth; more than that is a flood. */
static void catch_up(CalorOutputLog *log)
{
  for (guint i = 0; i < 64 && read_some(log);)
    i++;
}

char *calor_output_log_find_last(CalorOutputLog *log, const char *prefix)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&log->mutex);

  catch_up(log);
  const char *found = g_strrstr(log->tail->str, prefix);
  if (!found)
    return NULL;
  found += strlen(prefix);
  return g_utf8_make_valid(found, (gssize)strcspn(found, "\n"));
}

gboolean calor_output_log_has_writer(CalorOutputLog *log)
{
  g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&log->mutex);

  catch_up(log);
  return log->has_writer;
}
