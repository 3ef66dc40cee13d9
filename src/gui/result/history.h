/* The places that Back and Forward return to. */
#pragma once

#include "filter.h"

typedef enum {
  CALOR_VIEW_SUMMARY,
  CALOR_VIEW_PROBLEMS,
  CALOR_VIEW_BOTTOM_UP,
  CALOR_VIEW_CALLER_CALLEE,
  CALOR_VIEW_TOP_DOWN,
  CALOR_VIEW_FLAME_GRAPH,
  CALOR_VIEW_TIMELINE,
  CALOR_VIEW_RANKS,
  CALOR_VIEW_LOG,
  CALOR_VIEW_SOURCE,
  CALOR_N_VIEWS,
} CalorView;

typedef struct {
  CalorView view;
  CalorCondition selection;
  guint32 function, file, line; /* for the source, as calor_session_open_source() takes them */
} CalorVisit;

enum {
  CALOR_MAX_VISITS = 256
};

/* All zeros is a history that is at the summary. The oldest visits drop out. */
typedef struct {
  CalorVisit visits[CALOR_MAX_VISITS];
  guint current, last;
} CalorHistory;

CalorVisit *calor_history_current(CalorHistory *history);
/* Forgets what lay ahead. A visit to where it is already adds nothing. */
void calor_history_visit(CalorHistory *history, CalorVisit visit);
/* `step` is -1 for back and 1 for forward. */
gboolean calor_history_can_go(const CalorHistory *history, int step);
void calor_history_go(CalorHistory *history, int step);
