/* What the views of one open profile share: one filter, one metric, one selection, and the way to
 * the source.
 *
 * Signals:
 *   filter-changed ()
 *   metric-changed ()  the filter has another metric, and lets the same events pass
 *   selection-changed ()
 *   open-source (guint function, guint file, guint line)  the result page answers it
 */
#pragma once

#include "filter.h"

#define CALOR_TYPE_SESSION (calor_session_get_type())
G_DECLARE_FINAL_TYPE(CalorSession, calor_session, CALOR, SESSION, GObject)

CalorSession *calor_session_new(CalorProfile *profile);
CalorProfile *calor_session_get_profile(CalorSession *self);

/* Valid until the next change; a worker needs a copy. */
const CalorFilter *calor_session_get_filter(CalorSession *self);
/* Takes the filter, but for its metric. */
void calor_session_set_filter(CalorSession *self, CalorFilter *filter);
/* An inclusion replaces earlier inclusions of its grouping. */
void calor_session_add_condition(CalorSession *self, CalorCondition condition);
/* An inclusion replaces earlier inclusions. */
void calor_session_add_time(CalorSession *self, CalorTimeCondition time);
void calor_session_charge_to_callers(CalorSession *self, CalorGroup group);

CalorMetric calor_session_get_metric(CalorSession *self);
/* Does nothing for one that cannot lead. */
void calor_session_set_metric(CalorSession *self, CalorMetric metric);

/* The selection is a condition, so that it can be highlighted; its id is 0 when there is none. */
CalorCondition calor_session_get_selection(CalorSession *self);
void calor_session_select(CalorSession *self, CalorCondition selection);

/* Ids of the profile. A file of 0 is the line's or else the function's, and a line of 0 is the
 * hottest. */
void calor_session_open_source(CalorSession *self, guint32 function, guint32 file, guint32 line);
