#include "source-finder.h"

#include "file-root.h"
#include "source-store.h"

#include <stdatomic.h>
#include <sys/stat.h>

struct CalorSourceFinder {
  char *result_dir;
  GStrv search_dirs;
  gboolean embed_sources, is_confined;
  GMutex lock;
  GHashTable *hashes; /* by time of writing and path, since a file may change during the run */
  atomic_uint_fast64_t size;
};

CalorSourceFinder *calor_source_finder_new(const char *result_dir, const char *const *search_dirs,
                                           gboolean embed_sources)
{
  CalorSourceFinder *finder = g_new0(CalorSourceFinder, 1);

  finder->result_dir = g_strdup(result_dir);
  finder->search_dirs = search_dirs ? g_strdupv((char **)search_dirs) : g_new0(char *, 1);
  finder->embed_sources = embed_sources;
  finder->hashes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_mutex_init(&finder->lock);
  return finder;
}

void calor_source_finder_free(CalorSourceFinder *finder)
{
  g_mutex_clear(&finder->lock);
  g_hash_table_unref(finder->hashes);
  g_strfreev(finder->search_dirs);
  g_free(finder->result_dir);
  g_free(finder);
}

void calor_source_finder_confine(CalorSourceFinder *finder)
{
  finder->is_confined = TRUE;
}

gint64 calor_file_modified_ns(const char *path)
{
  struct stat status;

  if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return -1;
  return CLAMP(status.st_mtim.tv_sec, 0, G_MAXUINT32) * G_GINT64_CONSTANT(1000000000)
         + status.st_mtim.tv_nsec;
}

static char *try_under(const char *root, const char *dir, const char *relative_path)
{
  g_autofree char *path = g_build_filename(dir, relative_path, NULL);
  g_autofree char *open_path = calor_root_locate(root, path);

  return calor_file_modified_ns(open_path) >= 0 ? g_steal_pointer(&open_path) : NULL;
}

static gboolean belongs_to_system(const char *path)
{
  static const char *const prefixes[] = { "/bin/",         "/lib/",     "/lib64/",  "/rustc/",
                                          "/usr/include/", "/usr/bin/", "/usr/lib", "[" };

  for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
    if (g_str_has_prefix(path, prefixes[i]))
      return TRUE;
  return FALSE;
}

static guint count_components(const char *path)
{
  guint count = 1;

  while ((path = strchr(path + 1, '/')))
    count++;
  return count;
}

/* A tree that moved keeps the ends of its paths, and the longest end that fits is the best. The
 * user's own init.c or src/lib.rs must not pass for that of the C or Rust library. */
static char *search_by_tail(const CalorSourceFinder *finder, const char *recorded_path,
                            const CalorElfFile *module)
{
  const char *module_path = calor_elf_file_path(module), *root = calor_elf_file_root(module);
  g_autofree char *module_dir = g_path_get_dirname(module_path);
  gboolean is_system = belongs_to_system(recorded_path) || belongs_to_system(module_path);
  guint n_needed = is_system ? MIN(3, count_components(recorded_path)) : 1;
  char *path = NULL;

  for (const char *tail = recorded_path; tail && !path && count_components(tail) >= n_needed;
       tail = strchr(tail + 1, '/')) {
    for (char **dir = finder->search_dirs; *dir && !path; dir++)
      path = try_under(NULL, *dir, tail);
    if (!path && !is_system)
      path = try_under(root, module_dir, tail);
  }
  return path;
}

/* A relative path starts at the top of the source tree, which often holds the build as well. */
static char *search_above_module(const char *recorded_path, const CalorElfFile *module)
{
  const char *module_path = calor_elf_file_path(module), *root = calor_elf_file_root(module);
  g_autofree char *dir = g_strdup(module_path);
  char *path = NULL;

  for (char *slash; !path && (slash = strrchr(dir, '/')) && slash > dir;) {
    *slash = '\0';
    path = try_under(root, dir, recorded_path);
  }
  return path;
}

static char *locate(const CalorSourceFinder *finder, const char *recorded_path,
                    const CalorElfFile *module)
{
  const char *module_path = calor_elf_file_path(module), *root = calor_elf_file_root(module);
  gboolean is_absolute = g_path_is_absolute(recorded_path);
  char *path = is_absolute && root ? try_under(root, "/", recorded_path) : NULL;

  if (path)
    return path;
  if (is_absolute && calor_file_modified_ns(recorded_path) >= 0)
    return g_strdup(recorded_path);

  path = *recorded_path ? search_by_tail(finder, recorded_path, module) : NULL;
  if (!path && !is_absolute && !belongs_to_system(module_path))
    path = search_above_module(recorded_path, module);
  return path;
}

static gboolean copy_once(CalorSourceFinder *finder, CalorFoundSource *found, GError **error)
{
  g_autofree char *key = g_strdup_printf("%" G_GINT64_FORMAT "%s", found->modified_ns, found->path);

  g_mutex_lock(&finder->lock);
  found->hash = g_strdup(g_hash_table_lookup(finder->hashes, key));
  g_mutex_unlock(&finder->lock);
  if (found->hash)
    return TRUE;

  g_autoptr(GBytes) text = calor_source_read_file(found->path, NULL);
  if (!text)
    return TRUE;
  found->hash = calor_source_store_add(finder->result_dir, text, error);
  if (!found->hash)
    return FALSE;

  g_mutex_lock(&finder->lock);
  if (g_hash_table_insert(finder->hashes, g_steal_pointer(&key), g_strdup(found->hash)))
    finder->size += g_bytes_get_size(text);
  g_mutex_unlock(&finder->lock);
  return TRUE;
}

static gboolean may_copy(const CalorSourceFinder *finder, const char *path)
{
  g_autofree char *real_path = finder->is_confined ? realpath(path, NULL) : NULL;

  for (char **dir = finder->search_dirs; real_path && *dir; dir++) {
    g_autofree char *real_dir = realpath(*dir, NULL);
    g_autofree char *prefix = real_dir ? g_build_filename(real_dir, "/", NULL) : NULL;

    if (prefix && g_str_has_prefix(real_path, prefix))
      return TRUE;
  }
  return !finder->is_confined;
}

/* Takes over `open_path`, which may be NULL. */
static gboolean fetch(CalorSourceFinder *finder, const char *root, char *open_path,
                      CalorFoundSource *found, GError **error)
{
  *found = (CalorFoundSource){ .path = open_path };
  if (!open_path)
    return TRUE;
  found->modified_ns = calor_file_modified_ns(open_path);

  gboolean is_done =
      !finder->embed_sources || !may_copy(finder, open_path) || copy_once(finder, found, error);
  found->path = g_strdup(calor_root_strip(root, open_path));
  g_free(open_path);
  return is_done;
}

gboolean calor_source_finder_fetch(CalorSourceFinder *finder, const char *recorded_path,
                                   const CalorElfFile *module, CalorFoundSource *found,
                                   GError **error)
{
  return fetch(finder, calor_elf_file_root(module), locate(finder, recorded_path, module), found,
               error);
}

gboolean calor_source_finder_fetch_script(CalorSourceFinder *finder, const char *root,
                                          const char *path, CalorFoundSource *found, GError **error)
{
  return fetch(finder, root, try_under(root, "/", path), found, error);
}

guint64 calor_source_finder_size(CalorSourceFinder *finder)
{
  return finder->size;
}

void calor_found_source_clear(CalorFoundSource *found)
{
  g_clear_pointer(&found->path, g_free);
  g_clear_pointer(&found->hash, g_free);
}
