/* The problems that one check for threading errors found, or two checks between them. Duplicates
 * are merged across processes, ranks and runs. A set is immutable and reference-counted, keeps its
 * profile alive, and owns every field. Its texts are valid UTF-8, and empty where nothing is known.
 * Making one reads files. */
#pragma once

#include "code/listing.h"
#include "problem-events.h"

typedef struct {
  const char *path; /* as compiled */
  char *text;       /* as a listing has it; NULL when there is none */
  char **lines;     /* from line 1 */
  guint n_lines;
  char *notice; /* a translated sentence on a doubt or a lack; or NULL */
} CalorProblemSource;

typedef struct {
  const char *function, *module, *file; /* the last two are base names */
  const CalorProblemSource *source;     /* NULL for code with no line */
  guint32 line, function_line;          /* numbers, or 0 */
  guint32 line_id;                      /* the profile's */
  gboolean is_library;
} CalorProblemFrame;

typedef struct {
  CalorLocationRole role;
  const char *thread, *peer, *subject;
  guint64 n_bytes;
  GArray *frames; /* CalorProblemFrame, the innermost first; at least one */
  guint site;     /* the innermost of them that is the program's own */
  CalorLocksKnowledge locks_knowledge;
  GPtrArray *locks; /* CalorProblemLocation: where each lock that was held here was taken */
} CalorProblemLocation;

typedef enum {
  CALOR_PROBLEM_FOUND, /* there is one result */
  CALOR_PROBLEM_NEW,
  CALOR_PROBLEM_REMAINING,
  CALOR_PROBLEM_UNVERIFIED, /* only the first has it, and the second could have missed it */
  CALOR_PROBLEM_FIXED,
  CALOR_PROBLEM_SUPPRESSED,
  CALOR_N_PROBLEM_STATES,
} CalorProblemState;

typedef struct CalorSuppression CalorSuppression;

/* Its locations are those of one occurrence: the first of those that tell the most. */
typedef struct {
  char id[8]; /* "P3fa9c1"; it outlives a rebuild, and edits of other lines */
  CalorProblemType type;
  CalorProblemFlags flags;
  CalorProblemState state;
  const CalorSuppression *suppression; /* in the state of that name; else NULL */
  guint result;                        /* the last that has it */
  const char *message, *subject;       /* the second is a variable, or a cycle's locks: "a, b" */
  guint64 count;
  GPtrArray *parts;   /* CalorProblemLocation, which make it up; at least one */
  GPtrArray *context; /* likewise, which explain it */
  GArray *ranks;      /* int, rising; empty outside a job */
} CalorProblem;

typedef struct {
  CalorCheckEngine engine;
  guint level, n_threads; /* the level is 0 when the check never started */
  CalorCheckState state;
  const char *shortfall;                /* why that is not CALOR_CHECK_FINISHED */
  gboolean is_whole;                    /* it finished, and the program ended well */
  guint n_found[CALOR_N_PROBLEM_TYPES]; /* that are not suppressed */
  guint n_suppressed, n_doubted;        /* the second counts those with atomics involved */
} CalorCheck;

enum {
  CALOR_MAX_CHECKS = 2
};

typedef struct {
  CalorProfile *profile;
  guint n_checks;
  CalorCheck checks[CALOR_MAX_CHECKS];
  GPtrArray *problems; /* CalorProblem, by state, type and place */
  guint n_in_state[CALOR_N_PROBLEM_STATES];
  GPtrArray *warnings; /* char *, besides the profile's */
  /* The loader's own. */
  GPtrArray *owned, *suppression_files;
  GHashTable *sources;
  GStringChunk *texts;
} CalorProblemSet;

typedef struct {
  /* They apply besides a result's own, and the one in the folder that holds it. May be NULL. */
  const char *const *suppression_files;
  CalorListingRequest sources; /* only where it says to look for files */
} CalorProblemRequest;

/* `request` may be NULL. Only a suppression file that it names can make this fail. */
CalorProblemSet *calor_problem_set_new(CalorProfile *profile, const CalorProblemRequest *request,
                                       GError **error);
CalorProblemSet *calor_problem_set_ref(CalorProblemSet *set);
void calor_problem_set_unref(CalorProblemSet *set);

static inline gboolean calor_analysis_type_is_check(const CalorAnalysisType *type)
{
  return (type->features & CALOR_CHECKS_THREADS) != 0;
}

/* Those that are not suppressed. */
guint calor_check_n_problems(const CalorCheck *check);

static inline const CalorCheck *calor_problem_set_last_check(const CalorProblemSet *set)
{
  return &set->checks[set->n_checks - 1];
}

static inline const CalorProblemFrame *calor_location_frame(const CalorProblemLocation *location,
                                                            guint index)
{
  return &g_array_index(location->frames, CalorProblemFrame, index);
}

static inline const CalorProblemFrame *calor_location_site(const CalorProblemLocation *location)
{
  return calor_location_frame(location, location->site);
}

/* Whether the engine may have reported it only because it cannot see what atomics order. */
gboolean calor_problem_is_doubted(const CalorProblemSet *set, const CalorProblem *problem);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CalorProblemSet, calor_problem_set_unref)
