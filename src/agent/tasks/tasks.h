/* Tasks, frames, counters and pauses, behind both the ITT API and calor.h. As in trace.h, all of it
 * keeps errno and takes no lock. */
#pragma once

#include "trace-private.h"

/* Nothing else here may be called unless this is true. */
static inline bool calor_tasks_are_wanted(void)
{
  return calor_trace_wants(CALOR_TRACE_TASKS) && calor_trace_is_running();
}

static inline CalorWireTasks *calor_tasks_shared(void)
{
  return &calor_channel_boards(calor_agent.channel)->tasks;
}

/* task-control.c */

void calor_tasks_set_paused(bool paused);
void calor_tasks_detach(void);
void calor_tasks_name_thread(const char *name, size_t size);
void calor_tasks_ignore_thread(void);

void calor_tasks_count_fault(CalorWireTaskFault fault);
/* What stands for this process in the shared spans and counters. */
uint32_t calor_tasks_owner(void);
/* A moment that the program gives, or the present in place of one that cannot be. */
uint64_t calor_tasks_check_time(uint64_t time_ns, uint64_t now_ns);

/* Lets through one event in each `gap_ns`, and `n_burst` at once after a quiet spell. Threads that
 * share a budget may overspend it a little. */
bool calor_tasks_spend(_Atomic uint64_t *spent_ns, uint64_t gap_ns, uint64_t n_burst,
                       uint64_t now_ns);

/* task-names.c */

/* A text ends at its size or at a terminator, whichever comes first. */
#define CALOR_TERMINATED SIZE_MAX

typedef struct {
  const char *text; /* may be NULL */
  size_t size;
  const void *function; /* which names it in place of the text, unless it is NULL */
  uint32_t domain;      /* an object, or 0 */
  uint32_t object;      /* the task's, where no other is around it */
} CalorTaskName;

uint32_t calor_tasks_named_object(CalorTraceObjectType type, const char *text, size_t size,
                                  uint32_t parent);
/* Fills in the object. */
CalorTaskName calor_tasks_name(CalorTaskName name);
/* The task's object within another one, which may be 0. */
uint32_t calor_tasks_path(const CalorTaskName *name, uint32_t enclosing);

/* task-stack.c. In place of a time, 0 is the present. */

void calor_tasks_begin(const CalorTaskName *name, CalorCallSite site, uint64_t time_ns);
/* Ends the thread's innermost task of this domain. */
void calor_tasks_end(uint32_t domain, uint64_t time_ns);
/* Logs or sums a task that is over. */
void calor_tasks_emit(const CalorTraceEvent *event);

void calor_tasks_restart_stack(void);
void calor_tasks_leave_stack(void);

/* task-spans.c. Its times are as above. */

typedef enum {
  CALOR_SPAN_FRAME,
  CALOR_SPAN_TASK,
  CALOR_SPAN_EVENT, /* a mere moment, unless it is ended before it begins again */
} CalorSpanKind;

/* What an end has in common with its beginning. */
typedef struct {
  CalorSpanKind kind;
  uint32_t scope;
  uint64_t id[3];
} CalorSpanId;

void calor_tasks_begin_span(const CalorSpanId *id, uint32_t object, CalorCallSite site,
                            uint64_t time_ns);
void calor_tasks_end_span(const CalorSpanId *id, uint64_t time_ns);
/* One that is over already. */
void calor_tasks_add_span(CalorSpanKind kind, uint32_t object, CalorCallSite site,
                          uint64_t start_ns, uint64_t end_ns);

void calor_tasks_forget_spans(void);

/* task-counters.c */

typedef struct {
  CalorWireCounterForm form;
  uint64_t bits;
} CalorCounterValue;

void calor_tasks_set_counter(uint32_t object, CalorCounterValue value, uint64_t time_ns);
void calor_tasks_add_to_counter(uint32_t object, int64_t step);

void calor_tasks_restart_counters(void);
