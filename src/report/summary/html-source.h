/* The hottest lines of the hottest functions, with the lines around them. */
#pragma once

#include "report.h"

/* Of the last result. It writes nothing for a profile with no lines. */
void calor_html_write_hot_source(FILE *stream, const CalorReportRequest *request);
