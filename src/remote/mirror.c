#include "mirror.h"

#include "shell.h"
#include "stored-names.h"
#include "tar.h"

#include <glib/gstdio.h>

#define DRAFT_NAME ".arriving"

/* $1 is calor and $2 the folder for results or empty. Each line of its input calls these functions.
 * `send` prints a size and then just that many bytes, though the file may have shrunk; or a dash,
 * if it is gone. */
#define SCRIPT                                                                                     \
  "export LC_ALL=C; trap '' PIPE HUP; calor=$1; result=" CALOR_MIRROR_RESULT "; "                  \
  "parent=${2:-${XDG_CACHE_HOME:-$HOME/.cache}/calor}; mkdir -p \"$parent\" && "                   \
  "folder=$(mktemp -d \"$parent/run-XXXXXX\") && cd \"$folder\" || exit 1; pwd; exec "             \
  "2>/dev/null; "                                                                                  \
  "list() { readlink " CALOR_MIRROR_STATUS " || echo -; "                                          \
  "find $result -type f -printf '%s/%T@ %P\\n'; echo; }; "                                         \
  "sums() { (cd $result && find . -type f -printf '%P\\0' | xargs -0r sha256sum --); echo; }; "    \
  "send() { { size=$(stat -L -c %s -); size=$((size > $2 ? size - $2 : 0)); echo $size; "          \
  "{ tail -c +$(($2 + 1)); cat /dev/zero; } | head -c $size; } <\"$result/$1\" || echo -; }; "     \
  "remove() { cd .. && rm -rf \"$folder\"; exit; }; "                                              \
  "while IFS= read -r request && eval \"$request\"; do :; done; "                                  \
  "\"$calor\" -command stop -r $result >/dev/null; exit 1"

enum {
  COPY_SIZE = 64 << 10
};

struct CalorMirror {
  CalorShell *shell;
  char *folder, *local_dir;
  GHashTable *stamps; /* a file's name, to its size and time when it was last copied */
  int status;
};

typedef struct {
  char *name;
  guint64 offset; /* 0 for the whole file, which replaces the one here in one step */
} Part;

/* Whether a file that the host lists with this stamp is wanted. It may set the offset. */
typedef gboolean Chooser(CalorMirror *mirror, const char *stamp, Part *part);

CalorMirror *calor_mirror_new(const CalorConnection *connection, const char *program,
                              const char *tmp_dir, const char *local_dir, GCancellable *cancellable,
                              GError **error)
{
  g_autoptr(CalorMirror) mirror = g_new0(CalorMirror, 1);
  g_autofree char *parent = tmp_dir ? calor_shell_path(connection, tmp_dir) : g_strdup("");

  mirror->status = -1;
  mirror->local_dir = g_strdup(local_dir);
  mirror->stamps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  mirror->shell = calor_shell_start(connection, CALOR_SHELL_PLAIN, SCRIPT,
                                    CALOR_WORDS(program, parent), cancellable, error);
  if (!mirror->shell)
    return NULL;

  mirror->folder = calor_shell_read_line(mirror->shell, cancellable, error);
  if (mirror->folder)
    return g_steal_pointer(&mirror);
  calor_shell_explain(mirror->shell, cancellable, error);
  return NULL;
}

void calor_mirror_free(CalorMirror *mirror)
{
  g_clear_pointer(&mirror->shell, calor_shell_free);
  g_hash_table_unref(mirror->stamps);
  g_free(mirror->folder);
  g_free(mirror->local_dir);
  g_free(mirror);
}

const char *calor_mirror_folder(const CalorMirror *mirror)
{
  return mirror->folder;
}

int calor_mirror_status(const CalorMirror *mirror)
{
  return mirror->status;
}

static gboolean ask(CalorMirror *mirror, const char *line, GCancellable *cancellable,
                    GError **error)
{
  return g_output_stream_write_all(mirror->shell->input, line, strlen(line), NULL, cancellable,
                                   error);
}

/* Streams and symbol files only grow. Any file of another kind than these may be a draft. */
static gboolean has_changed(CalorMirror *mirror, const char *stamp, Part *part)
{
  gboolean grows = g_str_has_suffix(part->name, CALOR_STREAM_SUFFIX)
                   || g_str_has_suffix(part->name, CALOR_SYMBOLS_SUFFIX);
  g_autofree char *path = g_build_filename(mirror->local_dir, part->name, NULL);
  GStatBuf status;

  if (!(grows || g_str_equal(part->name, CALOR_MANIFEST_FILE)
        || g_str_has_suffix(part->name, CALOR_SOURCES_SUFFIX))
      || g_strcmp0(g_hash_table_lookup(mirror->stamps, part->name), stamp) == 0)
    return FALSE;
  g_hash_table_insert(mirror->stamps, g_strdup(part->name), g_strdup(stamp));
  if (grows && g_stat(path, &status) == 0 && status.st_size <= g_ascii_strtoll(stamp, NULL, 10))
    part->offset = status.st_size;
  return TRUE;
}

/* The collector takes back half a chunk when the disk is full, and that may have been copied. */
static gboolean differs(CalorMirror *mirror, const char *sum, Part *part)
{
  g_autofree char *path = g_build_filename(mirror->local_dir, part->name, NULL);
  g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
  g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
  g_autofree char *own_sum = bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes) : NULL;

  return g_strcmp0(own_sum, sum) != 0;
}

static void part_clear(gpointer part)
{
  g_free(((Part *)part)->name);
}

/* The manifest comes last, since it may say that the result is complete. */
static int compare_parts(gconstpointer first, gconstpointer second)
{
  return g_str_equal(((const Part *)first)->name, CALOR_MANIFEST_FILE)
         - g_str_equal(((const Part *)second)->name, CALOR_MANIFEST_FILE);
}

/* Reads lines of a stamp and a name, up to an empty one. */
static GArray *choose_parts(CalorMirror *mirror, Chooser *is_wanted, GCancellable *cancellable,
                            GError **error)
{
  g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Part));

  g_array_set_clear_func(parts, part_clear);
  for (;;) {
    g_autofree char *line = calor_shell_read_line(mirror->shell, cancellable, error);
    if (!line)
      return NULL;
    if (!*line)
      break;

    g_autofree char *stamp = g_strndup(line, strcspn(line, " "));
    Part part = { g_strchug(line + strlen(stamp)) };
    if (calor_tar_name_is_safe(part.name) && is_wanted(mirror, stamp, &part))
      g_array_append_vals(parts, &(Part){ g_strdup(part.name), part.offset }, 1);
  }
  g_array_sort(parts, compare_parts);
  return g_steal_pointer(&parts);
}

static gboolean append_bytes(CalorMirror *mirror, GFile *file, guint64 size,
                             GCancellable *cancellable, GError **error)
{
  g_autoptr(GOutputStream) end =
      G_OUTPUT_STREAM(g_file_append_to(file, G_FILE_CREATE_NONE, cancellable, error));
  char bytes[COPY_SIZE];

  for (gssize n_read; end && size > 0; size -= n_read) {
    n_read = g_input_stream_read(G_INPUT_STREAM(mirror->shell->output), bytes,
                                 MIN(size, sizeof bytes), cancellable, error);
    if (n_read == 0)
      g_set_error(error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT, "the answer is cut short");
    if (n_read <= 0 || !g_output_stream_write_all(end, bytes, n_read, NULL, cancellable, error))
      return FALSE;
  }
  return end && g_output_stream_close(end, cancellable, error);
}

static gboolean receive_part(CalorMirror *mirror, const Part *part, GCancellable *cancellable,
                             GError **error)
{
  g_autofree char *line = calor_shell_read_line(mirror->shell, cancellable, error);
  guint64 size = 0;
  if (!line || !g_ascii_string_to_unsigned(line, 10, 0, G_MAXINT64, &size, NULL))
    return line != NULL;

  g_autoptr(GFile) file = g_file_new_build_filename(mirror->local_dir, part->name, NULL);
  if (part->offset > 0)
    return append_bytes(mirror, file, size, cancellable, error);

  g_autoptr(GFile) draft = g_file_new_build_filename(mirror->local_dir, DRAFT_NAME, NULL);
  g_autoptr(GFile) parent = g_file_get_parent(file);
  g_file_make_directory_with_parents(parent, NULL, NULL);
  if (append_bytes(mirror, draft, size, cancellable, error)
      && g_file_move(draft, file, G_FILE_COPY_OVERWRITE, NULL, NULL, NULL, error))
    return TRUE;
  g_file_delete(draft, NULL, NULL);
  return FALSE;
}

/* All are asked for at once, since the host may be far away. */
static gboolean copy_parts(CalorMirror *mirror, Chooser *is_wanted, GCancellable *cancellable,
                           GError **error)
{
  g_autoptr(GArray) parts = choose_parts(mirror, is_wanted, cancellable, error);
  g_autoptr(GString) request = g_string_new(NULL);

  for (guint i = 0; parts && i < parts->len; i++) {
    const Part *part = &g_array_index(parts, Part, i);
    g_string_append(request, "send");
    calor_shell_append_word(request, part->name);
    g_string_append_printf(request, " %" G_GUINT64_FORMAT "; ", part->offset);
  }
  if (!parts || !ask(mirror, g_string_append(request, ":\n")->str, cancellable, error))
    return FALSE;
  for (guint i = 0; i < parts->len; i++) {
    if (!receive_part(mirror, &g_array_index(parts, Part, i), cancellable, error))
      return FALSE;
  }
  return TRUE;
}

gboolean calor_mirror_update(CalorMirror *mirror, GCancellable *cancellable, GError **error)
{
  g_autofree char *status = ask(mirror, "list\n", cancellable, error)
                                ? calor_shell_read_line(mirror->shell, cancellable, error)
                                : NULL;

  if (!status || !copy_parts(mirror, has_changed, cancellable, error)) {
    calor_shell_explain(mirror->shell, cancellable, error);
    return FALSE;
  }
  if (g_ascii_isdigit(*status))
    mirror->status = (guint8)g_ascii_strtoull(status, NULL, 10);
  return TRUE;
}

gboolean calor_mirror_verify(CalorMirror *mirror, GCancellable *cancellable, GError **error)
{
  if (ask(mirror, "sums\n", cancellable, error) && copy_parts(mirror, differs, cancellable, error))
    return TRUE;
  calor_shell_explain(mirror->shell, cancellable, error);
  return FALSE;
}

void calor_mirror_remove_source(CalorMirror *mirror, GCancellable *cancellable)
{
  if (ask(mirror, "remove\n", cancellable, NULL))
    g_free(calor_shell_finish(mirror->shell, cancellable, NULL));
}
