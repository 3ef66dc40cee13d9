#include "tar.h"

#include "file-error.h"
#include "libarchive.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gstdio.h>

enum {
  BUFFER_SIZE = 64 << 10
};

static const CalorLibarchive *const lib = &calor_libarchive;

typedef struct archive_entry Entry;

static void entry_free(Entry *entry)
{
  lib->entry_free(entry);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Entry, entry_free)

typedef struct {
  struct archive *archive;
  gpointer stream;
  GCancellable *cancellable;
  GError *stream_error;
  gboolean is_at_end;
  char buffer[BUFFER_SIZE];
} Tar;

static void tar_clear(Tar *tar)
{
  lib->free(tar->archive);
  g_clear_error(&tar->stream_error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tar, tar_clear)

static gboolean fail(Tar *tar, GError **error)
{
  if (tar->stream_error)
    g_propagate_error(error, g_error_copy(tar->stream_error));
  else if (tar->is_at_end)
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT, "it is cut short");
  else
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "it is damaged");
  return FALSE;
}

static la_ssize_t write_stream(struct archive *archive, void *data, const void *bytes, size_t size)
{
  Tar *tar = data;

  return tar->stream_error ? -1
                           : g_output_stream_write(tar->stream, bytes, size, tar->cancellable,
                                                   &tar->stream_error);
}

static gboolean add_file(Tar *tar, const char *name, const char *path, GError **error)
{
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  g_autoptr(GInputStream) contents = fd >= 0 ? g_unix_input_stream_new(fd, TRUE) : NULL;
  g_autoptr(Entry) entry = lib->entry_new();
  struct stat status;

  if (!contents || fstat(fd, &status) != 0)
    return calor_file_error(error, "read", path);
  lib->entry_copy_pathname(entry, name);
  lib->entry_set_mode(entry, AE_IFREG | (status.st_mode & S_IXUSR ? 0755 : 0644));
  lib->entry_set_size(entry, status.st_size);
  lib->entry_set_mtime(entry, MAX(status.st_mtime, 0), 0);
  if (lib->write_header(tar->archive, entry) < ARCHIVE_WARN)
    return fail(tar, error);

  for (gssize left = status.st_size, size = 1; left > 0 && size > 0; left -= size) {
    size = g_input_stream_read(contents, tar->buffer, MIN(left, BUFFER_SIZE), NULL, error);
    if (size < 0)
      return FALSE;
    if (lib->write_data(tar->archive, tar->buffer, size) != size)
      return fail(tar, error);
  }
  return TRUE;
}

/* GNU's format takes a name as the bytes that it is, in any locale. */
gboolean calor_tar_write(GOutputStream *stream, const GPtrArray *names, const GPtrArray *paths,
                         GCancellable *cancellable, GError **error)
{
  if (!calor_libarchive_load(error))
    return FALSE;

  g_auto(Tar) tar = { lib->write_new(), stream, cancellable };
  lib->write_set_format_gnutar(tar.archive);
  if (lib->write_open(tar.archive, &tar, NULL, write_stream, NULL) != ARCHIVE_OK)
    return fail(&tar, error);
  for (guint i = 0; i < names->len; i++) {
    if (!add_file(&tar, names->pdata[i], paths->pdata[i], error))
      return FALSE;
  }
  return (lib->write_close(tar.archive) == ARCHIVE_OK && !tar.stream_error) || fail(&tar, error);
}

gboolean calor_tar_name_is_safe(const char *name)
{
  g_auto(GStrv) parts = g_strsplit(name, "/", CALOR_TAR_MAX_DEPTH + 1);

  return *name && *name != '/' && g_strv_length(parts) <= CALOR_TAR_MAX_DEPTH
         && !g_strv_contains((const char *const *)parts, "..");
}

static la_ssize_t read_stream(struct archive *archive, void *data, const void **bytes)
{
  Tar *tar = data;
  gssize size = tar->stream_error ? -1
                                  : g_input_stream_read(tar->stream, tar->buffer, BUFFER_SIZE,
                                                        tar->cancellable, &tar->stream_error);

  tar->is_at_end = size == 0;
  *bytes = tar->buffer;
  return size;
}

static gboolean refuse(const char *name, const char *fault, GError **error)
{
  g_autofree char *shown = g_utf8_make_valid(name, -1);

  g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "its entry '%.200s' %s", shown, fault);
  return FALSE;
}

static gboolean copy_contents(Tar *tar, GOutputStream *file, GError **error)
{
  const void *bytes = NULL;
  size_t size = 0;
  la_int64_t offset = 0;
  int status;

  while ((status = lib->read_data_block(tar->archive, &bytes, &size, &offset)) == ARCHIVE_OK) {
    if (!g_output_stream_write_all(file, bytes, size, NULL, NULL, error))
      return FALSE;
  }
  return status == ARCHIVE_EOF ? g_output_stream_close(file, NULL, error) : fail(tar, error);
}

/* No link is ever made, so a safe name cannot lead out of the folder. */
static gboolean unpack_entry(Tar *tar, Entry *entry, const char *folder, GError **error)
{
  const char *name = lib->entry_pathname(entry) ?: "";

  if (lib->entry_filetype(entry) == AE_IFDIR)
    return TRUE;
  if (!calor_tar_name_is_safe(name))
    return refuse(name, "would lie outside its folder, or too deep in it", error);
  if (lib->entry_filetype(entry) != AE_IFREG || lib->entry_hardlink(entry)
      || lib->entry_sparse_count(entry) > 0)
    return refuse(name, "is a link, a device or a sparse file, which no result holds", error);

  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_autofree char *parent = g_path_get_dirname(path);
  if (g_mkdir_with_parents(parent, 0777) != 0)
    return calor_file_error(error, "make", parent);

  g_autoptr(GFile) place = g_file_new_for_path(path);
  g_autoptr(GFileOutputStream) file = g_file_create(place, G_FILE_CREATE_NONE, NULL, error);
  return file && copy_contents(tar, G_OUTPUT_STREAM(file), error);
}

gboolean calor_tar_unpack(GInputStream *stream, const char *folder, GCancellable *cancellable,
                          GError **error)
{
  if (!calor_libarchive_load(error))
    return FALSE;

  g_auto(Tar) tar = { lib->read_new(), stream, cancellable };
  lib->read_support_format_tar(tar.archive);
  if (lib->read_open(tar.archive, &tar, NULL, read_stream, NULL) != ARCHIVE_OK)
    return fail(&tar, error);
  for (guint n_entries = 0; n_entries <= CALOR_TAR_MAX_ENTRIES; n_entries++) {
    Entry *entry = NULL;
    int status = lib->read_next_header(tar.archive, &entry);
    /* To libarchive, input that stops between two entries is whole, though it has no end mark. */
    if (status == ARCHIVE_EOF)
      return lib->filter_bytes(tar.archive, 0) > lib->read_header_position(tar.archive)
             || fail(&tar, error);
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
      return fail(&tar, error);
    if (!unpack_entry(&tar, entry, folder, error))
      return FALSE;
  }
  g_set_error(error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE, "it has more than %d entries",
              CALOR_TAR_MAX_ENTRIES);
  return FALSE;
}
