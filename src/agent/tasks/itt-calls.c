/* The functions of the ITT API, and how each copy of its static library is connected to them. */
#include "itt.h"

#include <string.h>

enum {
  HOST_SCOPE = 1,
  /* Up to this build the entries had another layout. */
  LAST_OLD_BUILD = 20101001,
};

typedef CalorIttDomain Domain;
typedef CalorIttString String;
typedef const CalorIttClock Clock;
typedef CalorIttId Id;

/* Defines a function that does nothing in a process that is not profiled. */
#define DEFINE(name, parameters, ...)                                                              \
  static void itt_##name parameters                                                                \
  {                                                                                                \
    if (calor_tasks_are_wanted()) {                                                                \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
  }

/* The same, and a form of it with a timestamp. Both have `domain` and `time_ns`. */
#define SPREAD(...) __VA_ARGS__
#define DEFINE_TIMED(name, parameters, ...)                                                        \
  DEFINE(name, (Domain * domain SPREAD parameters), const uint64_t time_ns = 0; __VA_ARGS__)       \
  DEFINE(name##_ex, (Domain * domain, Clock * clock, uint64_t timestamp SPREAD parameters),        \
         const uint64_t time_ns = calor_itt_time(clock, timestamp);                                \
         __VA_ARGS__)

static CalorSpanId span_id(CalorSpanKind kind, Domain *domain, const Id *id)
{
  const Id *given = id ? id : &(const Id){ { 0 } };

  return (CalorSpanId){ kind,
                        calor_itt_domain_object(domain),
                        { given->parts[0], given->parts[1], given->parts[2] } };
}

static void begin_named(Domain *domain, String *string, CalorCallSite site, uint64_t time_ns)
{
  const CalorTaskName name = calor_itt_task_name(domain, string);

  calor_tasks_begin(&name, site, time_ns);
}

static void begin_function(Domain *domain, const void *function, CalorCallSite site,
                           uint64_t time_ns)
{
  const CalorTaskName name = calor_tasks_name(
      (CalorTaskName){ .function = function, .domain = calor_itt_domain_object(domain) });

  calor_tasks_begin(&name, site, time_ns);
}

static void begin_overlapped(Domain *domain, const Id *id, String *string, CalorCallSite site,
                             uint64_t time_ns)
{
  const CalorSpanId span = span_id(CALOR_SPAN_TASK, domain, id);

  calor_tasks_begin_span(&span, calor_itt_task_name(domain, string).object, site, time_ns);
}

static void begin_frame(Domain *domain, const Id *id, CalorCallSite site)
{
  const CalorSpanId span = span_id(CALOR_SPAN_FRAME, domain, id);

  calor_tasks_begin_span(&span, span.scope, site, 0);
}

static void end_span(CalorSpanKind kind, Domain *domain, const Id *id, uint64_t time_ns)
{
  const CalorSpanId span = span_id(kind, domain, id);

  calor_tasks_end_span(&span, time_ns);
}

static void submit_frame(Domain *domain, uint64_t begin, uint64_t end, CalorCallSite site)
{
  uint64_t start_ns = calor_itt_time(NULL, begin), end_ns = calor_itt_time(NULL, end);

  if (start_ns == begin && start_ns <= end_ns)
    calor_tasks_add_span(CALOR_SPAN_FRAME, calor_itt_domain_object(domain), site, start_ns, end_ns);
  else if (start_ns == begin)
    calor_tasks_count_fault(CALOR_TASK_FAULT_BAD_TIME);
}

static void add_marker(Domain *domain, String *string, CalorCallSite site, uint64_t time_ns)
{
  time_ns = time_ns != 0 ? time_ns : calor_trace_now();
  calor_tasks_add_span(CALOR_SPAN_TASK, calor_itt_task_name(domain, string).object, site, time_ns,
                       time_ns);
}

/* clang-format off */
DEFINE_TIMED(task_begin, (, Id id, Id parent, String *name),
             begin_named(domain, name, CALOR_CALL_SITE(), time_ns))
DEFINE_TIMED(task_begin_fn, (, Id id, Id parent, void *function),
             begin_function(domain, function, CALOR_CALL_SITE(), time_ns))
DEFINE_TIMED(task_end, (),
             calor_tasks_end(calor_itt_domain_object(domain), time_ns))
DEFINE_TIMED(task_begin_overlapped, (, Id id, Id parent, String *name),
             begin_overlapped(domain, &id, name, CALOR_CALL_SITE(), time_ns))
DEFINE_TIMED(task_end_overlapped, (, Id id),
             end_span(CALOR_SPAN_TASK, domain, &id, time_ns))
DEFINE_TIMED(marker, (, Id id, String *name, int scope),
             add_marker(domain, name, CALOR_CALL_SITE(), time_ns))

DEFINE(frame_begin_v3, (Domain *domain, const Id *id), begin_frame(domain, id, CALOR_CALL_SITE()))
DEFINE(frame_end_v3, (Domain *domain, const Id *id), end_span(CALOR_SPAN_FRAME, domain, id, 0))
DEFINE(frame_submit_v3, (Domain *domain, const Id *id, uint64_t begin, uint64_t end),
       submit_frame(domain, begin, end, CALOR_CALL_SITE()))
DEFINE(frame_begin, (Domain *domain), begin_frame(domain, NULL, CALOR_CALL_SITE()))
DEFINE(frame_end, (Domain *domain), end_span(CALOR_SPAN_FRAME, domain, NULL, 0))

DEFINE(pause, (void), calor_tasks_set_paused(true))
DEFINE(resume, (void), calor_tasks_set_paused(false))
DEFINE(pause_scoped, (int scope), if (scope & HOST_SCOPE) calor_tasks_set_paused(true))
DEFINE(resume_scoped, (int scope), if (scope & HOST_SCOPE) calor_tasks_set_paused(false))
DEFINE(detach, (void), calor_tasks_detach())
DEFINE(thread_set_name, (const char *name), calor_tasks_name_thread(name, CALOR_TERMINATED))
DEFINE(thread_ignore, (void), calor_tasks_ignore_thread())
/* clang-format on */

static size_t size_of(int length)
{
  return length > 0 ? (size_t)length : CALOR_TERMINATED;
}

static int itt_thr_name_set(const char *name, int length)
{
  if (calor_tasks_are_wanted())
    calor_tasks_name_thread(name, size_of(length));
  return 0;
}

/* An event's handle is its object. As with no collector, it is 0 when nothing is recorded. */
static int itt_event_create(const char *name, int length)
{
  return calor_tasks_are_wanted() && name
             ? (int)calor_tasks_named_object(CALOR_TRACE_TASK, name, size_of(length), 0)
             : 0;
}

static bool find_event(int event, CalorSpanId *span)
{
  if (!calor_tasks_are_wanted())
    return false;
  *span = (CalorSpanId){ CALOR_SPAN_EVENT, event, { calor_trace_tid() } };
  if (event > 0 && event <= CALOR_WIRE_MAX_IDS)
    return true;
  calor_tasks_count_fault(CALOR_TASK_FAULT_NO_HANDLE);
  return false;
}

static int itt_event_start(int event)
{
  CalorSpanId span;

  if (find_event(event, &span))
    calor_tasks_begin_span(&span, event, CALOR_CALL_SITE(), 0);
  return 0;
}

static int itt_event_end(int event)
{
  CalorSpanId span;

  if (find_event(event, &span))
    calor_tasks_end_span(&span, 0);
  return 0;
}

/* clang-format off */
#define ROW(name) { #name, itt_##name }
static const CalorIttFunction functions[] = {
  ROW(task_begin), ROW(task_begin_fn), ROW(task_end),
  ROW(task_begin_ex), ROW(task_begin_fn_ex), ROW(task_end_ex),
  ROW(task_begin_overlapped), ROW(task_begin_overlapped_ex),
  ROW(task_end_overlapped), ROW(task_end_overlapped_ex),
  { "region_begin", itt_task_begin_overlapped }, { "region_end", itt_task_end_overlapped },
  ROW(marker), ROW(marker_ex), ROW(event_create), ROW(event_start), ROW(event_end),
  ROW(frame_begin_v3), ROW(frame_end_v3), ROW(frame_submit_v3), ROW(frame_begin), ROW(frame_end),
  ROW(pause), ROW(resume), ROW(pause_scoped), ROW(resume_scoped), ROW(detach),
  ROW(thread_set_name), ROW(thr_name_set), ROW(thread_ignore), { "thr_ignore", itt_thread_ignore },
  { "domain_create", calor_itt_domain }, { "frame_create", calor_itt_domain },
  { "string_handle_create", calor_itt_string }, { "get_timestamp", calor_trace_now },
  { "clock_domain_create", calor_itt_clock }, { "clock_domain_reset", calor_itt_reset_clocks },
  { NULL },
};
/* clang-format on */

static void *find_function(const CalorIttFunction *row, const char *name)
{
  static const char prefix[] = "__itt_";

  if (strncmp(name, prefix, sizeof prefix - 1) != 0)
    return NULL;
  while (row->name && strcmp(row->name, name + sizeof prefix - 1) != 0)
    row++;
  return row->function;
}

/* Each copy of the static library calls this once, in the library that its variable names. What is
 * left out stays as it is with no collector, so that its calls cost nothing. */
CALOR_EXPORT void __itt_api_init(CalorIttCopy *copy, int groups);

void __itt_api_init(CalorIttCopy *copy, int groups)
{
  if (copy->build <= LAST_OLD_BUILD)
    return;

  calor_itt_adopt_handles(copy);
  for (const CalorIttEntry *entry = copy->entries; entry->name; entry++) {
    void *function = find_function(functions, entry->name);
    if (!function)
      function = find_function(calor_itt_counter_functions, entry->name);
    __atomic_store_n(entry->pointer, function && entry->groups & groups ? function : entry->idle,
                     __ATOMIC_RELEASE);
  }
}
