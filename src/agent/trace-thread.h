/* The part of tracing that the agent's own life drives, and what it keeps for each thread. */
#pragma once

#include "wire-boards.h"

typedef struct {
  CalorWireBoard *board; /* NULL until it is needed, and when there is none to be had */
  CalorWireSumTable *sum_tables[CALOR_TABLES_PER_THREAD];
  CalorWireChange *history;
  bool has_asked_for_board;
  CalorTraceContext context;         /* a forked child cannot take it from its parent's board */
  uint32_t own_task, inherited_task; /* the context has the first, or else the second */
  uint32_t n_segments;
  long n_waits;
  uint64_t next_log_ns, next_unwind_ns; /* how far each budget is spent */
} CalorThreadTrace;

/* Once the channel is attached, before the first thread is started. */
void calor_trace_start(void);
/* For code that has been unloaded, under the loader's lock. */
void calor_trace_forget_code(uintptr_t runtime_start, uintptr_t runtime_end);

/* For the calling thread, at its start or in the child of a fork. */
void calor_trace_start_thread(CalorThreadTrace *trace, CalorTraceContext context);
void calor_trace_end_thread(CalorThreadTrace *trace);
/* Tells the collector a thread's CPU time, since /proc will not have it once the thread is gone. */
void calor_trace_send_clock(const CalorThreadTrace *trace, uint32_t tid, uint64_t cpu_ns);
