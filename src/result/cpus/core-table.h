/* What the events of one design of core are, and what they mean, as data. */
#pragma once

#include <glib.h>

typedef struct {
  const char *name; /* the vendor's */
  guint64 config;   /* CALOR_GENERIC_CONFIG for an event that the kernel knows by this name */
  guint32 period;
  guint group; /* events whose difference is taken count together; at most three to a group */
} CalorCoreEvent;

#define CALOR_GENERIC_CONFIG G_MAXUINT64

/* As the event-select registers of both vendors hold them. */
#define CALOR_SELECT(event, umask) (((guint64)(event)&0xf00) << 24 | (umask) << 8 | ((event)&0xff))
#define CALOR_CMASK(count) ((guint64)(count) << 24)
#define CALOR_EDGE (1 << 18)

/* Periods, by how often an event can occur. They are prime, so that no loop keeps step. */
enum {
  CALOR_PER_SLOT = 10000019,
  CALOR_PER_CYCLE = 2000003,
  CALOR_PER_BRANCH = 400009,
  CALOR_PER_MISS = 100003,
  CALOR_PER_RARITY = 20011,
};

/* A name for a formula; see formula.h. With no text, it takes back that of the base. */
typedef struct {
  const char *name, *text;
} CalorTerm;

typedef struct CalorCore CalorCore;
struct CalorCore {
  const char *name;
  const CalorCore *base;        /* for the names that this one does not define; or NULL */
  const CalorCoreEvent *events; /* both end with an empty one */
  const CalorTerm *terms;
};

#define CALOR_EVENTS(...) ((const CalorCoreEvent[]){ __VA_ARGS__, { 0 } })
#define CALOR_TERMS(...) ((const CalorTerm[]){ __VA_ARGS__, { 0 } })

/* The kernel's events, which are the same on any processor. */
extern const CalorCore calor_generic_core;
/* The terms of the top-down method that follow from the others. */
extern const CalorCore calor_top_down_core;

extern const CalorCore calor_skylake, calor_skylake_server, calor_sunny_cove,
    calor_sunny_cove_server, calor_golden_cove, calor_golden_cove_server, calor_lion_cove,
    calor_gracemont, calor_crestmont, calor_skymont, calor_darkmont, calor_zen_4, calor_zen_5,
    calor_zen_6;
