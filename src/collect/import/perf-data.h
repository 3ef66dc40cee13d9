/* Reads what `perf record` writes, to a file or to a pipe, and hands out its records in order of
 * time. It trusts no byte and touches nothing but its stream, which may be one in memory. */
#pragma once

#include "manifest.h"
#include "recorder/recorder.h"

#include <linux/perf_event.h>

typedef struct {
  guint index; /* counts from 0 within the file */
  struct perf_event_attr attr;
  char *name;
} CalorPerfEvent;

/* What a sample read from one counter of its group. It counts from the start. */
typedef struct {
  const CalorPerfEvent *event;
  guint64 id, value;
} CalorPerfValue;

typedef struct {
  const CalorPerfEvent *event;
  guint64 address, period;
  const guint64 *chain; /* leaf first, with PERF_CONTEXT_* marks */
  const CalorPerfValue *values;
  guint n_chain, n_values;
  gboolean has_registers; /* of a 64-bit process, read as this processor's */
  CalorRegisters registers;
  CalorStackCopy stack;
} CalorPerfSample;

/* One block of memory, with all that it points to but the events. */
typedef struct {
  guint32 type; /* PERF_RECORD_*; both kinds of mapping are PERF_RECORD_MMAP2 */
  guint16 misc;
  guint32 pid, tid, cpu;
  guint64 time_ns; /* on perf's clock; 0 for what perf made up for the state at the start */
  gsize size;
  union {
    CalorPerfSample sample;
    struct {
      CalorMapping mapping;
      guint64 generation; /* of the inode, or 0 */
    };
    struct {
      guint32 parent_pid, parent_tid;
    };
    const char *name;
    guint64 n_lost;
  };
  guint64 storage[];
} CalorPerfRecord;

/* What is known of the recording so far. A pipe tells it before the first sample. */
typedef struct {
  GPtrArray *events;        /* CalorPerfEvent */
  GHashTable *events_by_id; /* the kernel's ids, as pointers */
  GHashTable *build_ids;    /* by path */
  CalorHost *host;          /* borrowed */
  char *architecture;       /* or NULL */
  char **command_line;      /* perf's own; or NULL */
  gint32 target_pid;        /* -1 for the whole system; 0 when it is not known */

  guint64 cut_offset;     /* where the records end too early or make no sense; else 0 */
  gboolean is_unfinished; /* perf never completed the header */
  gboolean lacks_features;
  gboolean has_trace;  /* of Intel PT or its like, which is passed over */
  guint64 n_malformed; /* records that were left out */
  guint64 n_late;      /* and those that could not be put in order */
} CalorPerfData;

/* The record is borrowed for the call. */
typedef gboolean (*CalorPerfRecordFunc)(const CalorPerfRecord *record, gpointer user_data,
                                        GError **error);

CalorPerfData *calor_perf_data_new(CalorHost *host);
void calor_perf_data_free(CalorPerfData *data);

/* A cut or damaged file is read up to the fault. An error is a clause about "it". */
gboolean calor_perf_data_read(CalorPerfData *data, GInputStream *input, CalorPerfRecordFunc func,
                              gpointer user_data, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorPerfData, calor_perf_data_free)
