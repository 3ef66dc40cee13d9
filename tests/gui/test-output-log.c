#include "output-log.h"

#include <unistd.h>

/* Everything that is taken in small steps, after a program has written `text` so many times. */
static char *pass_through(const char *text, gsize length, guint n_times, gsize step_bytes)
{
  int fd;
  CalorOutputLog *log = calor_output_log_new(&fd, NULL);
  GString *all = g_string_new(NULL);

  for (guint i = 0; i < n_times; i++)
    g_assert_cmpint(write(fd, text, length), ==, length);
  close(fd);
  while (calor_output_log_has_writer(log))
    g_usleep(1000);
  for (char *part; (part = calor_output_log_take(log, step_bytes)); g_free(part))
    g_string_append(all, part);
  calor_output_log_free(log);
  return g_string_free(all, FALSE);
}

static void test_plain_text(void)
{
  static const char text[] = "\033[1;31mré€d\033[0m\r\n10%\r20%\n\xff\0end\xc3";
  g_autofree char *taken = pass_through(text, sizeof text - 1, 1, 4);

  g_assert_cmpstr(taken, ==, "ré€d\n10%\n20%\n\uFFFDend\uFFFD");
}

static void test_flood_is_bounded(void)
{
  g_autofree char *block = g_strnfill(4000, 'x');
  g_autofree char *taken = pass_through(block, strlen(block), 1000, 16384);

  g_assert_cmpuint(strlen(taken), <, 2 * CALOR_OUTPUT_LIMIT_BYTES + 100);
  g_assert_nonnull(strstr(taken, "of output left out]\n"));
  g_assert_cmpuint(strlen(strrchr(taken, '\n')), <=, 1001);
}

static void test_last_status(void)
{
  static const char text[] = "calor: first\nno newline, then calor: the cause\nmore\n";
  int fd;
  CalorOutputLog *log = calor_output_log_new(&fd, NULL);

  g_assert_cmpint(write(fd, text, strlen(text)), >, 0);
  g_autofree char *status = calor_output_log_find_last(log, "calor: ");
  g_assert_cmpstr(status, ==, "the cause");
  calor_output_log_free(log);
  close(fd);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/output-log/plain-text", test_plain_text);
  g_test_add_func("/output-log/flood-is-bounded", test_flood_is_bounded);
  g_test_add_func("/output-log/last-status", test_last_status);
  return g_test_run();
}
