/* The rows of one pane of source or assembly, with their text and their time. It points into its
 * listing, and is immutable once its times are added. */
#pragma once

#include "code/listing.h"
#include "compare/text-diff.h"

#define CALOR_NO_ROW G_MAXUINT

typedef enum {
  CALOR_CODE_LINE,
  CALOR_CODE_GAP, /* faces a line that only the other version has */
  CALOR_CODE_BLOCK,
  CALOR_CODE_INSTRUCTION,
} CalorCodeKind;

typedef struct {
  CalorCodeKind kind;
  gboolean is_changed;
  guint32 number;    /* of its line, or 0 */
  gsize offset;      /* in the sheet's text */
  double own, total; /* of the sheet's metric */
  const CalorListingInstruction *instruction;
  gboolean is_estimate[2]; /* by CalorScope */
} CalorCodeRow;

typedef struct {
  gboolean is_assembly;
  gboolean lacks_times; /* it is shown with no columns for them */
  CalorMetric metric;
  GString *text; /* every row ends with \n */
  GArray *rows;  /* CalorCodeRow */
  GArray *hot;   /* guint: the rows with time, by falling self time and then total */
  double max_total;
  double full_heat; /* the time that looks the hottest */
  guint32 max_number;
  guint64 max_address;
  guint32 first_number, last_number; /* of the function, or 0 */
} CalorCodeSheet;

/* `text` may be NULL, for no rows. With `pairs` from calor_text_diff(), the rows are those of
 * `side`, 0 or 1, so that equal rows of the two sides face each other. */
CalorCodeSheet *calor_code_sheet_new_source(const char *text, const GArray *pairs, guint side);
CalorCodeSheet *calor_code_sheet_new_assembly(const CalorListing *listing);
void calor_code_sheet_add_times(CalorCodeSheet *sheet, const CalorListing *listing);
void calor_code_sheet_free(CalorCodeSheet *sheet);

/* NULL for CALOR_NO_ROW. */
const CalorCodeRow *calor_code_sheet_row(const CalorCodeSheet *sheet, guint row);
/* Where the text of a row starts; for the row after the last, where the text ends. */
gsize calor_code_sheet_offset(const CalorCodeSheet *sheet, guint row);
/* With no white space around it. */
char *calor_code_sheet_row_text(const CalorCodeSheet *sheet, guint row);

char *calor_code_row_format(const CalorCodeSheet *sheet, const CalorCodeRow *row, CalorScope scope);

/* 1 for the hottest row, and 0 for a row with no time. */
guint calor_code_sheet_rank(const CalorCodeSheet *sheet, guint row);

/* These return a row or CALOR_NO_ROW. */
/* The hottest of a line's rows. */
guint calor_code_sheet_find_number(const CalorCodeSheet *sheet, guint32 number);
guint calor_code_sheet_jump_target(const CalorCodeSheet *sheet, guint row);
/* The next cooler row for 1, and the next hotter for -1; the hottest from a row with no time. */
guint calor_code_sheet_next_hot(const CalorCodeSheet *sheet, guint row, int direction);

/* The rows, as guint, that hold a text in either case. */
GArray *calor_code_sheet_search(const CalorCodeSheet *sheet, const char *text);

/* The time of a line of a listing, or NULL. */
CalorRow *calor_listing_line_row(const CalorListing *listing, guint32 number);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorCodeSheet, calor_code_sheet_free)
