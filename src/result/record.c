#include "record.h"

void calor_put_number(GByteArray *out, guint64 number)
{
  guint8 bytes[10];
  guint size = 0;
  for (; number >= 0x80; number >>= 7)
    bytes[size++] = (guint8)(number | 0x80);
  bytes[size++] = (guint8)number;
  g_byte_array_append(out, bytes, size);
}

void calor_put_signed(GByteArray *out, gint64 number)
{
  guint64 doubled = (guint64)number << 1;
  calor_put_number(out, number < 0 ? ~doubled : doubled);
}

void calor_put_bytes(GByteArray *out, const void *bytes, gsize size)
{
  calor_put_number(out, size);
  if (size > 0)
    g_byte_array_append(out, bytes, (guint)size);
}

void calor_put_text(GByteArray *out, const char *text)
{
  calor_put_bytes(out, text, text ? strlen(text) : 0);
}

void calor_put_record(GByteArray *out, guint tag, GByteArray *fields)
{
  calor_put_number(out, tag);
  calor_put_bytes(out, fields->data, fields->len);
  g_byte_array_set_size(fields, 0);
}

static guint32 fail(CalorCursor *cursor)
{
  cursor->failed = TRUE;
  cursor->next = cursor->end;
  return 0;
}

guint64 calor_get_number(CalorCursor *cursor)
{
  guint64 number = 0;
  for (guint shift = 0; shift < 64 && cursor->next < cursor->end; shift += 7) {
    guint8 byte = *cursor->next++;
    number |= (guint64)(byte & 0x7f) << shift;
    if (byte < 0x80)
      return number;
  }
  return fail(cursor);
}

guint32 calor_get_below(CalorCursor *cursor, guint64 limit)
{
  guint64 number = calor_get_number(cursor);
  return number < limit && number <= G_MAXUINT32 ? (guint32)number : fail(cursor);
}

guint32 calor_get_count(CalorCursor *cursor)
{
  guint32 count = calor_get_below(cursor, G_MAXUINT32);
  return count <= (gsize)(cursor->end - cursor->next) ? count : fail(cursor);
}

gint64 calor_get_signed(CalorCursor *cursor)
{
  guint64 number = calor_get_number(cursor);
  return (gint64)(number & 1 ? ~(number >> 1) : number >> 1);
}

CalorCursor calor_get_bytes(CalorCursor *cursor)
{
  guint32 size = calor_get_count(cursor);
  cursor->next += size;
  return (CalorCursor){ cursor->next - size, cursor->next };
}

const char *calor_get_text(CalorCursor *cursor, GStringChunk *texts)
{
  CalorCursor bytes = calor_get_bytes(cursor);
  g_autofree char *text = g_utf8_make_valid((const char *)bytes.next, bytes.end - bytes.next);
  return g_string_chunk_insert(texts, text);
}
