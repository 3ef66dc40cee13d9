/* Problems as the rows of a CalorFigureTable. */
#pragma once

#include "figure-table.h"
#include "problems/problem.h"

void calor_problem_table_setup(CalorFigureTable *table, const CalorProfile *profile);
/* `rows` is from calor_figure_rows_new(); `index` is the problem's in its set. */
void calor_problem_rows_add(GArray *rows, const CalorProblemSet *set, guint index);
const CalorProblem *calor_problem_of_row(const CalorProblemSet *set, const CalorFigureRow *row);
