/* Files of rules that say what is not a problem. docs/threading-errors.md has their syntax. A file
 * owns every field. */
#pragma once

#include "problem.h"

/* In the folder that holds results, which is a project's. */
#define CALOR_PROJECT_SUPPRESSIONS "calor.sup"
/* In a result: the rules that its collection was given. */
#define CALOR_STORED_SUPPRESSIONS "suppressions.sup"

typedef enum {
  CALOR_FRAME_MODULE,
  CALOR_FRAME_FUNCTION,
  CALOR_FRAME_FILE,
  CALOR_FRAME_CODE,
  CALOR_FRAME_LINE, /* numbers from here on */
  CALOR_FRAME_FUNCTION_LINE,
  CALOR_FRAME_ORDINAL,
  CALOR_N_FRAME_TESTS,
} CalorFrameTest;

typedef struct {
  gboolean is_gap;                         /* it stands for any number of frames */
  const char *values[CALOR_N_FRAME_TESTS]; /* NULL for any */
} CalorFramePattern;

typedef struct {
  gboolean is_allocation;
  GArray *frames; /* CalorFramePattern, the innermost first; not only gaps */
} CalorStackPattern;

struct CalorSuppression {
  const char *path, *name; /* the name may be empty */
  guint line;
  gsize start, end;               /* in the file's text */
  guint types;                    /* a bit for each CalorProblemType */
  const char *variable, *message; /* NULL for any */
  GArray *stacks;                 /* CalorStackPattern */
};

typedef struct {
  char *path, *text;
  GPtrArray *rules;    /* CalorSuppression */
  GPtrArray *warnings; /* char * */
  GStringChunk *texts;
} CalorSuppressionFile;

/* suppression-parser.c. An error names the file and the line. */
extern const char *const calor_frame_test_names[CALOR_N_FRAME_TESTS];
extern const char *const calor_suppression_type_names[CALOR_N_PROBLEM_TYPES];
CalorSuppressionFile *calor_suppression_file_read(const char *path, GError **error);
void calor_suppression_file_free(CalorSuppressionFile *file);

/* suppression-match.c. The first rule that covers the problem, or NULL. */
const CalorSuppression *calor_suppression_file_match(const CalorSuppressionFile *file,
                                                     const CalorProblem *problem);

/* suppression-writer.c. These keep the rest of a file as it is, and leave one alone that they
 * cannot read. */
char *calor_suppression_path_beside(const CalorProfile *profile, guint result);
/* Marks those of the problems that it does not cover yet; it is made if need be. */
gboolean calor_suppression_file_mark(const char *path, const GPtrArray *problems, guint *n_marked,
                                     GError **error);
/* Takes out the marks that cover the problem. Rules that a user wrote stay. */
gboolean calor_suppression_file_unmark(const char *path, const CalorProblem *problem,
                                       GError **error);
gboolean calor_suppression_is_mark(const CalorSuppression *rule);
gboolean calor_suppression_covers(const CalorSuppression *rule, const CalorProblem *problem);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorSuppressionFile, calor_suppression_file_free)
