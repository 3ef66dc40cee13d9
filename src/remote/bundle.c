#include "bundle.h"

#include "agent-location.h"
#include "tar.h"

#include <glib/gstdio.h>
#include <stdlib.h>

#define TARBALL "calor-" CALOR_VERSION "-linux-x86_64.tar.gz"
/* The host's own glibc serves, since its loader goes with it. */
#define LIBRARY_LINE                                                                               \
  "^\\t(?!lib(?:anl|c|dl|m|pthread|resolv|rt|util)\\.so)([^/\\s]+) => (/.*) \\(0x"

enum {
  FINGERPRINT_DIGITS = 12
};

static GStatBuf status_of(const char *path)
{
  GStatBuf status;
  return g_stat(path, &status) == 0 ? status : (GStatBuf){ 0 };
}

static char *find_tarball(const char *bin_dir)
{
  g_autofree char *prefix_data = g_build_filename(bin_dir, "../share", NULL);
  const char *data_dirs[] = { g_get_user_data_dir(), prefix_data };

  for (gsize i = 0; i < G_N_ELEMENTS(data_dirs); i++) {
    g_autofree char *installed = g_build_filename(data_dirs[i], "calor", TARBALL, NULL);
    if (g_file_test(installed, G_FILE_TEST_IS_REGULAR))
      return g_steal_pointer(&installed);
  }
  return NULL;
}

static void add_file(CalorBundle *bundle, const char *from_bin_dir, const char *name,
                     const char *path)
{
  g_autofree char *relative = g_build_filename(from_bin_dir, name, NULL);
  g_autofree char *rooted = g_canonicalize_filename(relative, "/calor/bin");

  g_ptr_array_add(bundle->names, g_strdup(rooted + 1));
  g_ptr_array_add(bundle->paths, g_strdup(path));
}

/* They go where a calor that has just been built finds them, which is the same for every prefix. */
static gboolean add_agents(CalorBundle *bundle, const char *bin_dir, const char *from_bin_dir)
{
  g_autofree char *folder = g_build_filename(bin_dir, from_bin_dir, NULL);
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  guint n_before = bundle->paths->len;

  for (const char *name; dir && (name = g_dir_read_name(dir));) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (g_pattern_match_simple("libcalor-*.so", name))
      add_file(bundle, CALOR_AGENT_BUILT_FOLDER, name, path);
  }
  return bundle->paths->len > n_before;
}

static gboolean add_libraries(CalorBundle *bundle, const char *program, GError **error)
{
  g_auto(GStrv) environment =
      g_environ_setenv(g_get_environ(), "LD_TRACE_LOADED_OBJECTS", "1", TRUE);
  g_autofree char *list = NULL;

  environment = g_environ_unsetenv(environment, "LD_PRELOAD");
  if (!g_spawn_sync(NULL, (char *[]){ (char *)program, NULL }, environment, G_SPAWN_DEFAULT, NULL,
                    NULL, &list, NULL, NULL, error))
    return FALSE;

  g_autoptr(GRegex) line = g_regex_new(LIBRARY_LINE, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(line, list, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_autofree char *path = g_match_info_fetch(match, 2);
    add_file(bundle, CALOR_RUNTIME_FOLDER, name, path);
  }
  return TRUE;
}

static char *fingerprint_of(const GPtrArray *paths)
{
  g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);

  for (guint i = 0; i < paths->len; i++) {
    GStatBuf status = status_of(paths->pdata[i]);
    const gint64 stamp[] = { status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec };
    g_checksum_update(checksum, (const guchar *)stamp, sizeof stamp);
  }
  return g_strndup(g_checksum_get_string(checksum), FINGERPRINT_DIGITS);
}

CalorBundle *calor_bundle_find(const char *program, GError **error)
{
  g_autoptr(CalorBundle) bundle = g_new0(CalorBundle, 1);
  g_autofree char *found = g_find_program_in_path(program);
  g_autofree char *real_path = found ? realpath(found, NULL) : NULL;

  bundle->names = g_ptr_array_new_with_free_func(g_free);
  bundle->paths = g_ptr_array_new_with_free_func(g_free);
  if (!real_path) {
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "there is no %s; install Calor again",
                program);
    return NULL;
  }

  g_autofree char *bin_dir = g_path_get_dirname(real_path);
  bundle->tarball = find_tarball(bin_dir);
  if (bundle->tarball) {
    g_ptr_array_add(bundle->paths, g_strdup(bundle->tarball));
  } else {
    add_file(bundle, ".", "calor", real_path);
    if (!add_agents(bundle, bin_dir, CALOR_AGENT_BUILT_FOLDER))
      add_agents(bundle, bin_dir, CALOR_AGENT_INSTALLED_FOLDER);
    if (!add_libraries(bundle, real_path, error))
      return NULL;
  }
  bundle->fingerprint = fingerprint_of(bundle->paths);
  return g_steal_pointer(&bundle);
}

void calor_bundle_free(CalorBundle *bundle)
{
  g_free(bundle->tarball);
  g_ptr_array_unref(bundle->names);
  g_ptr_array_unref(bundle->paths);
  g_free(bundle->fingerprint);
  g_free(bundle);
}

gboolean calor_bundle_write(const CalorBundle *bundle, GOutputStream *stream,
                            GCancellable *cancellable, GError **error)
{
  if (bundle->tarball) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(bundle->tarball, FALSE, error);
    return file
           && g_output_stream_write_all(stream, g_mapped_file_get_contents(file),
                                        g_mapped_file_get_length(file), NULL, cancellable, error);
  }
  return calor_tar_write(stream, bundle->names, bundle->paths, cancellable, error);
}
