#include "result-dir.h"

#include "job.h"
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
  return MIN(g_ascii_strtoll(name + strlen(prefix), NULL, 10), G_MAXINT64 / 2);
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

/* A pattern's last component, with its code filled in, and what comes before that. */
typedef struct {
  char *parent, *name;
  const char *marks; /* the first @ of the name, or NULL */
} Pattern;

static void pattern_clear(Pattern *pattern)
{
  g_free(pattern->parent);
  g_free(pattern->name);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pattern, pattern_clear)

static Pattern parse_pattern(const char *text, const CalorAnalysisType *type)
{
  gsize length = strlen(text);
  while (length > 1 && text[length - 1] == '/')
    length--;
  const char *slash = g_strrstr_len(text, (gssize)length, "/");
  gsize parent_length = slash != NULL ? (gsize)(slash - text) + 1 : 0;
  GString *name = g_string_new_len(text + parent_length, (gssize)(length - parent_length));
  g_string_replace(name, "{at}", type->code, 0);
  Pattern pattern = { g_strndup(text, parent_length), g_string_free(name, FALSE) };
  pattern.marks = strchr(pattern.name, '@');
  return pattern;
}

gint64 calor_result_dir_next_number(const char *pattern, const CalorAnalysisType *type)
{
  g_auto(Pattern) parts = parse_pattern(pattern, type);
  if (parts.marks == NULL)
    return -1;
  g_autofree char *prefix = g_strndup(parts.name, parts.marks - parts.name);
  return next_number(parts.parent[0] != '\0' ? parts.parent : ".", prefix);
}

char *calor_result_dir_numbered(const char *pattern, const CalorAnalysisType *type, gint64 number)
{
  g_auto(Pattern) parts = parse_pattern(pattern, type);
  if (parts.marks == NULL)
    return g_strconcat(parts.parent, parts.name, NULL);
  int width = (int)strspn(parts.marks, "@");
  return g_strdup_printf("%s%.*s%0*" G_GINT64_FORMAT "%s", parts.parent,
                         (int)(parts.marks - parts.name), parts.name, width, number,
                         parts.marks + width);
}

char *calor_result_dir_expand(const char *pattern, const CalorAnalysisType *type)
{
  return calor_result_dir_numbered(pattern, type, calor_result_dir_next_number(pattern, type));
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

/* Returns 0 or an errno. */
static int create_file(const char *path)
{
  int fd = g_open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (fd < 0)
    return errno;
  g_close(fd, NULL);
  return 0;
}

/* Likewise. Of two collectors that find one directory empty, only one can make the
 * manifest's draft before there is a manifest. */
static int claim(const char *path)
{
  if (g_mkdir(path, 0777) != 0 && errno != EEXIST)
    return errno;
  if (!is_empty_dir(path))
    return EEXIST;
  g_autofree char *draft = g_build_filename(path, CALOR_MANIFEST_DRAFT, NULL);
  int code = create_file(draft);
  if (code != 0 || !calor_result_dir_is_result(path))
    return code;
  (void)g_remove(draft);
  return EEXIST;
}

gboolean calor_result_dir_claim(const char *path, GError **error)
{
  g_autofree char *parent = g_path_get_dirname(path);
  int code = g_mkdir_with_parents(parent, 0777) == 0 ? claim(path) : errno;
  if (code != 0)
    set_create_error(error, path, code);
  return code == 0;
}

static gboolean is_number_taken(const char *parent, const char *prefix, gint64 number)
{
  g_autoptr(GDir) dir = g_dir_open(parent, 0, NULL);
  for (const char *name; dir != NULL && (name = g_dir_read_name(dir)) != NULL;) {
    if (number_after(name, prefix) == number)
      return TRUE;
  }
  return FALSE;
}

/* The names of two analyses differ, so a hidden file holds the number until its directory is
 * there. Nobody waits for it, and one that a killed collector leaves costs only that number. */
static char *claim_number(const char *pattern, const CalorAnalysisType *type, gint64 number,
                          GError **error)
{
  g_auto(Pattern) parts = parse_pattern(pattern, type);
  const char *parent = parts.parent[0] != '\0' ? parts.parent : ".";
  g_autofree char *prefix = g_strndup(parts.name, parts.marks - parts.name);
  g_autofree char *hold = g_strdup_printf("%s/.new-%s%" G_GINT64_FORMAT, parent, prefix, number);
  g_autofree char *path = calor_result_dir_numbered(pattern, type, number);
  /* Any other failure shows again when the directory is made. */
  g_mkdir_with_parents(parent, 0777);
  if (create_file(hold) == EEXIST)
    return NULL;
  gboolean is_claimed =
      !is_number_taken(parent, prefix, number) && calor_result_dir_claim(path, error);
  (void)g_remove(hold);
  return is_claimed ? g_steal_pointer(&path) : NULL;
}

char *calor_result_dir_create(const char *pattern, const CalorAnalysisType *type, GError **error)
{
  gint64 number = calor_result_dir_next_number(pattern, type);
  g_autoptr(GError) failure = NULL;
  g_autofree char *path = NULL;
  if (number < 0) {
    path = calor_result_dir_numbered(pattern, type, number);
    return calor_result_dir_claim(path, error) ? g_steal_pointer(&path) : NULL;
  }
  while (path == NULL && failure == NULL)
    path = claim_number(pattern, type, number++, &failure);
  if (failure != NULL)
    g_propagate_error(error, g_steal_pointer(&failure));
  return g_steal_pointer(&path);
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

/* The number of a deleted folder comes again, but not its time of birth. */
char *calor_result_dir_identify(const char *path)
{
  struct statx status = { 0 };
  if (statx(AT_FDCWD, path, 0, STATX_INO | STATX_BTIME, &status) != 0)
    return g_strdup("");
  if (!(status.stx_mask & STATX_BTIME))
    status.stx_btime = (struct statx_timestamp){ 0 };
  return g_strdup_printf("%llx-%llx-%x", status.stx_ino, status.stx_btime.tv_sec,
                         status.stx_btime.tv_nsec);
}

gboolean calor_result_dir_is_own(const char *path, const char *folder_id)
{
  g_autofree char *actual = calor_result_dir_identify(path);
  GStatBuf status;
  return g_stat(path, &status) == 0 && status.st_uid == geteuid() && folder_id[0] != '\0'
         && g_str_equal(actual, folder_id);
}

gboolean calor_result_check_no_link(const char *path, GError **error)
{
  if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
    return TRUE;
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
              "%s is a link, which could lead to any of your files; put a copy in its place", path);
  return FALSE;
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
    if (number <= highest)
      continue;
    g_autofree char *path =
        g_str_equal(parent, ".") ? g_strdup(name) : g_build_filename(parent, name, NULL);
    g_autofree char *job = g_strndup(path, strlen(path) - strlen(strchrnul(name, '.')));
    if (!calor_job_exists(job) && !calor_result_dir_is_result(path))
      continue;
    highest = number;
    g_free(latest);
    latest = calor_job_exists(job) ? g_steal_pointer(&job) : g_steal_pointer(&path);
  }
  if (latest == NULL)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                "there is no numbered result, such as r000hs, in %s; name a result with -r",
                g_str_equal(parent, ".") ? "this folder" : parent);
  return latest;
}
