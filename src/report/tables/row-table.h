/* Tables whose rows are those of a query. */
#pragma once

#include "table.h"

/* With no fields yet. It takes the array of CalorRow as its data; that may be NULL at first. */
CalorTable *calor_row_table_new(CalorTableShape shape, GPtrArray *rows);
void calor_row_table_add_columns(CalorTable *table, CalorTree *tree);
