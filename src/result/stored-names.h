/* The file names and record tags of the result format; docs/result-format.md gives their fields. */
#pragma once

#include "record.h"

#define CALOR_MANIFEST_FILE "manifest.json"
#define CALOR_MANIFEST_DRAFT "manifest.json.new"
#define CALOR_STREAM_SUFFIX ".events"
#define CALOR_SYMBOLS_DIR "symbols"
#define CALOR_SYMBOLS_SUFFIX ".symbols"
#define CALOR_SOURCES_DIR "sources"
#define CALOR_SOURCES_SUFFIX ".zst"

#define CALOR_STREAM_MAGIC "calor events"
#define CALOR_SYMBOLS_MAGIC "calor symbols"

enum {
  CALOR_STREAM_HEADER = CALOR_RECORD_ESSENTIAL(1),
  CALOR_STREAM_MODULE = CALOR_RECORD_ESSENTIAL(2),
  CALOR_STREAM_NATIVE_FRAMES = CALOR_RECORD_ESSENTIAL(3),
  CALOR_STREAM_NAMED_FRAME = CALOR_RECORD_ESSENTIAL(4),
  CALOR_STREAM_STACKS = CALOR_RECORD_ESSENTIAL(5),
  CALOR_STREAM_RESET = CALOR_RECORD_ESSENTIAL(6),
  CALOR_STREAM_PROCESS = CALOR_RECORD_ESSENTIAL(7),
  CALOR_STREAM_PROCESS_END = CALOR_RECORD_OPTIONAL(8),
  CALOR_STREAM_THREAD = CALOR_RECORD_ESSENTIAL(9),
  CALOR_STREAM_THREAD_NAME = CALOR_RECORD_OPTIONAL(10),
  CALOR_STREAM_THREAD_END = CALOR_RECORD_OPTIONAL(11),
  CALOR_STREAM_OBJECT = CALOR_RECORD_ESSENTIAL(12),
  CALOR_STREAM_EVENT_KIND = CALOR_RECORD_ESSENTIAL(13),
  CALOR_STREAM_EVENTS = CALOR_RECORD_ESSENTIAL(14),
  CALOR_STREAM_LOG = CALOR_RECORD_OPTIONAL(15),
  CALOR_STREAM_CLOCK = CALOR_RECORD_OPTIONAL(16),
  CALOR_STREAM_END = CALOR_RECORD_OPTIONAL(17),
};

enum {
  CALOR_KIND_HAS_DURATION = 1,
  CALOR_KIND_HAS_OBJECT = 2,
};

enum {
  CALOR_SYMBOLS_HEADER = CALOR_RECORD_ESSENTIAL(1),
  CALOR_SYMBOLS_FILE = CALOR_RECORD_ESSENTIAL(2),
  CALOR_SYMBOLS_FUNCTION = CALOR_RECORD_ESSENTIAL(3),
  CALOR_SYMBOLS_ROUTINE = CALOR_RECORD_ESSENTIAL(4),
  CALOR_SYMBOLS_CODE = CALOR_RECORD_OPTIONAL(5),
  CALOR_SYMBOLS_LABEL = CALOR_RECORD_OPTIONAL(6),
  CALOR_SYMBOLS_WARNING = CALOR_RECORD_OPTIONAL(7),
};

/* The path of a file that is named by a key or a hash. NULL unless that is hexadecimal, so that a
 * name from a result cannot lead out of it. */
static inline char *calor_keyed_path(const char *result_dir, const char *folder, const char *key,
                                     const char *suffix)
{
  if (key[0] == '\0' || key[strspn(key, "0123456789abcdef")] != '\0')
    return NULL;
  return g_strconcat(result_dir, "/", folder, "/", key, suffix, NULL);
}
