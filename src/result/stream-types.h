/* What an event stream holds, for its writer and its reader. Ids start at 1 and 0 means none.
 * Times are CLOCK_MONOTONIC. The enumerators' values are part of the stored format. */
#pragma once

#include <gio/gio.h>

#define CALOR_NO_CPU G_MAXUINT32

enum {
  CALOR_MAX_EVENT_VALUES = 64,
  CALOR_MAX_RUNS = 10000,
};

typedef enum {
  CALOR_MODULE_FILE = 0,
  CALOR_MODULE_VDSO = 1,
  CALOR_MODULE_KERNEL = 2,
  CALOR_MODULE_ANONYMOUS = 3, /* code with no file; its addresses are runtime addresses */
  CALOR_MODULE_SCRIPT = 255,  /* never stored: it stands for named frames that have a file */
} CalorModuleKind;

typedef struct {
  CalorModuleKind kind;
  const char *path; /* or a name, such as "[vdso]" */
  const char *key;  /* names its symbol file: hexadecimal, or empty when it has none */
  const char *architecture;
} CalorModuleInfo;

/* Frames that are no machine address. */
typedef enum {
  CALOR_FRAME_SYNTHETIC = 0, /* time with no stack, such as CALOR_FRAME_UNSAMPLED */
  CALOR_FRAME_CUT = 1,       /* the root of a cut stack; its name is a CALOR_CUT_* reason */
  CALOR_FRAME_INTERPRETED = 2,
  CALOR_FRAME_JIT = 3,
  CALOR_FRAME_IMPORTED = 4, /* of a file that holds nothing but names */
} CalorFrameKind;

/* What a named frame with a file has besides. */
typedef struct {
  const char *hash;   /* of the file's copy in the source store; empty or NULL with none */
  guint32 first_line; /* of the function */
  gboolean is_edited; /* since its process started, so its lines may not be those that ran */
} CalorScriptInfo;

#define CALOR_FRAME_UNSAMPLED "[Unsampled]"
#define CALOR_FRAME_KERNEL "[Kernel]"

#define CALOR_CUT_COPY_ENDED "copy-ended"
#define CALOR_CUT_NO_RULE "no-rule"
#define CALOR_CUT_BAD_FRAME "bad-frame"
#define CALOR_CUT_UNKNOWN_CODE "unknown-code"
#define CALOR_CUT_TOO_DEEP "too-deep"
#define CALOR_CUT_CHAIN_ENDED "chain-ended" /* of frame pointers, which perf has followed */
#define CALOR_CUT_CALLER_ONLY "caller-only" /* of a traced call that was not unwound */

typedef enum {
  CALOR_VALUE_COUNT = 0,
  CALOR_VALUE_NANOSECONDS = 1,
  CALOR_VALUE_BYTES = 2,
  CALOR_VALUE_ID = 3, /* a tag, address or peer: not to be summed */
  CALOR_VALUE_STACK = 4,
  CALOR_VALUE_THREAD = 5,
  CALOR_VALUE_OBJECT = 6,
  CALOR_VALUE_REAL = 7, /* the bits of a double */
} CalorValueType;

typedef struct {
  const char *name;
  CalorValueType type;
} CalorValueColumn;

typedef struct {
  const char *name;
  gboolean has_duration, has_object;
  guint n_values;
  const CalorValueColumn *values;
} CalorEventKind;

/* At the time of the sample. Its value is the CPU time that it stands for, which lies before it. */
extern const CalorEventKind calor_event_sample;
/* CPU time that was measured and not sampled, under a synthetic frame. It was spent somewhere
 * within the event's duration. */
extern const CalorEventKind calor_event_unsampled;
/* Its value counts samples that were taken and dropped. */
extern const CalorEventKind calor_event_lost;
/* Collection was paused for its duration. */
extern const CalorEventKind calor_event_pause;
/* The user marked this moment. */
extern const CalorEventKind calor_event_mark;

#define CALOR_COLUMN_CPU_TIME "cpu_time"

typedef struct {
  guint64 start_ns, duration_ns;
  guint32 thread, cpu, stack, object;
  const gint64 *values;
} CalorEvent;

typedef enum {
  CALOR_LOG_INFO = 0,
  CALOR_LOG_WARNING = 1, /* bears on the figures, so every report repeats it */
} CalorLogLevel;

typedef enum {
  CALOR_END_EXITED = 0,   /* status is the target's exit code */
  CALOR_END_SIGNALED = 1, /* status is the signal that ended the target */
  CALOR_END_STOPPED = 2,  /* by -command stop */
  CALOR_END_DURATION = 3,
  CALOR_END_DATA_LIMIT = 4,
  CALOR_END_INTERRUPTED = 5, /* by Ctrl-C or another signal to the collector, named by status */
} CalorEndReason;

static inline guint64 calor_monotonic_ns(void)
{
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (guint64)now.tv_sec * 1000000000 + (guint64)now.tv_nsec;
}
