/* The recorder's state, shared by the files that make it up. */
#pragma once

#include "address-space.h"
#include "jit-map.h"
#include "pace.h"
#include "recording.h"

typedef struct CalorTracer CalorTracer;
typedef struct CalorTracedThread CalorTracedThread;
typedef struct CalorDefinitions CalorDefinitions;
typedef struct CalorSampleBatch CalorSampleBatch;

struct CalorProcess {
  guint32 id, pid;
  guint64 start_ns;
  char *name;
  CalorAddressSpace *space; /* each range's module is a CalorModule */
  CalorJitMap *jit_map;     /* made when anonymous code is first sampled */
  GQueue threads;
  GHashTable *threads_by_tid;
  CalorDefinitions *definitions; /* the stacks and objects that it has announced, or NULL */
  guint64 next_maps_ns;          /* before which they have /proc read no more */
  gboolean is_ending;
  guint n_changes;     /* of its mappings */
  guint64 last_batch;  /* that had a sample of it */
  guint32 exec_thread; /* the thread of the previous image that its first thread continues */
  GList link;
};

/* One frame of a stack, with the id of the stack that ends in it. */
typedef struct {
  CalorUnwoundFrame frame;
  guint32 stack;
} CalorStackLevel;

struct CalorThread {
  guint32 id, tid;
  guint64 start_ns;
  CalorProcess *process;
  CalorTracedThread *traced; /* NULL unless it has a board */
  gboolean has_given_name;   /* by the program to the profiler; the kernel's counts no more */
  /* Its last stack, root first. The next one mostly shares all but a few frames with it. */
  GArray *levels;
  guint32 levels_root;
  guint levels_flush;
  guint64 last_batch, sampled_ns; /* of its last sample */
  CalorThinning thinning;
  GList link;
};

struct CalorRecorder {
  CalorRecorderOptions options;
  CalorTracer *tracer;            /* NULL when no agent is loaded */
  struct CalorCounters *counters; /* NULL when the run counts no events */
  GArray *parts;                  /* the tracer's, with their states */
  GArray *pauses;                 /* as far as they have been read */
  GHashTable *ignored_threads;    /* the ids of those that have asked to be left out */
  GHashTable *checked_modules;    /* for signs of tasks */
  CalorSampleBatch *batch;
  GQueue processes;
  GArray *module_ids; /* guint32 by module index; 0 for one that is not in the stream yet */
  GArray *frames;     /* CalorUnwoundFrame of the sample at hand */
  GHashTable *logged;
  guint n_flushes;
  gboolean has_rank; /* some process is one */
  CalorRecorderTotals totals;
};

/* What comes of a sample's registers and stack bytes. */
typedef struct {
  GArray *frames; /* CalorUnwoundFrame */
  CalorStackEnd end;
  guint64 unmapped_address; /* the last that the unwinder asked for in vain */
  guint n_changes;          /* the process's, at that time */
} CalorUnwinding;

/* Any thread may do this, so long as the process's mappings stay as they are. */
void calor_recorder_unwind(const CalorRecorder *recorder, const CalorProcess *process,
                           const CalorRawSample *sample, CalorUnwinding *unwinding);
/* Unwinds again if the mappings have changed since, or if /proc knows the code that was missed. */
void calor_recorder_revise_unwinding(CalorRecorder *recorder, CalorProcess *process,
                                     const CalorRawSample *sample, CalorUnwinding *unwinding);
/* Unwinds a sample and returns its interned stack, or 0 when it has no frame at all. A whole stack
 * hangs under `fork_stack`, unless that is 0, in place of the frames that started its thread. */
guint32 calor_recorder_intern_stack(CalorRecorder *recorder, CalorThread *thread,
                                    const CalorRawSample *sample, guint32 fork_stack);
/* The same for one that has been unwound. */
guint32 calor_recorder_intern_unwound(CalorRecorder *recorder, CalorThread *thread,
                                      const CalorRawSample *sample, CalorUnwinding *unwinding,
                                      guint32 fork_stack);
/* The same for CalorUnwoundFrame, leaf first. `cut_reason` is NULL for a whole stack. */
guint32 calor_recorder_intern_frames(CalorRecorder *recorder, CalorProcess *process,
                                     const GArray *frames, const char *cut_reason,
                                     guint32 fork_stack);
/* Whether the thread with this id has asked to be left out. */
gboolean calor_recorder_ignores(const CalorRecorder *recorder, guint32 thread);
/* A stack of one frame. */
guint32 calor_recorder_named_stack(CalorRecorder *recorder, CalorFrameKind kind, const char *name);

/* Beside an agent, the kernel's sampler runs on through a pause. */
gboolean calor_recorder_samples_in_pauses(const CalorRecorder *recorder);

/* Of recorder-samples.c. */

CalorSampleBatch *calor_sample_batch_new(CalorRecorder *recorder);
void calor_sample_batch_free(CalorSampleBatch *batch);
/* Call before the process's mappings change. */
void calor_recorder_prepare_change(CalorRecorder *recorder, CalorProcess *process);
/* Stores the thread's waiting samples, and the time that it has had none for. */
void calor_recorder_end_samples(CalorRecorder *recorder, CalorThread *thread);
/* Notes in the stream what it took to keep up, if anything. */
void calor_recorder_log_pace(CalorRecorder *recorder, guint64 time_ns);

/* What the rest of the recorder needs of tracer-private.h. */

CalorTracer *calor_tracer_new(const CalorAgentLink *link);
void calor_tracer_free(CalorTracer *tracer);
void calor_tracer_finish(CalorRecorder *recorder);
const CalorEventKind *calor_tracer_sample_kind(const CalorTracer *tracer);
void calor_tracer_add_thread(CalorTracer *tracer, const CalorThread *thread);
/* Writes what is left on the thread's board, if it has one. */
void calor_tracer_end_thread(CalorRecorder *recorder, CalorThread *thread, guint64 time_ns);
/* The context of a sample, in the stream's ids. */
CalorTraceContext calor_tracer_place_sample(CalorRecorder *recorder, CalorThread *thread,
                                            const CalorRawSample *sample);
/* Writes an event with CALOR_COLUMN_TASK after its values. */
void calor_tracer_add_event(CalorRecorder *recorder, const CalorEventKind *kind, CalorEvent event,
                            guint32 task);

/* And of tracer-part.h. These do nothing when no agent is loaded. */
void calor_tracer_parts_start(CalorRecorder *recorder);
void calor_tracer_parts_free(CalorRecorder *recorder);
void calor_tracer_parts_start_process(CalorRecorder *recorder, CalorProcess *process,
                                      CalorProcess *origin, gboolean is_fork);
void calor_tracer_parts_end_process(CalorRecorder *recorder, CalorProcess *process,
                                    guint64 time_ns);

/* Returns its argument, which may be NULL. */
CalorDefinitions *calor_definitions_share(CalorDefinitions *definitions);
void calor_definitions_leave(CalorDefinitions *definitions);
