/* A rule covers a problem when each of its stacks fits another of the problem's locations. */
#include "problem-private.h"
#include "problem-text.h"
#include "suppression.h"

/* Deadlocks of more threads than this are matched by their first locations. */
#define MAX_LOCATIONS 64

static gboolean name_fits(const char *pattern, const char *name)
{
  return !pattern || g_pattern_match_simple(pattern, name);
}

static gboolean number_fits(const char *text, guint64 number)
{
  return !text || g_ascii_strtoull(text, NULL, 10) == number;
}

static gboolean code_fits(const CalorFramePattern *pattern, const CalorProblemFrame *frame)
{
  if (!pattern->values[CALOR_FRAME_CODE])
    return TRUE;

  g_autofree char *wanted = calor_code_essence(pattern->values[CALOR_FRAME_CODE]);
  g_autofree char *found = calor_code_essence(calor_frame_code(frame));
  return g_str_equal(wanted, found)
         && number_fits(pattern->values[CALOR_FRAME_ORDINAL] ?: "1",
                        calor_frame_code_ordinal(frame));
}

static gboolean frame_fits(const CalorFramePattern *pattern, const CalorProblemFrame *frame)
{
  const char *const *values = pattern->values;

  return name_fits(values[CALOR_FRAME_FUNCTION], frame->function)
         && name_fits(values[CALOR_FRAME_MODULE], frame->module)
         && (name_fits(values[CALOR_FRAME_FILE], frame->file)
             || (frame->source && name_fits(values[CALOR_FRAME_FILE], frame->source->path)))
         && number_fits(values[CALOR_FRAME_LINE], frame->line)
         && number_fits(values[CALOR_FRAME_FUNCTION_LINE], frame->line - frame->function_line)
         && code_fits(pattern, frame);
}

/* The pattern may end before the stack does. On a misfit, the latest gap takes one more frame. */
static gboolean fits_from(const GArray *patterns, const CalorProblemLocation *location, guint frame)
{
  guint after_gap = 0, gap_end = 0;

  for (guint i = 0; i < patterns->len;) {
    const CalorFramePattern *pattern = &g_array_index(patterns, CalorFramePattern, i);

    if (pattern->is_gap) {
      after_gap = ++i;
      gap_end = frame;
    } else if (frame >= location->frames->len) {
      return FALSE;
    } else if (frame_fits(pattern, calor_location_frame(location, frame))) {
      i++;
      frame++;
    } else if (after_gap > 0) {
      i = after_gap;
      frame = ++gap_end;
    } else {
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean stack_fits(const CalorStackPattern *stack, const CalorProblemLocation *location)
{
  return (stack->is_allocation ? location->role == CALOR_ROLE_ALLOCATION
                               : calor_location_role_is_part(location->role))
         && (fits_from(stack->frames, location, location->site)
             || (location->site > 0 && fits_from(stack->frames, location, 0)));
}

typedef struct {
  guint64 fits[MAX_LOCATIONS]; /* by stack: a bit for each location */
  guint takers[MAX_LOCATIONS]; /* by location: 1 + the stack that has it, or 0 */
  guint64 tried;
} Assignment;

/* Finds the stack a location, if need be by moving those that have one. */
static gboolean assign(Assignment *assignment, guint stack)
{
  for (guint i = 0; i < MAX_LOCATIONS; i++) {
    if (!((assignment->fits[stack] & ~assignment->tried) >> i & 1))
      continue;
    assignment->tried |= (guint64)1 << i;
    if (!assignment->takers[i] || assign(assignment, assignment->takers[i] - 1)) {
      assignment->takers[i] = stack + 1;
      return TRUE;
    }
  }
  return FALSE;
}

static gboolean stacks_fit(const GArray *stacks, const CalorProblem *problem)
{
  guint n_parts = problem->parts->len;
  guint n_locations = MIN(n_parts + problem->context->len, MAX_LOCATIONS);
  Assignment assignment = { 0 };

  if (stacks->len > n_locations)
    return FALSE;
  for (guint stack = 0; stack < stacks->len; stack++) {
    for (guint i = 0; i < n_locations; i++) {
      if (stack_fits(&g_array_index(stacks, CalorStackPattern, stack),
                     i < n_parts ? problem->parts->pdata[i] : problem->context->pdata[i - n_parts]))
        assignment.fits[stack] |= (guint64)1 << i;
    }
    assignment.tried = 0;
    if (!assign(&assignment, stack))
      return FALSE;
  }
  return TRUE;
}

gboolean calor_suppression_covers(const CalorSuppression *rule, const CalorProblem *problem)
{
  return rule->types >> problem->type & 1 && name_fits(rule->variable, problem->subject)
         && name_fits(rule->message, problem->message) && stacks_fit(rule->stacks, problem);
}

const CalorSuppression *calor_suppression_file_match(const CalorSuppressionFile *file,
                                                     const CalorProblem *problem)
{
  for (guint i = 0; i < file->rules->len; i++) {
    if (calor_suppression_covers(file->rules->pdata[i], problem))
      return file->rules->pdata[i];
  }
  return NULL;
}
