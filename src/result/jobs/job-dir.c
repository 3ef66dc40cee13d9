#include "job-dir.h"

#include "job.h"
#include "result-dir.h"

#include <errno.h>
#include <unistd.h>

#define LINK_SUFFIX ".job"
/* A link cannot be empty. */
#define LINK_PREFIX "job "
/* That start in one folder while the ranks of another are starting. */
#define MAX_CONCURRENT_JOBS 256
#define POLL_US (20 * G_TIME_SPAN_MILLISECOND)

static char *rank_dir(const char *name, const CalorJobSeat *seat)
{
  if (seat->layout == CALOR_LAYOUT_RANK)
    return g_strdup_printf("%s.%d", name, seat->rank);
  g_autofree char *host = g_strdelimit(g_strdup(seat->host), "/", '_');
  return g_strdup_printf("%s.%s/" CALOR_RANK_DIR_PREFIX "%d", name, host, seat->rank);
}

static char *link_of(const char *name)
{
  const char *base = strrchr(name, '/') != NULL ? strrchr(name, '/') + 1 : name;
  return g_strdup_printf("%.*s.%s" LINK_SUFFIX, (int)(base - name), name, base);
}

/* Launches that share an id, or have none, are told apart by a rank's coming again. */
static gboolean is_own(const char *name, const CalorJobSeat *seat, const char *label)
{
  g_autofree char *link = link_of(name);
  g_autofree char *found = g_file_read_link(link, NULL);
  g_autofree char *own = rank_dir(name, seat);
  return g_strcmp0(found, label) == 0 && !g_file_test(own, G_FILE_TEST_EXISTS);
}

char *calor_job_dir_name(const char *pattern, const CalorAnalysisType *type,
                         const CalorJobSeat *seat)
{
  g_autofree char *label = g_strconcat(LINK_PREFIX, seat->job_id, NULL);
  gint64 next = calor_result_dir_next_number(pattern, type);
  if (next < 0)
    return calor_result_dir_numbered(pattern, type, 0);
  /* A link comes before its directories, so the job's is found if those raised the number. Only the
   * newest name can be that of a job with no id. */
  for (gint64 number = next;
       number-- > MAX(next - (seat->job_id[0] != '\0' ? MAX_CONCURRENT_JOBS : 1), 0);) {
    g_autofree char *name = calor_result_dir_numbered(pattern, type, number);
    if (is_own(name, seat, label))
      return g_steal_pointer(&name);
  }
  for (;; next++) {
    g_autofree char *name = calor_result_dir_numbered(pattern, type, next);
    g_autofree char *link = link_of(name);
    g_autofree char *parent = g_path_get_dirname(link);
    g_mkdir_with_parents(parent, 0777);
    /* Any other failure shows again when the directory is made. */
    if (symlink(label, link) == 0 || errno != EEXIST || is_own(name, seat, label))
      return g_steal_pointer(&name);
  }
}

/* When a job is run again with more ranks, the launch fails at the directories of the first ones.
 * What the added ranks left would then be the newest job, and hide the good one. */
static char *find_smaller_job(const char *name, const CalorJobSeat *seat)
{
  CalorJobSeat first = *seat;
  first.rank = 0;
  g_autofree char *path = rank_dir(name, &first);
  g_autoptr(CalorManifest) manifest = calor_manifest_read(path, NULL);
  return manifest != NULL && manifest->rank == 0 && manifest->world_size > 0
                 && manifest->world_size <= seat->rank
                 && !g_str_equal(manifest->job_id, seat->job_id)
             ? g_steal_pointer(&path)
             : NULL;
}

char *calor_job_dir_create(const char *name, const CalorJobSeat *seat, GError **error)
{
  /* A plain result would hide the job, and so it fails as that does. */
  g_autofree char *path =
      calor_result_dir_is_result(name) ? g_strdup(name) : find_smaller_job(name, seat);
  if (path == NULL)
    path = rank_dir(name, seat);
  return calor_result_dir_claim(path, error) ? g_steal_pointer(&path) : NULL;
}

static CalorManifest *read_fellow(const CalorRankDir *dir, const CalorJobSeat *seat)
{
  g_autoptr(CalorManifest) manifest = calor_manifest_read(dir->path, NULL);
  return manifest != NULL && manifest->rank == dir->rank
                 && g_str_equal(manifest->job_id, seat->job_id)
             ? g_steal_pointer(&manifest)
             : NULL;
}

gboolean calor_job_dir_is_first(const char *name, const CalorJobSeat *seat)
{
  g_autoptr(GArray) dirs = calor_job_list(name);
  for (guint i = 0; i < dirs->len && g_array_index(dirs, CalorRankDir, i).rank < seat->rank; i++) {
    const CalorRankDir *dir = &g_array_index(dirs, CalorRankDir, i);
    g_autoptr(CalorManifest) manifest = read_fellow(dir, seat);
    /* One with no manifest yet is just starting. */
    if (manifest != NULL || !calor_result_dir_is_result(dir->path))
      return FALSE;
  }
  return TRUE;
}

void calor_job_dir_await(const char *name, const CalorJobSeat *seat, double timeout_s)
{
  gint64 deadline_us = g_get_monotonic_time() + (gint64)(timeout_s * G_USEC_PER_SEC);
  g_autoptr(GArray) dirs = calor_job_list(name);
  for (guint i = 0; i < dirs->len && g_get_monotonic_time() < deadline_us;) {
    g_autoptr(CalorManifest) manifest = read_fellow(&g_array_index(dirs, CalorRankDir, i), seat);
    if (manifest == NULL || manifest->complete)
      i++;
    else
      g_usleep(POLL_US);
  }
}
