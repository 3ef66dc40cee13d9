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

#define TOP_BITS 0x8080808080808080U

enum {
  WINDOW = 64,
};

static inline guint64 word_at(const guint8 *bytes)
{
  guint64 word;
  memcpy(&word, bytes, sizeof word);
  return GUINT64_FROM_LE(word);
}

/* A bit for each byte of a window that is the last of a number. */
static inline guint64 find_ends(const guint8 *window)
{
  guint64 ends = 0;
  for (guint at = 0; at < WINDOW; at += 8)
    ends |= ((~word_at(window + at) & TOP_BITS) * 0x0002040810204081U) >> 56 << at;
  return ends;
}

/* Turns each of two words into the number that it starts with. */
static inline void join_groups(guint64 *words)
{
  guint64 __attribute__((vector_size(16))) pair, ends;
  memcpy(&pair, words, sizeof pair);
  ends = ~pair & TOP_BITS;
  pair &= (ends ^ (ends - 1)) & ~TOP_BITS;
  pair -= (pair & 0x7f007f007f007f00U) >> 1;
  pair = (pair & 0x00003fff00003fffU) | (pair & 0x3fff00003fff0000U) >> 2;
  pair = (pair & 0x000000000fffffffU) | (pair >> 32) << 28;
  memcpy(words, &pair, sizeof pair);
}

static inline gboolean has_run_of_eight(guint64 bits)
{
  for (guint length = 1; length < 8; length *= 2)
    bits &= bits >> length;
  return bits != 0;
}

/* Returns how many numbers end in the window, or 0 if one is longer than a word. Their lengths vary
 * at random, so a loop over bytes would be mispredicted, and one over numbers would wait for each
 * length in turn. */
static inline gsize read_window(const guint8 **next, guint64 *numbers)
{
  const guint8 *window = *next;
  guint64 ends = find_ends(window);
  gsize count = 0, start = 0;
  if (ends == G_MAXUINT64) {
    for (; count < WINDOW; count++)
      numbers[count] = window[count];
    *next += WINDOW;
    return WINDOW;
  }
  if (has_run_of_eight(~ends))
    return 0;
  for (; ends != 0; ends &= ends - 1) {
    numbers[count++] = word_at(window + start);
    start = (guint)__builtin_ctzll(ends) + 1;
  }
  numbers[count] = 0;
  for (gsize i = 0; i < count; i += 2)
    join_groups(numbers + i);
  *next += start;
  return count;
}

void calor_get_numbers(CalorCursor *cursor, guint64 *numbers, gsize count)
{
  for (gsize i = 0, n_read = 0; i < count; i += n_read) {
    gboolean has_room = count - i >= WINDOW && cursor->end - cursor->next >= WINDOW + 8;
    n_read = has_room ? read_window(&cursor->next, numbers + i) : 0;
    if (n_read == 0)
      numbers[i + n_read++] = calor_get_number(cursor);
  }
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
