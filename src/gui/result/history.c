#include "history.h"

#include <string.h>

static gboolean is_same_place(const CalorVisit *a, const CalorVisit *b)
{
  return a->view == b->view && a->function == b->function && a->file == b->file
         && a->line == b->line && a->selection.group.grouping == b->selection.group.grouping
         && a->selection.group.id == b->selection.group.id;
}

CalorVisit *calor_history_current(CalorHistory *history)
{
  return &history->visits[history->current];
}

void calor_history_visit(CalorHistory *history, CalorVisit visit)
{
  if (is_same_place(calor_history_current(history), &visit))
    return;
  if (history->current == CALOR_MAX_VISITS - 1)
    memmove(history->visits, history->visits + 1, history->current * sizeof visit);
  else
    history->current++;
  history->last = history->current;
  *calor_history_current(history) = visit;
}

gboolean calor_history_can_go(const CalorHistory *history, int step)
{
  return step < 0 ? history->current > 0 : history->current < history->last;
}

void calor_history_go(CalorHistory *history, int step)
{
  if (calor_history_can_go(history, step))
    history->current += step;
}
