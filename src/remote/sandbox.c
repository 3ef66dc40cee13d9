#include "sandbox.h"

gboolean calor_is_sandboxed(void)
{
  return g_file_test("/.flatpak-info", G_FILE_TEST_EXISTS);
}

GStrv calor_command_on_host(const char *const *command)
{
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();

  /* With --watch-bus, the command is interrupted when flatpak-spawn is killed. */
  if (calor_is_sandboxed())
    g_strv_builder_add_many(words, "flatpak-spawn", "--host", "--watch-bus", NULL);
  g_strv_builder_addv(words, (const char **)command);
  return g_strv_builder_end(words);
}
