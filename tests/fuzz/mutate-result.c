/* Changes a packed result so that it still reads to its end. Most of libFuzzer's own changes break
 * the length of a record, and so only cut the stream short. */
#include "analysis-type.h"
#include "packed-result.h"
#include "record.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);

enum {
  EVENTS_TAG = CALOR_RECORD_ESSENTIAL(14),
  THREAD_COLUMN = 2,
  FIRST_VALUE_COLUMN = 6,
};

/* What takes the place of a part of the input. */
typedef struct {
  GRand *dice;
  FuzzInput old;
  GByteArray *new;
} Change;

static guint pick(const Change *change, gsize n_options)
{
  return g_rand_int(change->dice) % n_options;
}

static void append(GByteArray *out, const guint8 *start, const guint8 *end)
{
  g_byte_array_append(out, start, end - start);
}

static guint64 pick_number(const Change *change, guint64 old)
{
  guint64 power = (guint64)1 << pick(change, 64);
  const guint64 numbers[] = {
    0,           pick(change, 8), pick(change, 64), old + 1,     old - 1,         old ^ 1,
    old ^ power, power,           power - 1,        G_MAXUINT64, G_MAXUINT64 - 1,
  };

  return numbers[pick(change, G_N_ELEMENTS(numbers))];
}

/* Copies the bytes, with another number in the place of one. */
static void change_number(const Change *change, CalorCursor bytes, GByteArray *out)
{
  CalorCursor number = bytes;

  number.next += pick(change, MAX(bytes.end - bytes.next, 1));
  while (number.next > bytes.next && number.next[-1] & 0x80)
    number.next--;
  append(out, bytes.next, number.next);
  calor_put_number(out, pick_number(change, calor_get_number(&number)));
  append(out, number.next, bytes.end);
}

/* So that sums overflow. */
static void change_all_numbers(const Change *change, CalorCursor bytes, GByteArray *out)
{
  guint64 number = pick_number(change, 0);

  for (; bytes.next < bytes.end && !bytes.failed; calor_get_number(&bytes))
    calor_put_number(out, number);
}

static void change_column(const Change *change, CalorCursor fields, GByteArray *out)
{
  calor_put_number(out, calor_get_number(&fields));
  calor_put_number(out, calor_get_number(&fields));
  for (guint i = 0; fields.next < fields.end && !fields.failed; i++) {
    /* A large id only has the record refused. */
    gboolean holds_ids = i >= THREAD_COLUMN && i < FIRST_VALUE_COLUMN;
    CalorCursor column = calor_get_bytes(&fields);
    g_autoptr(GByteArray) values = g_byte_array_new();

    if (column.next < column.end && pick(change, holds_ids ? 12 : 3) == 0)
      (holds_ids || pick(change, 2) ? change_number : change_all_numbers)(change, column, values);
    else
      append(values, column.next, column.end);
    calor_put_bytes(out, values->data, values->len);
  }
}

static void change_record(const Change *change)
{
  CalorCursor record = { change->old.next, change->old.end };
  guint tag = calor_get_number(&record);
  CalorCursor old = calor_get_bytes(&record);
  g_autoptr(GByteArray) fields = g_byte_array_new();

  switch (pick(change, 12)) {
  case 0: /* It is left out. */
    return;
  case 1:
    append(change->new, change->old.next, change->old.end);
    append(fields, old.next, old.end);
    break;
  default:
    (tag == EVENTS_TAG ? change_column : change_number)(change, old, fields);
  }
  calor_put_record(change->new, tag, fields);
}

/* Of two equal keys, the later one holds. */
static void add_key(const Change *change)
{
  static const char *const keys[] = {
    "\"complete\":false",      "\"has_stacks\":false",    "\"host_cpus\":[]", "\"interval_ns\":0",
    "\"lacks_cpu_time\":true", "\"lacks_timeline\":true", "\"rank\":1",       "\"sampler\":\"hw\"",
    "\"system_wide\":true",    "\"world_size\":3",
  };
  guint n_types;
  const CalorAnalysisType *types = calor_analysis_types(&n_types);
  g_autofree char *text =
      pick(change, 2) ? g_strdup_printf(",\"analysis\":\"%s\"", types[pick(change, n_types)].name)
                      : g_strconcat(",", keys[pick(change, G_N_ELEMENTS(keys))], NULL);

  g_byte_array_append(change->new, (const guint8 *)text, strlen(text));
}

/* The records, and an empty place at the end of each manifest. Events come several times, as few
 * records hold them. */
static GArray *find_places(FuzzInput input)
{
  GArray *places = g_array_new(FALSE, FALSE, sizeof(FuzzInput));

  for (PackedFile file; packed_result_next(&input, &file);) {
    CalorCursor cursor = { file.bytes.next, file.bytes.end };
    const guint8 *brace = memrchr(cursor.next, '}', cursor.end - cursor.next);

    for (int i = 0; i < 16 && brace && g_str_has_suffix(file.name, ".json"); i++)
      g_array_append_val(places, ((FuzzInput){ brace, brace }));
    while (packed_file_has_records(&file) && cursor.next < cursor.end && !cursor.failed) {
      FuzzInput record = { cursor.next };
      int weight = calor_get_number(&cursor) == EVENTS_TAG ? 32 : 1;

      calor_get_bytes(&cursor);
      record.end = cursor.next;
      for (int i = 0; i < weight && !cursor.failed; i++)
        g_array_append_val(places, record);
    }
  }
  return places;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
  g_autoptr(GArray) places = find_places((FuzzInput){ data, data + size });
  g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
  g_autoptr(GByteArray) out = g_byte_array_new();
  Change change = { dice, .new = out };

  if (places->len == 0 || pick(&change, 8) == 0)
    return LLVMFuzzerMutate(data, size, max_size);
  change.old = g_array_index(places, FuzzInput, pick(&change, places->len));
  append(out, data, change.old.next);
  (change.old.next == change.old.end ? add_key : change_record)(&change);
  append(out, change.old.end, data + size);
  if (out->len > max_size)
    return LLVMFuzzerMutate(data, size, max_size);
  memcpy(data, out->data, out->len);
  return out->len;
}
