#include "result-dir.h"

#include "stored-names.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>

/* The number that follows `prefix` in a name, or -1. */
static gint64 number_after(const char *name, const char *prefix)
{
  if (!g_str_has_prefix(name, prefix) || !g_ascii_isdigit(name[strlen(prefix)]))
    return -1;
  return MIN(g_ascii_strtoll(name + strlen(prefix), NULL, 10), G_MAXINT64 - 1);
}

/* Analyses share one count, so that the highest number is always the newest result. */
static gint64 next_number(const char *parent, const char *prefix)
{
  gint64 next = 0;
  g_autoptr(GDir) dir = g_dir_open(parent, 0, NULL);
  for (const char *name; dir != NULL && (name = g_dir_read_name(dir)) != NULL;) {
    gint64 number = number_after(name, prefix);
    next = MAX(next, number + 1);
  }
  return next;
}

char *calor_result_dir_expand(const char *pattern, const CalorAnalysisType *type)
{
  gsize length = strlen(pattern);
  while (length > 1 && pattern[length - 1] == '/')
    length--;
  const char *slash = g_strrstr_len(pattern, (gssize)length, "/");
  gsize parent_length = slash != NULL ? (gsize)(slash - pattern) + 1 : 0;
  g_autofree char *parent = g_strndup(pattern, parent_length);
  g_autoptr(GString) name =
      g_string_new_len(pattern + parent_length, (gssize)(length - parent_length));
  g_string_replace(name, "{at}", type->code, 0);

  const char *marks = strchr(name->str, '@');
  if (marks == NULL)
    return g_strconcat(parent, name->str, NULL);
  int width = (int)strspn(marks, "@");
  g_autofree char *prefix = g_strndup(name->str, marks - name->str);
  return g_strdup_printf("%s%s%0*" G_GINT64_FORMAT "%s", parent, prefix, width,
                         next_number(slash != NULL ? parent : ".", prefix), marks + width);
}

static gboolean is_empty_dir(const char *path)
{
  g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
  return dir != NULL && g_dir_read_name(dir) == NULL;
}

static void set_create_error(GError **error, const char *path, int code)
{
  if (code == EEXIST)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                "%s exists already and is never overwritten; name another result directory with "
                "-r, or remove it",
                path);
  else
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code),
                "cannot create the result directory %s: %s; name one in a writable folder with -r",
                path, g_strerror(code));
}

/* Returns 0 or an errno. Of two collectors that find one directory empty, only one can make the
 * manifest's draft before there is a manifest. */
static int claim(const char *path)
{
  if (g_mkdir(path, 0777) != 0 && errno != EEXIST)
    return errno;
  if (!is_empty_dir(path))
    return EEXIST;
  g_autofree char *draft = g_build_filename(path, CALOR_MANIFEST_DRAFT, NULL);
  int fd = g_open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (fd < 0)
    return errno;
  g_close(fd, NULL);
  if (!calor_result_dir_is_result(path))
    return 0;
  (void)g_remove(draft);
  return EEXIST;
}

char *calor_result_dir_create(const char *pattern, const CalorAnalysisType *type, GError **error)
{
  g_autofree char *path = calor_result_dir_expand(pattern, type);
  g_autofree char *parent = g_path_get_dirname(path);
  int code = g_mkdir_with_parents(parent, 0777) == 0 ? claim(path) : errno;
  while (code == EEXIST) {
    /* Another collector may have taken this number just now. */
    g_autofree char *taken = path;
    path = calor_result_dir_expand(pattern, type);
    if (g_str_equal(path, taken))
      break;
    code = claim(path);
  }
  if (code == 0)
    return g_steal_pointer(&path);
  set_create_error(error, path, code);
  return NULL;
}

GPtrArray *calor_result_dir_missing_parents(const char *pattern)
{
  GPtrArray *missing = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *path = g_canonicalize_filename(pattern, NULL);
  for (char *slash; (slash = strrchr(path, '/')) != path;) {
    *slash = '\0';
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
      g_ptr_array_add(missing, g_strdup(path));
  }
  return missing;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
  (void)g_remove(path);
  return 0;
}

void calor_result_dir_discard(const char *result_dir)
{
  nftw(result_dir, remove_entry, 4, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

gboolean calor_result_dir_is_result(const char *path)
{
  g_autofree char *manifest = g_build_filename(path, CALOR_MANIFEST_FILE, NULL);
  return g_file_test(manifest, G_FILE_TEST_IS_REGULAR);
}

char *calor_result_dir_find_latest(const char *parent, GError **error)
{
  g_autoptr(GDir) dir = g_dir_open(parent, 0, error);
  if (dir == NULL)
    return NULL;
  char *latest = NULL;
  gint64 highest = -1;
  for (const char *name; (name = g_dir_read_name(dir)) != NULL;) {
    gint64 number = number_after(name, "r");
    g_autofree char *path =
        g_str_equal(parent, ".") ? g_strdup(name) : g_build_filename(parent, name, NULL);
    if (number > highest && calor_result_dir_is_result(path)) {
      highest = number;
      g_free(latest);
      latest = g_steal_pointer(&path);
    }
  }
  if (latest == NULL)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                "there is no numbered result, such as r000hs, in %s; name a result with -r",
                g_str_equal(parent, ".") ? "this folder" : parent);
  return latest;
}
