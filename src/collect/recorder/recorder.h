/* Where every event source delivers: it keeps the target's processes, threads and mappings, unwinds
 * the samples, and writes the stream. A source reports each process in order of time. */
#pragma once

#include "rank.h"
#include "stream-types.h"
#include "unwinder.h"
#include "wire-boards.h"

typedef struct CalorRecorder CalorRecorder;
/* Owned by the recorder, and valid until they are ended. */
typedef struct CalorProcess CalorProcess;
typedef struct CalorThread CalorThread;

/* A forked process starts with its parent's name and mappings. */
CalorProcess *calor_recorder_fork(CalorRecorder *recorder, CalorProcess *parent, guint32 pid,
                                  guint64 time_ns);
/* A new image, with no mappings. `previous` is the image that it replaces, or NULL; that one and
 * its threads are ended by this call. */
CalorProcess *calor_recorder_exec(CalorRecorder *recorder, CalorProcess *previous, guint32 pid,
                                  const char *name, guint64 time_ns);
/* It has existed since before the collection, and so may the names of its generated code. */
void calor_recorder_set_birth(CalorProcess *process, guint64 time_ns);
/* It is gone, or about to be, and its threads wait no longer. Its end will be reported later. */
void calor_recorder_expect_end(CalorProcess *process);
/* For a source that knows better than the variables of the process. */
void calor_recorder_set_rank(CalorRecorder *recorder, CalorProcess *process, CalorRank rank);
/* Ends the threads that it still has, too. */
void calor_recorder_end_process(CalorRecorder *recorder, CalorProcess *process, guint64 time_ns);

CalorThread *calor_recorder_add_thread(CalorRecorder *recorder, CalorProcess *process, guint32 tid,
                                       const char *name, guint64 time_ns);
void calor_recorder_name_thread(CalorRecorder *recorder, CalorThread *thread, const char *name);
void calor_recorder_end_thread(CalorRecorder *recorder, CalorThread *thread, guint64 time_ns);

typedef struct {
  guint64 runtime_start, runtime_end, file_offset;
  const char *path;      /* as in /proc/PID/maps: a file, "[vdso]", or empty */
  const char *build_id;  /* hexadecimal, or NULL when the source does not know it */
  guint64 device, inode; /* 0 when the source does not know them */
} CalorMapping;

/* Comes before code is replaced or unmapped, so that the samples of events up to then find it. */
void calor_recorder_catch_up(CalorRecorder *recorder, guint64 time_ns);
/* An executable mapping, which replaces whatever it overlaps. */
void calor_recorder_map(CalorRecorder *recorder, CalorProcess *process,
                        const CalorMapping *mapping);
void calor_recorder_unmap(CalorRecorder *recorder, CalorProcess *process, guint64 runtime_start,
                          guint64 runtime_end);
gboolean calor_recorder_is_mapped(CalorProcess *process, guint64 runtime_address);
/* Takes the mappings in the text of a maps file, which it overwrites. */
void calor_recorder_map_listed(CalorRecorder *recorder, CalorProcess *process, char *maps);
/* Takes the mappings from /proc/PID/maps, for a source that has missed some. */
void calor_recorder_read_maps(CalorRecorder *recorder, CalorProcess *process);

/* Has the kernel's symbols read now: its first sample may come only as the target exits. */
void calor_recorder_expect_kernel(CalorRecorder *recorder);

/* The memory in which a sampler's samples arrive. */
typedef struct {
  /* Gives back the room of all samples that the recorder has had, but for one that is just being
   * handed to it. */
  void (*release)(gpointer data);
  double (*fill)(gpointer data); /* from 0 to 1, where samples get lost */
  gpointer data;
  guint64 interval_ns;
} CalorSampleBuffers;

/* Borrowed for the call. With `buffers`, the stack bytes, kernel addresses and Python frames are
 * borrowed until they are released. */
typedef struct {
  guint64 time_ns;
  guint64 cpu_time_ns; /* what it stands for */
  guint32 cpu;
  const CalorRegisters *registers; /* of user space; NULL when the thread has none left */
  const CalorStackCopy *copies;
  guint n_copies;                  /* up to CALOR_WIRE_MAX_PIECES */
  const guint64 *kernel_addresses; /* leaf first */
  guint n_kernel_addresses;
  const CalorWireState *state; /* NULL when it is to be looked up by the time */
  const guint8 *python_frames; /* CalorWirePythonFrame */
  guint n_python_frames;
  CalorSampleBuffers *buffers; /* may be NULL */
} CalorRawSample;

void calor_recorder_sample(CalorRecorder *recorder, CalorThread *thread,
                           const CalorRawSample *sample);
/* Stores the samples that still wait in their buffers. A source ends each drain with it. */
void calor_recorder_settle(CalorRecorder *recorder);

/* A message of a kind from CALOR_WIRE_FIRST_TRACED on. Returns FALSE for one that no agent can have
 * written. */
gboolean calor_recorder_trace(CalorRecorder *recorder, CalorProcess *process,
                              const CalorChannelMessage *raw);

/* CPU time that was measured between two moments and that no sample saw. `frame_name` is
 * CALOR_FRAME_UNSAMPLED or CALOR_FRAME_KERNEL. `thread` is NULL when it is not known. */
void calor_recorder_unsampled(CalorRecorder *recorder, CalorThread *thread, const char *frame_name,
                              guint64 start_ns, guint64 end_ns, guint64 cpu_time_ns);
/* The time that lost samples stood for is still to be reported, as unsampled. */
void calor_recorder_lost(CalorRecorder *recorder, guint64 time_ns, guint64 n_samples);
/* Goes into the result's log and to the status lines. A repeated text is dropped, and then the
 * result is FALSE. */
gboolean calor_recorder_log(CalorRecorder *recorder, CalorLogLevel level, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
