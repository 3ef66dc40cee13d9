/* The collector's side of the ITT API. The layouts are those of its binary interface. */
#pragma once

#include "next.h"
#include "tasks.h"

/* In each of these handles, `cached` is reserved for the collector and starts as 0. */

typedef struct CalorIttDomain {
  int is_enabled; /* the program's macros test it */
  const char *name, *wide_name;
  _Atomic uint32_t cached; /* its object */
  void *unused;
  struct CalorIttDomain *next;
} CalorIttDomain;

typedef struct CalorIttString {
  const char *text, *wide_text;
  int unused;
  _Atomic uint64_t cached; /* the domain that it was last used in, above the task's object there */
  struct CalorIttString *next;
} CalorIttString;

typedef struct {
  const char *name, *wide_name, *domain, *wide_domain;
  int type;
  _Atomic uint64_t cached; /* its object */
} CalorIttCounter;

typedef struct CalorIttClock {
  struct CalorIttClockInfo {
    uint64_t ticks_per_second, base;
  } info;
  void (*read)(struct CalorIttClockInfo *info, void *data);
  void *data;
  int unused;
  uint64_t base_ns;
  struct CalorIttClock *next;
} CalorIttClock;

typedef struct {
  uint64_t parts[3];
} CalorIttId;

/* One of the pointers that a copy of the static library calls through. */
typedef struct {
  const char *name; /* NULL after the last */
  void **pointer;
  void *initial, *idle;
  int groups;
} CalorIttEntry;

/* The start of a copy's state. */
typedef struct {
  unsigned char magic[8];
  unsigned long major, minor, build;
  long start_up[3];
  pthread_mutex_t mutex;
  void *library, *error_handler, *library_path;
  CalorIttEntry *entries;
  void *next, *threads;
  CalorIttDomain *domains; /* those that it has made by itself, before it loaded a collector */
  CalorIttString *strings;
} CalorIttCopy;

/* A row of the functions that a file implements. The last has no name. */
typedef struct {
  const char *name; /* without "__itt_" */
  void *function;
} CalorIttFunction;

/* itt-handles.c. A handle lives for ever, and works in a process that is no longer profiled. */

/* Equal arguments give the same handle. They return NULL with no name, or no memory. */
CalorIttDomain *calor_itt_domain(const char *name);
CalorIttString *calor_itt_string(const char *text);
CalorIttCounter *calor_itt_counter(const char *name, const char *domain, int type);
void calor_itt_adopt_handles(CalorIttCopy *copy);

CalorIttClock *calor_itt_clock(void (*read)(struct CalorIttClockInfo *, void *), void *data);
void calor_itt_reset_clocks(void);

/* The rest is for when calor_tasks_are_wanted(). Any handle may be NULL. */

uint32_t calor_itt_domain_object(CalorIttDomain *domain);
CalorTaskName calor_itt_task_name(CalorIttDomain *domain, CalorIttString *string);
/* With no clock, the timestamp is one that __itt_get_timestamp() has given. */
uint64_t calor_itt_time(const CalorIttClock *clock, uint64_t timestamp);

/* itt-counters.c */

extern const CalorIttFunction calor_itt_counter_functions[];
