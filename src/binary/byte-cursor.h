/* Reads the little-endian numbers of DWARF from bytes that may be damaged. A read past the end
 * gives 0 and leaves the cursor at the end. */
#pragma once

#include <glib.h>

typedef struct {
  const guint8 *at, *end;
} CalorByteCursor;

static inline gsize calor_bytes_left(const CalorByteCursor *cursor)
{
  return (gsize)(cursor->end - cursor->at);
}

/* Splits off the next bytes, or as many of them as there are. */
static inline CalorByteCursor calor_bytes_take(CalorByteCursor *cursor, guint64 size)
{
  const guint8 *start = cursor->at;

  cursor->at += MIN(size, calor_bytes_left(cursor));
  return (CalorByteCursor){ start, cursor->at };
}

static inline guint64 calor_bytes_fixed(CalorByteCursor *cursor, gsize size)
{
  CalorByteCursor bytes = calor_bytes_take(cursor, size);
  guint64 value = 0;

  if (calor_bytes_left(&bytes) == size && size <= sizeof value)
    memcpy(&value, bytes.at, size);
  return GUINT64_FROM_LE(value);
}

static inline guint64 calor_bytes_leb128(CalorByteCursor *cursor, gboolean is_signed)
{
  guint64 value = 0;

  for (guint shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
    guint8 byte = *cursor->at++;

    value |= (guint64)(byte & 0x7f) << shift;
    if (byte & 0x80)
      continue;
    if (is_signed && (byte & 0x40) && shift + 7 < 64)
      value |= G_MAXUINT64 << (shift + 7);
    return value;
  }
  return 0;
}
