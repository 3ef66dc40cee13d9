/* The summary as one page, with a flame graph and the hottest source lines. */
#pragma once

#include "report.h"

/* It takes a report whose data is a CalorSummaryReport. */
void calor_summary_write_html(const CalorReport *report, const CalorOutput *output);
