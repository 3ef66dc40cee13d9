#include "file-search.h"

#include <limits.h>

/* The kernel and perf keep 20 bytes of a build id. An older perf pads a short one with zeros. */
#define RECORDED_DIGITS 40

CalorElfFile *calor_file_search_open(const char *path)
{
  g_autofree char *real_path = realpath(path, NULL);

  /* What lies there looks like a regular file, and may be a device. */
  if (!real_path || g_str_has_prefix(real_path, "/proc/") || g_str_has_prefix(real_path, "/sys/"))
    return NULL;
  return calor_elf_file_open(real_path, real_path, NULL);
}

gboolean calor_file_has_code(const CalorElfFile *file)
{
  guint64 bias = 0;

  return calor_elf_file_load_bias(file, 0, G_MAXUINT64, 0, &bias);
}

static gboolean has_key(const CalorElfFile *file, const char *key)
{
  const char *own = calor_elf_file_key(file);
  gsize length = MIN(strlen(own), strlen(key));

  return g_str_equal(own, key)
         || (strlen(key) == RECORDED_DIGITS && strncmp(own, key, length) == 0
             && length + strspn(key + length, "0") == RECORDED_DIGITS);
}

/* A tree that moved keeps the ends of its paths, and the longest end that fits is the best. */
static GPtrArray *list_by_name(const char *path, const char *const *search_dirs)
{
  GPtrArray *places = g_ptr_array_new_with_free_func(g_free);

  for (const char *tail = strlen(path) < PATH_MAX ? path : NULL; tail && *tail;
       tail = strchr(tail + 1, '/'))
    for (const char *const *dir = search_dirs; dir && *dir; dir++)
      g_ptr_array_add(places, g_build_filename(*dir, tail, NULL));
  return places;
}

GPtrArray *calor_file_search_cached(const char *build_id, const char *suffix,
                                    const char *const *search_dirs)
{
  GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *perf_cache = g_build_filename(g_get_home_dir(), ".debug", NULL);
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

  if (!build_id || strlen(build_id) < 3 || build_id[strspn(build_id, "0123456789abcdef")] != '\0')
    return places;
  if (search_dirs)
    g_strv_builder_addv(builder, (const char **)search_dirs);
  g_strv_builder_add(builder, g_getenv("PERF_BUILDID_DIR") ?: perf_cache);

  g_auto(GStrv) roots = g_strv_builder_end(builder);
  for (char **root = roots; *root; root++)
    g_ptr_array_add(
        places, g_strdup_printf("%s/.build-id/%.2s/%s%s", *root, build_id, build_id + 2, suffix));
  return places;
}

CalorElfFile *calor_file_search_by_key(const char *path, const char *key,
                                       const char *const *search_dirs, char **refused_path)
{
  static const char *const cached_names[] = { "/elf", "/vdso", "", ".debug" };
  g_autoptr(GPtrArray) places = list_by_name(path, search_dirs);
  g_autoptr(CalorElfFile) debug_file = NULL;

  if (g_path_is_absolute(path))
    g_ptr_array_insert(places, 0, g_strdup(path));
  for (gsize i = 0; i < G_N_ELEMENTS(cached_names); i++)
    g_ptr_array_extend_and_steal(places,
                                 calor_file_search_cached(key, cached_names[i], search_dirs));

  for (guint i = 0; i < places->len; i++) {
    g_autoptr(CalorElfFile) file = calor_file_search_open(places->pdata[i]);
    gboolean matches = file && has_key(file, key);

    if (matches && calor_file_has_code(file))
      return g_steal_pointer(&file);
    if (matches && !debug_file)
      debug_file = g_steal_pointer(&file);
    else if (file && !matches && refused_path && !*refused_path)
      *refused_path = g_strdup(places->pdata[i]);
  }
  return g_steal_pointer(&debug_file);
}

CalorElfFile *calor_file_search_by_name(const char *path, const char *const *search_dirs)
{
  g_autoptr(GPtrArray) places = list_by_name(path, search_dirs);

  for (guint i = 0; i < places->len; i++) {
    g_autoptr(CalorElfFile) file = calor_file_search_open(places->pdata[i]);
    if (file && calor_file_has_code(file))
      return g_steal_pointer(&file);
  }
  return NULL;
}
