/* Takes the value of -knob event-config apart. It knows no event. */
#pragma once

#include "counter.h"

enum {
  CALOR_MAX_NAMED_EVENTS = 64,
  CALOR_MOST_PRECISE = 3,
};

typedef struct {
  char *name;  /* as typed, without its period: what it is stored under */
  char *event; /* without the modifiers below, or the terms between a PMU's slashes */
  char *pmu;   /* or NULL */
  guint64 period;
  guint group;                 /* counts from 1; 0 outside braces */
  gboolean in_user, in_kernel; /* neither is set where it does not say */
  guint precision;
  gboolean may_be_less_precise;
} CalorNamedEvent;

/* Of CalorNamedEvent. Fails in CALOR_EVENT_NAME_ERROR. */
GArray *calor_event_syntax_parse(const char *text, GError **error);
