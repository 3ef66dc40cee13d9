#include "fetch.h"

#include "connection-private.h"
#include "failure.h"
#include "file-error.h"
#include "manifest.h"
#include "result-cache.h"
#include "result-dir.h"
#include "scratch.h"
#include "shell.h"
#include "stored-names.h"
#include "tar.h"

#include <glib/gstdio.h>

#define STAMP_FILE ".stamp"

/* $1 is a folder and $2 a name in it. It leaves in "$@" what calor_job_find() would look at: a
 * result or a node of that name, the job of that name, one rank of a job, or an archive. */
#define SELECT                                                                                     \
  "export LC_ALL=C; unset TAR_OPTIONS; name=$2; cd \"$1\" 2>/dev/null && set -- && "               \
  "holds() { for file in \"$1\"/manifest.json \"$1\"/rank.*/manifest.json; do "                    \
  "[ -f \"$file\" ] && return; done; } && "                                                        \
  "if holds \"./$name\"; then set -- \"./$name\"; else "                                           \
  "for part in \"./$name\".*; do holds \"$part\" && set -- \"$@\" \"$part\"; done; "               \
  "[ $# != 0 ] || for part in \"./${name%.*}\".*/rank.\"${name##*.}\"; do "                        \
  "holds \"$part\" && set -- \"$@\" \"$part\"; done; "                                             \
  "[ $# != 0 ] || [ ! -f \"./$name\" ] || set -- \"./$name\"; fi; case ${1-} in ./*) ;; *) "       \
  "echo 'there is no result; a relative path counts from the home folder' >&2; exit 1 ;; esac; "

/* A link inside a result is not followed, since it could bring in any file of the user's. */
#define FILES "find -H \"$@\" -type f ! -name " CALOR_MANIFEST_DRAFT
#define STAMP_SCRIPT SELECT FILES " -printf '%p %s %T@\\n' | sort | cksum"
/* tar exits with 1 for a file that grew while it was read, as in a job that still runs. */
#define PACK_SCRIPT                                                                                \
  SELECT FILES " -print0 | tar -c -h --hard-dereference -f - --null -T -; [ $? -le 1 ]"

/* Whether all that lies at `old` is an earlier state of the same collections. */
static gboolean is_earlier_copy(const char *old, const char *new)
{
  if (calor_result_dir_is_result(old)) {
    g_autoptr(CalorManifest) first = calor_manifest_read(old, NULL);
    g_autoptr(CalorManifest) second = calor_manifest_read(new, NULL);
    return first && second && g_str_equal(first->started, second->started)
           && g_str_equal(first->host.name, second->host.name);
  }

  g_autoptr(GDir) dir = g_dir_open(old, 0, NULL);
  for (const char *entry; dir && (entry = g_dir_read_name(dir));) {
    g_autofree char *inner_old = g_build_filename(old, entry, NULL);
    g_autofree char *inner_new = g_build_filename(new, entry, NULL);
    if (!is_earlier_copy(inner_old, inner_new))
      return FALSE;
  }
  return dir || !g_file_test(old, G_FILE_TEST_EXISTS);
}

/* The host chooses the names. */
static gboolean check_entry(const char *entry, const char *name, const char *from, const char *to,
                            GError **error)
{
  const char *dot = strrchr(name, '.');
  g_autofree char *stem = g_strndup(name, dot ? (gsize)(dot - name) : strlen(name));

  if (!g_str_equal(entry, name)
      && !(*stem && g_str_has_prefix(entry, stem) && entry[strlen(stem)] == '.'))
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                "the host has sent %s, which was not asked for", entry);
  else if (!is_earlier_copy(to, from))
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                "%s exists already and is never overwritten; rename it, or remove it", to);
  else
    return TRUE;
  return FALSE;
}

static gboolean move_entry(const char *entry, const char *name, const char *from, const char *to,
                           GError **error)
{
  calor_result_dir_discard(to);
  return g_rename(from, to) == 0 || calor_file_error(error, "write", to);
}

static gboolean for_each_entry(const char *draft, const char *folder, const char *name,
                               typeof(move_entry) *act, GError **error)
{
  g_autoptr(GDir) dir = g_dir_open(draft, 0, error);

  for (const char *entry; dir && (entry = g_dir_read_name(dir));) {
    g_autofree char *from = g_build_filename(draft, entry, NULL);
    g_autofree char *to = g_build_filename(folder, entry, NULL);
    if (!act(entry, name, from, to, error))
      return FALSE;
  }
  return dir != NULL;
}

/* Returns a new folder in `place` with all that has arrived. */
static char *receive(CalorConnection *connection, const char *parent, const char *name,
                     const char *place, GCancellable *cancellable, GError **error)
{
  g_autofree char *draft = calor_scratch_dir(place, error);
  if (!draft)
    return NULL;

  g_autoptr(CalorShell) shell = calor_shell_start(connection, CALOR_SHELL_PLAIN, PACK_SCRIPT,
                                                  CALOR_WORDS(parent, name), cancellable, error);
  g_autofree char *padding = NULL;
  if (shell && calor_tar_unpack(G_INPUT_STREAM(shell->output), draft, cancellable, error))
    padding = calor_shell_finish(shell, cancellable, error);
  else if (shell)
    calor_shell_explain(shell, cancellable, error);
  if (padding)
    return g_steal_pointer(&draft);
  calor_result_dir_discard(draft);
  return NULL;
}

static gboolean copy(CalorConnection *connection, const char *parent, const char *name,
                     const char *folder, GCancellable *cancellable, GError **error)
{
  g_autofree char *draft = receive(connection, parent, name, folder, cancellable, error);
  if (!draft)
    return FALSE;

  gboolean is_done = for_each_entry(draft, folder, name, check_entry, error)
                     && for_each_entry(draft, folder, name, move_entry, error);
  calor_result_dir_discard(draft);
  return is_done;
}

static gboolean has_stamp(const char *folder, const char *stamp)
{
  g_autofree char *path = g_build_filename(folder, STAMP_FILE, NULL);
  g_autofree char *text = NULL;

  return g_file_get_contents(path, &text, NULL, NULL) && g_str_equal(text, stamp);
}

/* One report after another on the same result needs only one copy. */
static gboolean refresh(CalorConnection *connection, const char *parent, const char *name,
                        const char *folder, GCancellable *cancellable, GError **error)
{
  g_autofree char *stamp =
      calor_shell_run(connection, STAMP_SCRIPT, CALOR_WORDS(parent, name), cancellable, error);
  if (!stamp || has_stamp(folder, stamp))
    return stamp != NULL;

  g_autofree char *cache = g_path_get_dirname(folder);
  g_autofree char *draft = receive(connection, parent, name, cache, cancellable, error);
  if (!draft)
    return FALSE;

  g_autofree char *stamp_path = g_build_filename(draft, STAMP_FILE, NULL);
  /* Another reader may have fetched it meanwhile, and be reading it. */
  gboolean is_done = has_stamp(folder, stamp)
                     || (g_file_set_contents(stamp_path, stamp, -1, error)
                         && move_entry(name, name, draft, folder, error));
  calor_result_dir_discard(draft);
  return is_done;
}

char *calor_fetch(CalorConnection *connection, const char *path, const char *local_folder,
                  GCancellable *cancellable, GError **error)
{
  const CalorAddress *address = calor_connection_address(connection);
  g_autofree char *absolute = calor_shell_path(connection, path);

  if (!address)
    return g_steal_pointer(&absolute);

  g_autofree char *plain = g_canonicalize_filename(absolute, NULL);
  g_autofree char *parent = g_path_get_dirname(plain);
  g_autofree char *name = g_path_get_basename(plain);
  g_autofree char *source = calor_address_format(address, plain);
  g_autofree char *folder = local_folder ? g_strdup(local_folder) : calor_result_cache_path(source);

  if ((local_folder ? copy : refresh)(connection, parent, name, folder, cancellable, error))
    return g_build_filename(folder, name, NULL);
  calor_failure_add_remedy(error, CALOR_REMOTE_ERROR_DROPPED, "it is still there, so try again");
  g_prefix_error(error, "cannot fetch %s: ", source);
  return NULL;
}

char *calor_fetch_address(const char *text, CalorLogin login, GCancellable *cancellable,
                          GError **error)
{
  g_autoptr(CalorAddress) address = calor_address_parse_path(text, error);
  g_autofree char *system = address ? calor_address_format(address, NULL) : NULL;
  g_autoptr(CalorConnection) connection =
      system ? calor_connection_open(system, login, cancellable, error) : NULL;

  return connection ? calor_fetch(connection, address->path, NULL, cancellable, error) : NULL;
}
