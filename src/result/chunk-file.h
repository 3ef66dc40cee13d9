/* Files of checksummed zstd frames, each of which holds whole records. */
#pragma once

#include "read-budget.h"
#include "record.h"

#include <gio/gio.h>

#define CALOR_MAX_CHUNK_FILE_SIZE ((gsize)16 << 30)

/* Reads a regular file, and neither waits for a pipe nor takes more than `max_size` bytes. */
GBytes *calor_read_regular_file(const char *path, gsize max_size, GError **error);

GBytes *calor_chunk_compress(const void *bytes, gsize size);
/* Expands the frame at the cursor and steps past it. NULL when it is cut, damaged or larger. */
GBytes *calor_chunk_expand(CalorCursor *cursor, gsize max_size);

/* Moves the records into a chunk at the end of the file, and adds its size to `file_size`. With a
 * `file_size` of 0 it starts the file anew. */
gboolean calor_chunk_file_append(const char *path, GByteArray *records, guint64 *file_size,
                                 GError **error);

typedef struct {
  guint tag;
  /* Marks the cursor as failed when the fields make no sense. */
  void (*read)(gpointer reader, CalorCursor *fields);
  /* The most memory that it takes once it is loaded: for the record, and for each of its bytes. */
  guint cost, byte_cost;
} CalorRecordReader;

typedef struct {
  gboolean is_cut;      /* reading stopped at a chunk or a record that is cut or damaged */
  gboolean has_unknown; /* optional records were skipped */
} CalorChunkFaults;

/* Hands each record to its entry in `readers`, which ends with an empty one. The first record must
 * be that of the first entry. Fails for an unknown essential record, and when the budget is spent.
 * When `chunks` is not NULL, it gets the GBytes that the cursors pointed into. `path` only names
 * the file. */
gboolean calor_chunk_file_read(GBytes *file, const char *path, const CalorRecordReader *readers,
                               gpointer reader, GPtrArray *chunks, CalorReadBudget *budget,
                               CalorChunkFaults *faults, GError **error);
/* Likewise from disk, holding no more of the file than a few megabytes or its largest chunk. */
gboolean calor_chunk_file_read_in_pieces(const char *path, const CalorRecordReader *readers,
                                         gpointer reader, CalorReadBudget *budget,
                                         CalorChunkFaults *faults, GError **error);
