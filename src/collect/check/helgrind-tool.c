#include "helgrind-tool.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define TOOL "helgrind-amd64-linux"
/* With its terminator. Valgrind reads no unit of a file in which it finds no such section. */
#define SECTION "debug_line"

static char *find_library(const char *valgrind)
{
  static const char *const places[] = { "libexec", "lib64", "lib", "lib/x86_64-linux-gnu" };
  g_autofree char *real = realpath(valgrind, NULL);

  if (g_getenv("VALGRIND_LIB"))
    return g_canonicalize_filename(g_getenv("VALGRIND_LIB"), NULL);
  for (gsize i = 0; real && i < G_N_ELEMENTS(places); i++) {
    g_autofree char *relative = g_build_filename("../..", places[i], "valgrind", TOOL, NULL);
    g_autofree char *tool = g_canonicalize_filename(relative, real);
    if (g_file_test(tool, G_FILE_TEST_IS_REGULAR))
      return g_path_get_dirname(tool);
  }
  return NULL;
}

static gboolean copy_tool(const char *from, const char *to)
{
  g_autofree char *bytes = NULL;
  gsize size = 0;

  if (!g_file_get_contents(from, &bytes, &size, NULL))
    return FALSE;
  for (char *next = bytes; (next = memmem(next, bytes + size - next, SECTION, sizeof SECTION));)
    *next = '_';
  return g_file_set_contents_full(to, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0700, NULL)
         && access(to, X_OK) == 0;
}

gboolean calor_helgrind_tool_copy(const char *valgrind, const char *folder)
{
  g_autofree char *library = find_library(valgrind);
  g_autoptr(GDir) dir = library ? g_dir_open(library, 0, NULL) : NULL;
  gboolean has_tool = FALSE;

  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    g_autofree char *from = g_build_filename(library, name, NULL);
    g_autofree char *to = g_build_filename(folder, name, NULL);
    if (g_str_equal(name, TOOL))
      has_tool = copy_tool(from, to);
    else if ((strstr(name, "helgrind") || strstr(name, "_core") || g_str_has_suffix(name, ".supp"))
             && symlink(from, to) != 0)
      return FALSE;
  }
  return has_tool;
}
