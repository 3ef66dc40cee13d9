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

/* The lengths of a column's numbers vary at random, so a loop over their bytes would mostly be
 * mispredicted. This takes up to 8 bytes at once; `ends` has the top bit of each that is a last. */
static guint64 join_groups(guint64 word, guint64 ends)
{
  word &= (ends ^ (ends - 1)) & 0x7f7f7f7f7f7f7f7fU;
  word = (word & 0x007f007f007f007fU) | (word & 0x7f007f007f007f00U) >> 1;
  word = (word & 0x00003fff00003fffU) | (word & 0x3fff00003fff0000U) >> 2;
  return (word & 0x000000000fffffffU) | (word & 0x0fffffff00000000U) >> 4;
}

void calor_get_numbers(CalorCursor *cursor, guint64 *numbers, gsize count)
{
  const guint8 *next = cursor->next, *end = cursor->end;
  for (gsize i = 0; i < count; i++) {
    guint64 word = G_MAXUINT64;
    if (G_LIKELY(end - next >= (gssize)sizeof word))
      memcpy(&word, next, sizeof word);
    word = GUINT64_FROM_LE(word);
    guint64 ends = ~word & 0x8080808080808080U;
    if (word & 0x80 && ends != 0) {
      numbers[i] = join_groups(word, ends);
      next += __builtin_ctzll(ends) / 8 + 1;
    } else if (ends != 0) {
      numbers[i] = *next++;
    } else {
      cursor->next = next;
      numbers[i] = calor_get_number(cursor);
      next = cursor->next;
    }
  }
  cursor->next = next;
}

guint32 calor_get_below(CalorCursor *cursor, guint64 limit)
{
  guint64 number = calor_get_number(cursor);
  return number < limit && number <= G_MAXUINT32 ? (guint32)number : fail(cursor);
}

guint32 calor_get_count(CalorCursor *cursor, guint least_size)
{
  guint32 count = calor_get_below(cursor, G_MAXUINT32);
  return count <= (gsize)(cursor->end - cursor->next) / least_size ? count : fail(cursor);
}

gint64 calor_get_signed(CalorCursor *cursor)
{
  return calor_number_to_signed(calor_get_number(cursor));
}

CalorCursor calor_get_bytes(CalorCursor *cursor)
{
  guint32 size = calor_get_count(cursor, 1);
  cursor->next += size;
  return (CalorCursor){ cursor->next - size, cursor->next };
}

const char *calor_get_text(CalorCursor *cursor, GStringChunk *texts)
{
  CalorCursor bytes = calor_get_bytes(cursor);
  if (g_utf8_validate_len((const char *)bytes.next, bytes.end - bytes.next, NULL))
    return g_string_chunk_insert_len(texts, (const char *)bytes.next, bytes.end - bytes.next);
  g_autofree char *text = g_utf8_make_valid((const char *)bytes.next, bytes.end - bytes.next);
  return g_string_chunk_insert(texts, text);
}
