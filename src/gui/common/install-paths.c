#include "install-paths.h"

static const struct {
  const char *installed, *built;
  gboolean goes_with_collector;
} paths[] = {
  [CALOR_PATH_COLLECTOR] = { "calor", "../cli/calor", TRUE },
  [CALOR_PATH_DEMO] = { "../libexec/calor/calor-demo", "../demo/calor-demo", TRUE },
  [CALOR_PATH_SPARSE_DEMO] = { "../libexec/calor/calor-demo-sparse", "../demo/calor-demo-sparse",
                               TRUE },
  [CALOR_PATH_DEMO_SOURCES] = { "../share/calor/demo", "../demo", TRUE },
  [CALOR_PATH_LOCALES] = { "../share/locale", "../../po" },
  [CALOR_PATH_SCHEMAS] = { "../share/calor/schemas", "../../data" },
};

char *calor_install_path(CalorInstallPath which)
{
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  const char *prefix = paths[which].goes_with_collector ? g_getenv("CALOR_COLLECTOR_PREFIX") : NULL;
  g_autofree char *dir =
      prefix ? g_build_filename(prefix, "bin", NULL) : g_path_get_dirname(self ? self : ".");
  g_autofree char *installed = g_canonicalize_filename(paths[which].installed, dir);
  g_autofree char *built = g_canonicalize_filename(paths[which].built, dir);

  if (!g_file_test(installed, G_FILE_TEST_EXISTS) && g_file_test(built, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&built);
  return g_steal_pointer(&installed);
}
