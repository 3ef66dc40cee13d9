/* A sampler, as the collector drives it. One source serves one run, on the collector's thread. */
#pragma once

#include "recorder/recorder.h"

#include <sys/types.h>

typedef enum {
  CALOR_SCOPE_LAUNCHED, /* a program from its exec on */
  CALOR_SCOPE_ATTACHED, /* a process that is running already */
  CALOR_SCOPE_SYSTEM,   /* every process */
} CalorSamplerScope;

typedef struct {
  CalorSamplerScope scope;
  guint64 interval_ns;
  guint32 stack_size; /* of a hw sample; 0 for the most that the kernel allows */
  gboolean with_stacks, follow_child, start_paused;
  CalorTraceFeatures features; /* of the agent, if the sampler loads it */
  gboolean needs_agent;        /* even under the kernel's sampler */
  gboolean has_event_samples;  /* which look up their thread's context by their time */
  guint32 exact_block_size;    /* smaller allocations may be sampled */
  /* Whether a process is a collector whose target the system's profile leaves out. May be NULL. */
  gboolean (*is_peer)(guint32 pid);
} CalorSamplerSettings;

typedef struct CalorEventSource CalorEventSource;

typedef struct {
  /* A launched target is forked and waits to exec; with no target, `pid` is 0. After a failure
   * another source may be tried. May be NULL. */
  gboolean (*attach)(CalorEventSource *source, pid_t pid, GError **error);
  /* Starts what does not start with an exec, and returns the moment that the run counts from. May
   * be NULL. */
  guint64 (*start)(CalorEventSource *source);
  /* Delivers what has arrived, and returns the most milliseconds to wait before the next call. */
  guint (*drain)(CalorEventSource *source, CalorRecorder *recorder);
  /* Neither samples nor unsampled time are reported for a pause. */
  void (*set_paused)(CalorEventSource *source, CalorRecorder *recorder, gboolean paused);
  /* Stops sampling for good and delivers the rest. The target may still be running. */
  void (*finish)(CalorEventSource *source, CalorRecorder *recorder);
  void (*free)(CalorEventSource *source);
} CalorEventSourceClass;

struct CalorEventSource {
  const CalorEventSourceClass *class;
  struct CalorAgentLink *agent; /* its own; NULL when it loads no agent */
  int wake_fd; /* polls readable when a drain is due early; or -1. Valid after attach. */
  /* What the source achieves, which may differ from the settings. Valid after attach. */
  guint64 interval_ns, stack_copy_size;
  gboolean is_check;     /* for threading errors: it measures no time, and cannot pause */
  gboolean asks_to_stop; /* as -command stop does */
  /* Why the run ends; the collector sets them before the finish. */
  CalorEndReason end_reason;
  int end_status;
};
