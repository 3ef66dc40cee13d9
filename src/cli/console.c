#include "console.h"

#include "shell-quote.h"
#include "terminal-text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
  USUAL_TERMINAL_WIDTH = 80
};

typedef struct {
  const char *program, *prefix;
  gboolean is_vtune;
} Manner;

static const Manner manners[] = {
  { "calor", "calor: " },
  { "vtune", "vtune: ", TRUE },
  { "amplxe-cl", "amplxe: ", TRUE },
  { "inspxe-cl", "amplxe: ", TRUE },
};

static const Manner *manner = manners;

void calor_console_init(const char *program)
{
  for (guint i = 0; program && i < G_N_ELEMENTS(manners); i++) {
    if (g_str_equal(basename(program), manners[i].program))
      manner = &manners[i];
  }
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
    if (fcntl(fd, F_GETFD) < 0)
      open("/", O_PATH | O_CLOEXEC);
  }
}

FILE *calor_console_summary_stream(gboolean is_quiet)
{
  return manner->is_vtune ? stdout : is_quiet ? NULL : stderr;
}

void calor_console_survive_closed_pipes(void)
{
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

void calor_console_say(const char *format, ...)
{
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);

  /* In one write, since the target writes there too. */
  g_autoptr(GString) line = g_string_new(manner->prefix);
  calor_terminal_append(line, text);
  g_string_append_c(line, '\n');
  fputs(line->str, stderr);
}

CalorExit calor_console_fail(CalorExit status, const GError *error)
{
  calor_console_say("%s", error->message);
  return status;
}

char *calor_console_quote(const char *text)
{
  static const char safe[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+,-./:=@_";
  g_autoptr(GString) shown = g_string_new(NULL);

  calor_terminal_append(shown, text);
  if (g_str_equal(shown->str, text))
    return calor_word_quote(text);

  GString *word = g_string_new("$'");
  for (const char *at = text; *at; at++)
    g_string_append_printf(word, strchr(safe, *at) ? "%c" : "\\%03o", (guchar)*at);
  return g_string_free(g_string_append_c(word, '\''), FALSE);
}

void calor_console_say_where(const char *what, const char *report, const char *result)
{
  g_autofree char *word = calor_console_quote(result);
  calor_console_say("%s stored; read it with: %s -report %s -r %s", what, manner->program, report,
                    word);
}

CalorOutput calor_console_output(FILE *stream)
{
  struct winsize size;
  CalorOutput output = { .stream = stream, .delimiter = manner->is_vtune ? '\t' : ',' };

  output.is_terminal = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0;
  if (output.is_terminal)
    output.width = size.ws_col ? size.ws_col : USUAL_TERMINAL_WIDTH;
  return output;
}

CalorExit calor_console_close(FILE *stream, const char *name)
{
  /* A stream forgets why it failed, and errno may have changed since: one more write asks again. */
  gboolean has_failed = ferror(stream);
  if (has_failed)
    fputc('\n', stream);
  int cause = fclose(stream) ? errno : has_failed ? EIO : 0;

  if (!cause || cause == EPIPE)
    return CALOR_EXIT_DONE;
  calor_console_say("cannot write %s: %s; it is incomplete", name, strerror(cause));
  return CALOR_EXIT_FAILED;
}
