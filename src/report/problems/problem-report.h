/* The report of problems, and what other reports say to a check for threading errors. */
#pragma once

#include "report.h"

typedef struct {
  CalorProblemSet *set;
  GPtrArray *problems; /* those that were asked for */
  char *finding;
  GPtrArray *notes; /* char * */
} CalorProblemReport;

gboolean calor_problems_report_prepare(CalorReport *report, GError **error);
/* Refuses a report of time on a check, and one of problems on a profile. */
gboolean calor_report_check_kind(const CalorReport *report, GError **error);

/* Each takes a report whose data is a CalorProblemReport. */
void calor_problems_write_text(const CalorReport *report, const CalorOutput *output);
void calor_problems_write_html(const CalorReport *report, const CalorOutput *output);

/* All that the text report says of one problem. */
void calor_problem_write_text(const CalorOutput *output, const CalorProblemSet *set,
                              const CalorProblem *problem, gboolean explains);

/* Those up to the outermost that is the program's own; beyond it a runtime starts its threads. */
guint calor_location_n_telling_frames(const CalorProblemLocation *location);
