/* libarchive, loaded when it is first needed. Linked, it would bring libxml2, ICU and libstdc++
 * into every start of calor, and 38 MB into each copy that is sent to a host. */
#pragma once

#include <archive.h>
#include <archive_entry.h>
#include <gio/gio.h>

#define CALOR_LIBARCHIVE_FUNCTIONS(X)                                                              \
  X(entry_copy_pathname)                                                                           \
  X(entry_filetype)                                                                                \
  X(entry_free)                                                                                    \
  X(entry_hardlink)                                                                                \
  X(entry_new)                                                                                     \
  X(entry_pathname)                                                                                \
  X(entry_set_mode)                                                                                \
  X(entry_set_mtime)                                                                               \
  X(entry_set_size)                                                                                \
  X(entry_sparse_count)                                                                            \
  X(filter_bytes)                                                                                  \
  X(free)                                                                                          \
  X(read_data_block)                                                                               \
  X(read_header_position)                                                                          \
  X(read_new)                                                                                      \
  X(read_next_header)                                                                              \
  X(read_open)                                                                                     \
  X(read_support_format_tar)                                                                       \
  X(write_close)                                                                                   \
  X(write_data)                                                                                    \
  X(write_header)                                                                                  \
  X(write_new)                                                                                     \
  X(write_open)                                                                                    \
  X(write_set_format_gnutar)

typedef struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CALOR_DECLARE(name) typeof(archive_##name) *name;
  CALOR_LIBARCHIVE_FUNCTIONS(CALOR_DECLARE)
#undef CALOR_DECLARE
} CalorLibarchive;

extern CalorLibarchive calor_libarchive;

/* Fills `calor_libarchive`, or fails with G_IO_ERROR_NOT_SUPPORTED. Any thread may call it. */
gboolean calor_libarchive_load(GError **error);
