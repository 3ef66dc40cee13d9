/* Decodes the kernel's records of samples, tasks and mappings. */
#pragma once

#include "perf-tasks.h"

#include <linux/perf_event.h>

/* PERF_RECORD_FORK and PERF_RECORD_EXIT. */
typedef struct {
  struct perf_event_header header;
  guint32 pid, parent_pid, tid, parent_tid;
} CalorPerfTaskRecord;

/* PERF_RECORD_MMAP, which does not say which file of that name it is. */
typedef struct {
  struct perf_event_header header;
  guint32 pid, tid;
  guint64 runtime_start, length, file_offset;
  char path[];
} CalorPerfMmapRecord;

/* `sample_type` is that of the sampling event. Other kinds of record are passed over. */
void calor_perf_record_deliver(const struct perf_event_header *record, guint32 cpu,
                               guint64 sample_type, CalorPerfTasks *tasks);

/* Points `sample` at the registers and the copy of the stack that a sample's record ends with. */
void calor_perf_record_read_user(const guint64 *words, CalorRegisters *registers,
                                 CalorStackCopy *copy, CalorRawSample *sample);
/* The same from the kernel's call chain on, as far as `sample_type` has them. Returns what follows.
 */
const guint64 *calor_perf_record_read_place(const struct perf_event_header *header,
                                            const guint64 *code_address, const guint64 *words,
                                            guint64 sample_type, CalorRegisters *registers,
                                            CalorStackCopy *copy, CalorRawSample *sample);
