/* Decodes the samples of counters. */
#pragma once

#include "hardware-events.h"
#include "recorder/recorder.h"

#include <linux/perf_event.h>

/* What the samples of all counters start with. */
typedef struct {
  struct perf_event_header header;
  guint64 code_address;
  guint32 pid, tid;
  guint64 time_ns, data_address, id;
  guint64 words[];
} CalorCounterRecord;

/* It points into itself and into the record. */
typedef struct {
  CalorRawSample raw;
  CalorRegisters registers;
  CalorStackCopy copy;
  guint64 count; /* the events that it stands for */
  guint64 latency, data_source;
} CalorCounterSample;

void calor_counter_record_decode(const CalorCounterRecord *record,
                                 const struct perf_event_attr *attr, CalorCounterSample *sample);

/* Fills the values of a `memory-sample`. Returns FALSE for an operation that is no load or store.
 */
gboolean calor_counter_sample_describe_access(const CalorCounterSample *sample,
                                              gint64 values[CALOR_N_MEMORY_SAMPLE_VALUES]);
