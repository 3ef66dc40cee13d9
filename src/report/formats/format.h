/* Tables as text, CSV and JSON. Writers stop at a write error and leave it in the stream. */
#pragma once

#include "table.h"

#include <stdio.h>

typedef enum {
  CALOR_FORMAT_TEXT,
  CALOR_FORMAT_CSV,
  CALOR_FORMAT_JSON,
  CALOR_FORMAT_HTML,
} CalorFormat;

typedef struct {
  FILE *stream;
  gboolean is_terminal; /* so that CSV must be harmless, where it is otherwise exact */
  guint width;          /* of text; 0 is no limit, and then nothing is shortened */
  char delimiter;
  /* A tree's indentation goes inside the quotes, as spreadsheets need, and not before them. */
  gboolean quotes_indentation;
} CalorOutput;

void calor_text_write_table(const CalorOutput *output, const CalorTable *table);
/* As calor_terminal_write(), in lines that are short enough to read on a wide terminal. */
void calor_text_write_prose(const CalorOutput *output, const char *first_prefix, const char *prefix,
                            const char *text);
void calor_csv_write_table(const CalorOutput *output, const CalorTable *table);

/* `warnings` holds strings. */
void calor_json_write_table(FILE *stream, const CalorTable *table, const GPtrArray *warnings);
/* `indent` is that of the line on which the array starts. */
void calor_json_write_rows(FILE *stream, const CalorTable *table, int indent);
void calor_json_write_strings(FILE *stream, const GPtrArray *strings);
/* NULL is null. */
void calor_json_write_string(FILE *stream, const char *text);
/* NAN is null. */
void calor_json_write_number(FILE *stream, double number, CalorUnit unit);

typedef struct {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
} CalorNumberText;

/* For programs: six decimals after a point in any locale, but whole counts; NAN is empty. */
CalorNumberText calor_number_format(double number, CalorUnit unit);
