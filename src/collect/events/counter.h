/* One event on one PMU, as the kernel is asked for it. A name may stand for several: one for each
 * kind of core, or for each memory controller. */
#pragma once

#include <gio/gio.h>
#include <linux/perf_event.h>

/* The domain of errors in what the user typed, as opposed to what the host lacks. */
#define CALOR_EVENT_NAME_ERROR (g_quark_from_static_string("calor-event-name-error"))

typedef enum {
  CALOR_COUNTER_EVENT,     /* stored under its name */
  CALOR_COUNTER_ACCESSES,  /* its samples are loads or stores, and nothing else of it is stored */
  CALOR_COUNTER_COMPANION, /* the hardware needs it beside another one */
  CALOR_COUNTER_READS,     /* of a memory controller */
  CALOR_COUNTER_WRITES,
  CALOR_COUNTER_CLOCK,   /* its running time is what the others could have had on each CPU */
  CALOR_COUNTER_TRACKER, /* reports mappings, tasks and context switches */
} CalorCounterRole;

typedef struct CalorCounter {
  char *name;
  CalorCounterRole role;
  struct perf_event_attr attr;
  GArray *cpus;      /* guint; NULL for all */
  guint32 core_type; /* of its PMU, on a hybrid processor; else 0 */
  guint group;       /* 0 for none */
  const struct CalorCounter *leader;
  double bytes_per_count;
  gboolean is_named;            /* by the user */
  gboolean has_own_period;      /* which the user has given */
  gboolean is_uncore;           /* it counts for the whole host, on `cpus` */
  gboolean may_be_less_precise; /* than `attr` asks for */
  gboolean is_always_precise;   /* whatever `attr` says */
  gboolean has_addresses;       /* its samples are looked up among the memory objects */
  gboolean lacks_kernel;        /* since this user may not count there */
  gboolean is_from_switches;    /* it is counted in the tracker's records, and not opened */
  gboolean cannot_sample;       /* though it was to */
  char *missing;                /* why it cannot be counted, as a clause; or NULL */
} CalorCounter;

/* Of CalorCounter, which it frees. */
GPtrArray *calor_counter_list_new(void);
CalorCounter *calor_counter_add(GPtrArray *counters, guint32 type, guint64 config);

static inline gboolean calor_counter_is_sampled(const CalorCounter *counter)
{
  return counter->attr.sample_period != 0;
}

/* Whether its samples are of an earlier instant than a copy of the stack would be. */
static inline gboolean calor_counter_is_skewed(const CalorCounter *counter)
{
  return counter->attr.precise_ip > 0 || counter->is_always_precise;
}

static inline gboolean calor_counter_is_software(const CalorCounter *counter, guint64 config)
{
  return counter->attr.type == PERF_TYPE_SOFTWARE && counter->attr.config == config;
}

/* Whether it takes a counter of the processor, for which it may have to wait. */
static inline gboolean calor_counter_is_hardware(const CalorCounter *counter)
{
  guint32 type = counter->attr.type;

  return type != PERF_TYPE_SOFTWARE && type != PERF_TYPE_TRACEPOINT && type != PERF_TYPE_BREAKPOINT;
}
