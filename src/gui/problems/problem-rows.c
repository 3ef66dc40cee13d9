#include "problem-rows.h"

#include "grouping.h"
#include "problems/problem-text.h"

#include <glib/gi18n.h>

/* Only a job has the last. */
static const CalorFigureColumn columns[] = {
  { N_("Problem"), NULL, 21, 0, TRUE },
  { N_("Variable"), N_("What was raced on or misused"), 16, 2, TRUE },
  { N_("Function"), NULL, 16, 3, TRUE },
  { N_("Source"), N_("The lines that make up the problem"), 24, 3, TRUE },
  { N_("State"), NULL, 11, 0, TRUE },
  { N_("Occurrences"), N_("How often it was seen, at least"), 13 },
  { N_("ID"), N_("It stays the same through a rebuild, and through edits of other lines"), 9, 0,
    TRUE },
  { N_("Ranks"), NULL, 9, 1, TRUE },
};

void calor_problem_table_setup(CalorFigureTable *table, const CalorProfile *profile)
{
  gboolean is_job = calor_profile_has_grouping(profile, CALOR_BY_RANK);

  calor_figure_table_setup(table, _("Problems"), columns, G_N_ELEMENTS(columns) - !is_job,
                           CALOR_UNSORTED_FIGURES);
}

static CalorFigure state_cell(CalorProblemState state)
{
  return (CalorFigure){ g_strdup(_(calor_problem_state_name(state))),
                        .has_color = state == CALOR_PROBLEM_NEW || state == CALOR_PROBLEM_FIXED,
                        .color =
                            state == CALOR_PROBLEM_NEW ? CALOR_COLOR_SLOWER : CALOR_COLOR_FASTER };
}

void calor_problem_rows_add(GArray *rows, const CalorProblemSet *set, guint index)
{
  const CalorProblem *problem = set->problems->pdata[index];
  /* The table keeps the selection on the row with the same group and line. */
  CalorFigureRow row = {
    { { g_strdup(_(calor_problem_type_title(problem->type))) },
      { g_strdup(problem->subject) },
      { calor_name_shorten(calor_location_site(problem->parts->pdata[0])->function) },
      { calor_problem_places(problem) },
      state_cell(problem->state),
      calor_figure_of((double)problem->count, CALOR_UNIT_COUNT),
      { g_strdup(problem->id) },
      { calor_problem_ranks(problem) } },
    .group.id = g_ascii_strtoull(problem->id + 1, NULL, 16),
    .place = { index, problem->result },
    .is_strong = problem->state == CALOR_PROBLEM_NEW,
    .is_faint = problem->suppression != NULL,
  };

  g_array_append_val(rows, row);
}

const CalorProblem *calor_problem_of_row(const CalorProblemSet *set, const CalorFigureRow *row)
{
  return row ? set->problems->pdata[row->place.function] : NULL;
}
