/* One event stream, read into tables and columns. Every id in it is checked, and indexes its table;
 * entry 0 of a table is empty. Times count from the start of the run. The stream owns every field.
 */
#pragma once

#include "chunk-file.h"
#include "rank.h"
#include "stream-types.h"

/* Over a year. Later times are taken as damage, so that sums of times cannot overflow. */
#define CALOR_MAX_TIME_NS ((guint64)1 << 55)
#define CALOR_NOT_ENDED G_MAXUINT64

typedef struct {
  const char *name; /* NULL for a native frame */
  union {
    struct {
      guint64 elf_address;
      guint32 module;
      gboolean is_return_address;
    };
    struct {
      const char *file;
      guint32 line;
      CalorFrameKind kind;
      CalorScriptInfo script; /* its hash is never NULL */
    };
  };
} CalorFrame;

/* A parent comes before its children. */
typedef struct {
  guint32 parent, frame;
} CalorStack;

typedef struct {
  guint32 pid, parent;
  const char *name;
  guint64 start_ns, end_ns;
  int rank;            /* or CALOR_NO_RANK */
  guint32 host, clock; /* in a merged stream, counting from 0 */
} CalorProcessInfo;

typedef struct {
  guint32 process, tid, continues;
  const char *name;
  guint64 start_ns, end_ns;
} CalorThreadInfo;

typedef struct {
  const char *type, *name;
  guint32 stack, parent; /* a parent comes first */
} CalorObjectInfo;

typedef struct {
  guint64 time_ns;
  CalorLogLevel level;
  const char *text;
  guint32 clock;
} CalorStreamLogEntry;

/* The streams of a merged one that read the same CLOCK_MONOTONIC, and the time that they cover. */
typedef struct {
  guint32 host;
  guint64 start_ns, end_ns;
} CalorClockInfo;

/* The events of one kind. A column that the kind lacks is empty. */
typedef struct {
  CalorEventKind kind;
  guint n_events;
  GArray *start_ns, *duration_ns;        /* guint64 */
  GArray *thread, *cpu, *stack, *object; /* guint32 */
  GPtrArray *values;                     /* a GArray of gint64 for each */
} CalorEventTable;

typedef struct {
  guint run;
  guint64 start_ns;      /* CLOCK_MONOTONIC */
  guint64 wall_start_ns; /* the same moment, from 1970 */
  const char *boot_id;   /* NULL when not even the header could be read */
  guint64 elapsed_ns;    /* up to the end, or the last sign of life */
  gboolean has_ended;
  CalorEndReason end_reason;
  int end_status;
  int world_size; /* 0 when no process has said */
  CalorChunkFaults faults;
  GArray *modules, *frames, *stacks, *processes, *threads, *objects;
  GArray *log;
  GArray *clocks; /* empty unless it is merged */
  GPtrArray *event_tables;
  GStringChunk *texts;
} CalorStream;

/* The paths of a result's streams, by run; NULL where one is missing. */
GPtrArray *calor_stream_list(const char *result_dir, GError **error);

CalorStream *calor_stream_new(void);
/* A cut or damaged stream is read up to the fault. */
CalorStream *calor_stream_read(const char *path, GError **error);
/* The same, for one of several files that share a budget. */
CalorStream *calor_stream_read_within(const char *path, CalorReadBudget *budget, GError **error);
void calor_stream_free(CalorStream *stream);

/* NULL when the stream has no events with this kind's name and at least its columns. */
const CalorEventTable *calor_stream_events(const CalorStream *stream, const CalorEventKind *kind);

/* An empty table, for events that a reader derives. The names are borrowed. */
CalorEventTable *calor_stream_add_table(CalorStream *stream, const CalorEventKind *kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorStream, calor_stream_free)
