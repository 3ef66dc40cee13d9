/* Rows of a grid as CSV, for a window's Export and Copy. */
#pragma once

#include "column.h"

/* A header line, then one line for each CalorRow under these CalorColumn, with the same names and
 * numbers as the reports. The first column, if it is a key, holds the row's label as in a
 * window, and is indented by one space for each level below the shallowest row. */
char *calor_report_rows(GPtrArray *rows, GPtrArray *columns, char delimiter);
