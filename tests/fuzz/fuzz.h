/* What the fuzz targets share. Each is one function, which libFuzzer or replay.c calls. */
#pragma once

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Set by replay.c, for a target that can take more time over an input then. */
extern gboolean fuzz_is_replay;

/* The same folder each time, emptied. The user's cache is in it, and it is removed at exit. */
const char *fuzz_fresh_dir(void);
/* Writes a file under that folder, and returns its path. */
char *fuzz_write(const char *name, const void *bytes, gsize size);

typedef struct {
  const guint8 *next, *end;
} FuzzInput;

/* Copies the next bytes; past the end they are 0. */
void fuzz_take(FuzzInput *input, void *bytes, gsize size);
/* A little-endian number of up to eight bytes. */
guint64 fuzz_take_number(FuzzInput *input, gsize size);
