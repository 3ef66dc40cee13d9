/* The records that streams and symbol files are made of: a tag, a length, and fields that are
 * variable-length numbers or counted bytes. A reader ignores fields past those that it knows. */
#pragma once

#include <glib.h>

/* A reader that does not know a record may skip it only when it is optional. */
#define CALOR_RECORD_ESSENTIAL(number) ((number) << 1 | 1)
#define CALOR_RECORD_OPTIONAL(number) ((number) << 1)

void calor_put_number(GByteArray *out, guint64 number);
void calor_put_signed(GByteArray *out, gint64 number);
void calor_put_bytes(GByteArray *out, const void *bytes, gsize size);
/* NULL is written as an empty text. */
void calor_put_text(GByteArray *out, const char *text);
/* Moves the fields into a record at the end of `out`. */
void calor_put_record(GByteArray *out, guint tag, GByteArray *fields);

/* A read past the end, or of a value out of range, gives 0 and sets `failed` for good. */
typedef struct {
  const guint8 *next, *end;
  gboolean failed;
} CalorCursor;

guint64 calor_get_number(CalorCursor *cursor);
/* A whole column of them, several times quicker than one by one. */
void calor_get_numbers(CalorCursor *cursor, guint64 *numbers, gsize count);
/* A number under `limit`. */
guint32 calor_get_below(CalorCursor *cursor, guint64 limit);
/* The number of items that follow; each takes `least_size` bytes at least. */
guint32 calor_get_count(CalorCursor *cursor, guint least_size);
gint64 calor_get_signed(CalorCursor *cursor);
CalorCursor calor_get_bytes(CalorCursor *cursor);
/* Valid UTF-8, kept in `texts`. */
const char *calor_get_text(CalorCursor *cursor, GStringChunk *texts);

/* What calor_get_signed() makes of a number. */
static inline gint64 calor_number_to_signed(guint64 number)
{
  return (gint64)(number >> 1 ^ -(number & 1));
}
