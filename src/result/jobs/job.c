#include "job.h"

#include "rank.h"
#include "result-archive.h"
#include "result-dir.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

enum {
  MAX_NAMED = 3
};

static int parse_rank(const char *text)
{
  guint64 rank = 0;
  return g_ascii_string_to_unsigned(text, 10, 0, CALOR_MAX_RANKS, &rank, NULL) ? (int)rank
                                                                               : CALOR_NO_RANK;
}

static void rank_dir_clear(gpointer data)
{
  g_free(((CalorRankDir *)data)->path);
}

static GArray *rank_dirs_new(void)
{
  GArray *dirs = g_array_new(FALSE, FALSE, sizeof(CalorRankDir));
  g_array_set_clear_func(dirs, rank_dir_clear);
  return dirs;
}

static int compare_ranks(gconstpointer a, gconstpointer b)
{
  const CalorRankDir *first = a, *second = b;
  return first->rank != second->rank ? first->rank - second->rank
                                     : strcmp(first->path, second->path);
}

static void list_node(GArray *dirs, const char *node)
{
  g_autoptr(GDir) dir = g_dir_open(node, 0, NULL);
  for (const char *name; dir != NULL && (name = g_dir_read_name(dir)) != NULL;) {
    int rank = g_str_has_prefix(name, CALOR_RANK_DIR_PREFIX)
                   ? parse_rank(name + strlen(CALOR_RANK_DIR_PREFIX))
                   : CALOR_NO_RANK;
    if (rank != CALOR_NO_RANK)
      g_array_append_vals(dirs, &(CalorRankDir){ g_build_filename(node, name, NULL), rank }, 1);
  }
}

/* Names and hosts may both have dots: run.big.node1 is no node of the job run. */
static gboolean is_of_longer_name(const CalorRankDir *dir, const char *suffix)
{
  g_autoptr(CalorManifest) manifest =
      strchr(suffix + 1, '.') != NULL ? calor_manifest_read(dir->path, NULL) : NULL;
  g_autofree char *host = manifest != NULL ? g_strconcat(".", manifest->host.name, NULL) : NULL;
  return host != NULL && g_str_has_suffix(suffix + 1, host);
}

/* Without the slashes that a shell's completion leaves. */
static char *plain_name(const char *path)
{
  gsize length = strlen(path);
  while (length > 1 && path[length - 1] == '/')
    length--;
  return g_strndup(path, length);
}

/* Of the files beside it that are named as it is and then a dot. */
static GPtrArray *list_suffixes(const char *job)
{
  GPtrArray *suffixes = g_ptr_array_new_with_free_func(g_free);
  g_autofree char *parent = g_path_get_dirname(job);
  g_autofree char *base = g_path_get_basename(job);
  g_autoptr(GDir) dir = g_dir_open(parent, 0, NULL);
  for (const char *entry; dir != NULL && (entry = g_dir_read_name(dir)) != NULL;) {
    if (g_str_has_prefix(entry, base) && entry[strlen(base)] == '.')
      g_ptr_array_add(suffixes, g_strdup(entry + strlen(base)));
  }
  return suffixes;
}

GArray *calor_job_list(const char *name)
{
  GArray *dirs = rank_dirs_new();
  g_autofree char *job = plain_name(name);
  g_autoptr(GPtrArray) suffixes = list_suffixes(job);
  for (guint i = 0; i < suffixes->len; i++) {
    const char *suffix = suffixes->pdata[i];
    g_autofree char *path = g_strconcat(job, suffix, NULL);
    int rank = parse_rank(suffix + 1);
    if (rank != CALOR_NO_RANK && calor_result_dir_is_result(path)) {
      g_array_append_vals(dirs, &(CalorRankDir){ g_steal_pointer(&path), rank }, 1);
      continue;
    }
    guint first = dirs->len;
    list_node(dirs, path);
    if (dirs->len > first && is_of_longer_name(&g_array_index(dirs, CalorRankDir, first), suffix))
      g_array_set_size(dirs, first);
  }
  g_array_sort(dirs, compare_ranks);
  return dirs;
}

/* Splits NAME.N. Returns NULL for any other path. */
static char *split_rank(const char *path, int *rank)
{
  g_autofree char *name = plain_name(path);
  const char *dot = strrchr(name, '.');
  *rank = dot != NULL ? parse_rank(dot + 1) : CALOR_NO_RANK;
  return *rank != CALOR_NO_RANK ? g_strndup(name, (gsize)(dot - name)) : NULL;
}

static GArray *list_one_rank(const char *path)
{
  int rank = CALOR_NO_RANK;
  g_autofree char *name = split_rank(path, &rank);
  if (name == NULL)
    return rank_dirs_new();
  GArray *dirs = calor_job_list(name);
  for (guint i = dirs->len; i-- > 0;) {
    if (g_array_index(dirs, CalorRankDir, i).rank != rank)
      g_array_remove_index_fast(dirs, i);
  }
  return dirs;
}

static GArray *list_any(const char *path, gboolean *is_whole)
{
  GArray *dirs = rank_dirs_new();
  list_node(dirs, path);
  g_array_sort(dirs, compare_ranks);
  *is_whole = FALSE;
  if (dirs->len > 0)
    return dirs;
  g_array_unref(dirs);
  dirs = calor_job_list(path);
  *is_whole = dirs->len > 0;
  if (dirs->len > 0)
    return dirs;
  g_array_unref(dirs);
  return list_one_rank(path);
}

gboolean calor_job_exists(const char *path)
{
  if (calor_result_dir_is_result(path) || calor_archive_is_archive(path))
    return TRUE;
  gboolean is_whole = FALSE;
  g_autoptr(GArray) dirs = list_any(path, &is_whole);
  return dirs->len > 0;
}

static void member_clear(gpointer data)
{
  CalorJobMember *member = data;
  g_free(member->path);
  g_clear_pointer(&member->manifest, calor_manifest_free);
}

static gint64 start_us(const CalorManifest *manifest)
{
  g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(manifest->started, NULL);
  return time != NULL
             ? g_date_time_to_unix(time) * G_USEC_PER_SEC + g_date_time_get_microsecond(time)
             : 0;
}

/* A plain result may happen to be called NAME.N, and is no rank. */
static void read_members(CalorJob *job, const GArray *dirs, GError **first_error)
{
  for (guint i = 0; i < dirs->len; i++) {
    const CalorRankDir *dir = &g_array_index(dirs, CalorRankDir, i);
    g_autoptr(GError) error = NULL;
    g_autoptr(CalorManifest) manifest = calor_manifest_read(dir->path, &error);
    if (manifest != NULL && manifest->rank == dir->rank)
      g_array_append_vals(job->members,
                          &(CalorJobMember){ g_strdup(dir->path), g_steal_pointer(&manifest) }, 1);
    if (error != NULL && job->warnings->len < MAX_NAMED)
      g_ptr_array_add(job->warnings,
                      g_strdup_printf(_("Rank %d is left out: %s."), dir->rank, error->message));
    if (error != NULL && *first_error == NULL)
      *first_error = g_steal_pointer(&error);
  }
}

/* Of one rank that is there twice, as with no job id, the newer is kept too. */
static void keep_newest(CalorJob *job)
{
  CalorJobMember *members = (CalorJobMember *)job->members->data;
  const CalorManifest *newest = members[0].manifest;
  for (guint i = 1; i < job->members->len; i++)
    newest = start_us(members[i].manifest) > start_us(newest) ? members[i].manifest : newest;
  g_autofree char *job_id = g_strdup(newest->job_id);
  g_autoptr(GString) others = g_string_new(NULL);
  guint n_kept = 0, n_others = 0;
  for (guint i = 0; i < job->members->len; i++) {
    CalorJobMember member = members[i];
    members[i] = (CalorJobMember){ 0 };
    gboolean is_of_job = g_str_equal(member.manifest->job_id, job_id);
    CalorJobMember *twin = n_kept > 0 && members[n_kept - 1].manifest->rank == member.manifest->rank
                               ? &members[n_kept - 1]
                               : NULL;
    if (is_of_job && twin == NULL) {
      members[n_kept++] = member;
      continue;
    }
    if (is_of_job && start_us(member.manifest) > start_us(twin->manifest)) {
      CalorJobMember older = *twin;
      *twin = member;
      member = older;
    }
    if (n_others++ < MAX_NAMED)
      g_string_append_printf(others, "%s%s", others->len > 0 ? ", " : "", member.path);
    member_clear(&member);
  }
  g_array_set_size(job->members, n_kept);
  if (n_others > 0)
    g_ptr_array_add(job->warnings,
                    g_strdup_printf(_("Results of older jobs under this name are left out, %u in "
                                      "all: %s%s. Open them by their paths."),
                                    n_others, others->str, n_others > MAX_NAMED ? ", …" : ""));
}

/* The directory of the rank that NAME.N would stand for, if a job or a result of its own had not
 * taken that name. */
static char *find_hidden_rank(const char *path)
{
  g_autofree char *name = plain_name(path);
  g_autoptr(GArray) ranks = list_one_rank(name);
  if (ranks->len == 0)
    return NULL;
  g_autoptr(GArray) own = calor_job_list(name);
  gboolean is_taken = own->len > 0 || calor_result_dir_is_result(name);
  for (guint i = 0; is_taken && i < ranks->len; i++) {
    const char *dir = g_array_index(ranks, CalorRankDir, i).path;
    if (own->len > 0 || !g_str_equal(dir, name))
      return g_strdup(dir);
  }
  return NULL;
}

char *calor_job_rank_path(const char *name, int rank)
{
  g_autofree char *path = g_strdup_printf("%s.%d", name, rank);
  char *hidden = find_hidden_rank(path);
  return hidden != NULL ? hidden : g_steal_pointer(&path);
}

/* For a NAME.N that is no directory of a rank, where NAME itself is something to read. */
static CalorJob *find_rank_within(const char *name, int rank, GError **error)
{
  g_autofree char *unpacked =
      calor_archive_is_archive(name) ? calor_archive_unpack(name, error) : g_strdup(name);
  if (unpacked == NULL)
    return NULL;
  g_autofree char *path = g_strdup_printf("%s.%d", unpacked, rank);
  if (!g_str_equal(unpacked, name) && calor_job_exists(path))
    return calor_job_find(path, error);
  if (calor_result_dir_is_result(unpacked))
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                _("%s.%d does not exist, and %s is a single result; if a launcher ran within it, "
                  "read that with -filter rank=%d or -group-by rank"),
                name, rank, name, rank);
  else
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                _("the job %s has no result of rank %d; list its ranks with -report load-balance"),
                name, rank);
  return NULL;
}

/* A job whose folders are closed to the user would seem not to exist. */
static gboolean check_parts_are_readable(const char *name, GError **error)
{
  g_autofree char *job = plain_name(name);
  g_autoptr(GPtrArray) suffixes = list_suffixes(job);
  for (guint i = 0; i < suffixes->len; i++) {
    g_autofree char *path = g_strconcat(job, suffixes->pdata[i], NULL);
    if (g_file_test(path, G_FILE_TEST_IS_DIR) && g_access(path, R_OK | X_OK) != 0) {
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED,
                  "cannot read %s: %s; get a copy of the result that you can read", path,
                  g_strerror(errno));
      return FALSE;
    }
  }
  return TRUE;
}

CalorJob *calor_job_find(const char *path, GError **error)
{
  if (calor_archive_is_archive(path)) {
    g_autofree char *unpacked = calor_archive_unpack(path, error);
    return unpacked != NULL ? calor_job_find(unpacked, error) : NULL;
  }
  g_autoptr(CalorJob) job = g_new0(CalorJob, 1);
  job->members = g_array_new(FALSE, FALSE, sizeof(CalorJobMember));
  g_array_set_clear_func(job->members, member_clear);
  job->warnings = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GError) first_error = NULL;
  if (!calor_result_dir_is_result(path)) {
    g_autoptr(GArray) dirs = list_any(path, &job->is_whole);
    read_members(job, dirs, &first_error);
  }
  g_autofree char *hidden = find_hidden_rank(path);
  if (hidden != NULL && !g_str_equal(hidden, path))
    g_ptr_array_add(job->warnings,
                    g_strdup_printf(_("%s is a collection of its own, and not a rank of another "
                                      "job. To read that rank, name %s."),
                                    path, hidden));
  if (job->members->len > 0) {
    keep_newest(job);
    return g_steal_pointer(&job);
  }
  if (first_error != NULL) {
    g_propagate_error(error, g_steal_pointer(&first_error));
    return NULL;
  }
  int rank = CALOR_NO_RANK;
  g_autofree char *name = g_file_test(path, G_FILE_TEST_EXISTS) ? NULL : split_rank(path, &rank);
  if (name != NULL && calor_job_exists(name))
    return find_rank_within(name, rank, error);
  if (!g_file_test(path, G_FILE_TEST_EXISTS) && !check_parts_are_readable(path, error))
    return NULL;
  CalorManifest *manifest = calor_manifest_read(path, error);
  if (manifest == NULL)
    return NULL;
  g_array_append_vals(job->members, &(CalorJobMember){ g_strdup(path), manifest }, 1);
  return g_steal_pointer(&job);
}

gboolean calor_job_check_no_links(const CalorJob *job, GError **error)
{
  for (guint i = 0; i < job->members->len; i++) {
    const CalorJobMember *member = calor_job_member(job, i);
    g_autofree char *name = g_path_get_basename(member->path);
    g_autofree char *node = g_path_get_dirname(member->path);
    if (member->manifest->rank != CALOR_NO_RANK
        && !(calor_result_check_no_link(member->path, error)
             && (!g_str_has_prefix(name, CALOR_RANK_DIR_PREFIX)
                 || calor_result_check_no_link(node, error))))
      return FALSE;
  }
  return TRUE;
}

void calor_job_free(CalorJob *job)
{
  g_array_unref(job->members);
  g_ptr_array_unref(job->warnings);
  g_free(job);
}
