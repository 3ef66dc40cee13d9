/* What the files of the perf.data reader share. The layouts are those of the kernel's
 * include/uapi/linux/perf_event.h and tools/perf/Documentation/perf.data-file-format.txt. */
#pragma once

#include "perf-data.h"
#include "record.h"

/* The records that perf adds to the kernel's. */
enum {
  CALOR_PERF_RECORD_ATTR = 64,
  CALOR_PERF_RECORD_TRACING_DATA = 66,
  CALOR_PERF_RECORD_BUILD_ID = 67,
  CALOR_PERF_RECORD_FINISHED_ROUND = 68,
  CALOR_PERF_RECORD_AUXTRACE = 71,
  CALOR_PERF_RECORD_THREAD_MAP = 73,
  CALOR_PERF_RECORD_EVENT_UPDATE = 78,
  CALOR_PERF_RECORD_FEATURE = 80,
  CALOR_PERF_RECORD_COMPRESSED = 81,
  CALOR_PERF_RECORD_COMPRESSED2 = 83,
};

enum {
  CALOR_PERF_BUILD_ID_SIZE = 20,
  CALOR_PERF_MAX_EVENTS = 4096,
};

static inline gsize calor_perf_left(const CalorCursor *cursor)
{
  return (gsize)(cursor->end - cursor->next);
}

/* Splits off an array. One that is not all there is empty, and both cursors have then failed. */
static inline CalorCursor calor_perf_take(CalorCursor *cursor, guint64 count, gsize item_size)
{
  const guint8 *start = cursor->next;

  cursor->failed |= count > calor_perf_left(cursor) / item_size;
  if (!cursor->failed)
    cursor->next += count * item_size;
  return (CalorCursor){ start, cursor->next, cursor->failed };
}

static inline guint64 calor_perf_number(CalorCursor *cursor, gsize size)
{
  CalorCursor bytes = calor_perf_take(cursor, 1, size);
  guint64 value = 0;

  if (!bytes.failed)
    memcpy(&value, bytes.next, size);
  return value;
}

static inline guint64 calor_perf_u64(CalorCursor *cursor)
{
  return calor_perf_number(cursor, sizeof(guint64));
}

static inline guint32 calor_perf_u32(CalorCursor *cursor)
{
  return (guint32)calor_perf_number(cursor, sizeof(guint32));
}

/* Up to a null byte, or all of it. */
static inline char *calor_perf_text(CalorCursor bytes)
{
  return g_strndup((const char *)bytes.next,
                   strnlen((const char *)bytes.next, calor_perf_left(&bytes)));
}

/* perf-features.c */
/* `attr` may be of any of its sizes, and `ids` is an array. */
gboolean calor_perf_add_event(CalorPerfData *data, CalorCursor attr, CalorCursor ids);
/* Whether a section of the header is one that the next function reads. */
gboolean calor_perf_wants_feature(guint64 feature);
void calor_perf_read_feature(CalorPerfData *data, guint64 feature, CalorCursor section);
/* One of perf's own records that describe the recording; any other is passed over. */
void calor_perf_read_description(CalorPerfData *data, const struct perf_event_header *header,
                                 CalorCursor body);
/* NULL for no bytes. */
char *calor_perf_build_id(CalorCursor bytes, gsize size);

/* perf-decode.c: NULL for one of the kernel's records that is of no use here, or malformed. */
CalorPerfRecord *calor_perf_decode(CalorPerfData *data, const struct perf_event_header *header,
                                   CalorCursor body);

/* perf-order.c */
typedef struct {
  CalorPerfData *data;
  CalorPerfRecordFunc func;
  gpointer user_data;
  GPtrArray *pending;
  gsize size;
  guint64 latest_ns, settled_ns, forced_ns;
} CalorPerfOrder;

/* Takes over the record. */
gboolean calor_perf_order_add(CalorPerfOrder *order, CalorPerfRecord *record, GError **error);
gboolean calor_perf_order_end_round(CalorPerfOrder *order, GError **error);
gboolean calor_perf_order_finish(CalorPerfOrder *order, GError **error);
