/* The parts of a page that needs no other file and no network. */
#pragma once

#include "report.h"

/* Up to and with the heading. */
void calor_html_begin_page(FILE *stream, const CalorReport *report);
void calor_html_end_page(FILE *stream);

/* `style` is a class of page.css, or empty; `help` may be NULL. */
void calor_html_begin_section(FILE *stream, const char *title, const char *style, const char *help);
void calor_html_end_section(FILE *stream);

/* Both write nothing when there is no text. */
void calor_html_write_list(FILE *stream, const char *style, const GPtrArray *texts);
void calor_html_write_warnings(FILE *stream, const CalorReport *report);

void calor_html_write_table(FILE *stream, const CalorTable *table);

/* A whole page with the table of a report. */
void calor_html_write_report(const CalorReport *report, const CalorOutput *output);
