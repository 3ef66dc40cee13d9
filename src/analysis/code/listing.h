/* The source and the instructions of a function in one result, with their time. The listing owns
 * every field, and keeps its profile alive. Making one reads files. */
#pragma once

#include "tree.h"

/* A source path that starts with `from` is looked for under `to`. */
typedef struct {
  const char *from, *to;
} CalorPathRule;

typedef struct {
  guint result;
  guint32 function;    /* or 0 for a file alone, with no instructions */
  guint32 file;        /* 0 for the function's own */
  gboolean whole_file; /* lines have the time of all functions, and not of this one alone */
  /* For a file that the result has no copy of. */
  const char *const *source_search_dirs; /* may be NULL */
  const CalorPathRule *rules;
  guint n_rules;
} CalorListingRequest;

typedef enum {
  CALOR_SOURCE_STORED,         /* the result's copy; the file here is the same, or is not here */
  CALOR_SOURCE_STORED_CHANGED, /* the result's copy; the file here has changed since */
  CALOR_SOURCE_FOUND,          /* the result has no copy; this file may not be what was compiled */
  CALOR_SOURCE_NOT_FOUND,
  CALOR_SOURCE_NO_LINES, /* the function has no debug information */
} CalorSourceOrigin;

typedef struct {
  guint32 number;
  CalorRow *row; /* by source line; it has self and total, for every result */
} CalorListingLine;

typedef struct {
  guint64 elf_address;
  guint64 target_address; /* of a jump to an instruction of this listing; else 0 */
  char *text;             /* with the target by name: "call matvec", "jnz Block 3" */
  guint32 block;          /* counts from 1 */
  guint32 number;         /* its line in the listing's file, through inlined calls; or 0 */
  guint32 routine;        /* the function that holds it, which may have inlined this one */
  CalorPlace place;       /* innermost: where to go to see inlined code in its own file */
  CalorRow *row;          /* by address, with self and total; NULL with no time */
} CalorListingInstruction;

typedef struct {
  guint result;
  guint32 function, file;
  char *path; /* as compiled; NULL with no debug information */
  CalorSourceOrigin origin;
  gboolean is_script;        /* the function is interpreted or generated, and so has no assembly */
  gboolean lacks_line_times; /* its runtime names only the line where it starts */
  char *notice; /* a translated sentence on a doubt or a lack, with the remedy; or NULL */
  char *text;   /* valid UTF-8 with only \n between lines; NULL when there is none */
  /* The function's lines in this file, and the hottest of them; 0 when it has none. */
  guint32 first_line, last_line, hottest_line;
  GArray *lines;        /* CalorListingLine by number, for those with time in any result */
  GArray *instructions; /* CalorListingInstruction by address; empty when no code is stored */
  GArray *files;        /* guint32: the function's own file, then those inlined into it */
  CalorTree *line_tree, *address_tree; /* own the rows; their roots hold the filter's total */
} CalorListing;

CalorListing *calor_listing_new(CalorProfile *profile, const CalorFilter *filter,
                                const CalorListingRequest *request);
void calor_listing_free(CalorListing *listing);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorListing, calor_listing_free)
