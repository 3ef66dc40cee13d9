/* One function as one or two results have it, made by a worker: all that the source view shows. */
#pragma once

#include "code-sheet.h"

enum {
  CALOR_MAX_SIDES = 2
};

typedef struct {
  CalorProfile *profile;
  CalorFilter *filter;
  guint32 function, file;
  gboolean whole_file;
  GVariant *path_rules; /* a(ss) */
  guint n_sides;
  guint results[CALOR_MAX_SIDES];
} CalorCodeRequest;

typedef struct {
  CalorListing *listing;
  CalorCodeSheet *source, *assembly;
  char *name;          /* of the result */
  gboolean is_missing; /* the other side has the function, and this one does not */
} CalorCodeSide;

typedef struct {
  CalorProfile *profile;
  guint n_sides;
  CalorCodeSide sides[CALOR_MAX_SIDES];
  gboolean is_aligned; /* equal rows of the two sources face each other */
  gboolean has_source, has_assembly;
  gboolean is_whole_file;
  GMenu *inlined; /* the code that was inlined into it, hottest first, as source.open actions */
} CalorCodeDocument;

/* The functions of a job. */
gpointer calor_code_document_load(gpointer request, GCancellable *cancellable, GError **error);
void calor_code_request_free(gpointer request);
void calor_code_document_free(gpointer document);

/* Where the code of an instruction was written: its file, which may be 0. Only a line with time has
 * an id, so the file of any other is taken to be its function's. */
guint32 calor_place_file(const CalorProfile *profile, const CalorPlace *place);

/* The figures of a line, given its number on each side, with 0 for a side that lacks it. NULL when
 * all do. */
char *calor_code_document_describe_line(const CalorCodeDocument *document, const guint32 *numbers);
char *calor_code_row_describe(const CalorCodeSheet *sheet, const CalorCodeRow *instruction_row);
