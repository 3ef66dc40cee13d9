/* The problems of a result, with duplicates merged across processes, ranks and runs. It borrows the
 * streams and symbol tables that it is given. */
#pragma once

#include "problem-events.h"
#include "problem-place.h"

typedef struct CalorProblemLocation {
  CalorLocationRole role;
  guint32 thread, peer, stack; /* in the problem's stream; each may be 0 */
  CalorProblemPlace place;
  const char *subject; /* or empty */
  guint64 n_bytes;
  CalorLocksKnowledge locks_knowledge;
  GArray *locks; /* CalorProblemLocation, each a CALOR_ROLE_LOCK_HELD; NULL for none */
} CalorProblemLocation;

/* Its texts and locations are those of one occurrence: the first of those that tell the most. */
typedef struct {
  /* Hexadecimal. The first comes from the type and the lines that make it up. The second has the
   * functions and the subject in their place, so it outlives edits, and problems may share it. */
  char identity[17], lasting_identity[17];
  CalorProblemType type;
  CalorProblemFlags flags;
  const char *message, *subject; /* the second may be empty */
  guint64 count;
  const CalorStream *stream;
  GArray *locations; /* CalorProblemLocation */
  GArray *ranks;     /* int, rising; empty outside a job */
  GArray *runs;      /* guint, rising */
} CalorProblem;

typedef struct {
  GPtrArray *problems; /* CalorProblem, by type and then by place, whatever order they came in */
  gboolean has_check;  /* else no stream holds one, and the rest means nothing */
  CalorCheckEngine engine;
  guint level, n_threads;
  CalorCheckState state;
  const char *shortfall; /* why that is not CALOR_CHECK_FINISHED; may be empty */
  GHashTable *by_identity;
} CalorProblemList;

CalorProblemList *calor_problem_list_new(void);
void calor_problem_list_free(CalorProblemList *list);

/* The stream may be the merged one of a job. Events of an unknown type or role are left out. */
void calor_problem_list_add(CalorProblemList *list, const CalorStream *stream,
                            const CalorSymbolFinder *symbols);

static inline gboolean calor_problem_list_is_clean(const CalorProblemList *list)
{
  return list->has_check && list->state == CALOR_CHECK_FINISHED && list->problems->len == 0;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorProblemList, calor_problem_list_free)
