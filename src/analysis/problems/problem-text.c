#include "problem-text.h"

#include "load/job-loader.h"
#include "suppression.h"

#include <glib/gi18n-lib.h>

#define ARROW " → "
#define MAX_PLACES 8

const char *calor_problem_state_name(CalorProblemState state)
{
  static const char *const names[CALOR_N_PROBLEM_STATES] = {
    [CALOR_PROBLEM_FOUND] = N_("found"),           [CALOR_PROBLEM_NEW] = N_("new"),
    [CALOR_PROBLEM_REMAINING] = N_("remaining"),   [CALOR_PROBLEM_FIXED] = N_("fixed"),
    [CALOR_PROBLEM_UNVERIFIED] = N_("unverified"), [CALOR_PROBLEM_SUPPRESSED] = N_("suppressed"),
  };
  return names[state];
}

char *calor_problem_title(const CalorProblem *problem)
{
  const char *type = _(calor_problem_type_title(problem->type));

  /* Translators: the type of a problem and its variable, as in "Data race on sum". */
  return *problem->subject ? g_strdup_printf(_("%s on %s"), type, problem->subject)
                           : g_strdup(type);
}

char *calor_problem_places(const CalorProblem *problem)
{
  g_autoptr(GPtrArray) places = g_ptr_array_new_null_terminated(1, g_free, TRUE);

  for (guint i = 0; i < problem->parts->len && places->len <= MAX_PLACES; i++) {
    const CalorProblemFrame *site = calor_location_site(problem->parts->pdata[i]);
    g_autofree char *place =
        site->source ? g_strdup_printf("%s:%u", site->file, site->line) : g_strdup(site->function);

    if (!g_ptr_array_find_with_equal_func(places, place, g_str_equal, NULL))
      g_ptr_array_add(places, g_strdup(places->len < MAX_PLACES ? place : "…"));
  }
  return g_strjoinv(", ", (char **)places->pdata);
}

char *calor_problem_explain(const CalorProblemSet *set, const CalorProblem *problem)
{
  static const char *const explanations[CALOR_N_PROBLEM_TYPES] = {
    [CALOR_PROBLEM_RACE] =
        N_("Two threads use this memory, one of them writes, and nothing orders the two. Guard it "
           "with one lock or an atomic operation, or give each thread its own, as a private or "
           "reduction clause does."),
    [CALOR_PROBLEM_DEADLOCK] = N_("Each of these threads waits for something that only another of "
                                  "them can give. Take locks in one order, and hold none while "
                                  "waiting for a thread."),
    [CALOR_PROBLEM_LOCK_ORDER] = N_("These locks are taken in conflicting orders, so another run "
                                    "may deadlock. Take them in one order everywhere."),
  };

  if (calor_problem_is_doubted(set, problem))
    return g_strdup(calor_atomics_advice());
  return g_strdup(explanations[problem->type] ? _(explanations[problem->type]) : problem->message);
}

char *calor_problem_ranks(const CalorProblem *problem)
{
  return calor_format_ranks(problem->ranks);
}

char *calor_problem_extent(const CalorProblem *problem)
{
  g_autofree char *ranks = calor_problem_ranks(problem);
  g_autofree char *times =
      problem->count == 1
          ? g_strdup(_("Seen once"))
          : g_strdup_printf(ngettext("Seen %lu time", "Seen %lu times", problem->count),
                            problem->count);

  return *ranks ? g_strdup_printf(
             ngettext("%s, in rank %s", "%s, in ranks %s", problem->ranks->len), times, ranks)
                : g_steal_pointer(&times);
}

char *calor_problem_suppressor(const CalorProblem *problem)
{
  const CalorSuppression *rule = problem->suppression;
  g_autofree char *path = g_filename_display_name(rule->path);
  g_autofree char *name = g_utf8_make_valid(rule->name, -1);

  return *name && !calor_suppression_is_mark(rule)
             ? g_strdup_printf(_("Suppressed by %s, line %u (%s)"), path, rule->line, name)
             : g_strdup_printf(_("Suppressed by %s, line %u"), path, rule->line);
}

static const char *thread_name(const char *name)
{
  return *name ? name : _("an unknown thread");
}

static const char *lock_name(const CalorProblemLocation *location)
{
  return *location->subject ? location->subject : _("a lock");
}

static const CalorProblemLocation *find_waiter(const CalorProblem *problem, const char *thread)
{
  for (guint i = 0; *thread && i < problem->parts->len; i++) {
    if (g_str_equal(((CalorProblemLocation *)problem->parts->pdata[i])->thread, thread))
      return problem->parts->pdata[i];
  }
  return NULL;
}

/* Waits that lead to a thread which has ended, or to no known one, make no cycle. */
static char *describe_waits(const CalorProblem *problem)
{
  const CalorProblemLocation *first = problem->parts->pdata[0], *wait = first;
  g_autoptr(GString) text = g_string_new(first->thread);

  for (guint i = 0; wait && i < problem->parts->len; i++) {
    if (wait->role == CALOR_ROLE_LOCK_AWAITED)
      g_string_append_printf(text, ARROW "%s", lock_name(wait));
    g_string_append_printf(text, ARROW "%s", wait->peer);
    wait = find_waiter(problem, wait->peer);
    if (wait == first)
      return g_strdup(text->str);
  }
  return NULL;
}

static char *describe_orders(const CalorProblem *problem)
{
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < problem->parts->len; i++) {
    const CalorProblemLocation *part = problem->parts->pdata[i];

    if (part->locks->len == 0)
      return NULL;
    g_string_append(text, i > 0 ? "; " : "");
    for (guint k = 0; k < part->locks->len; k++)
      g_string_append_printf(text, "%s" ARROW, lock_name(part->locks->pdata[k]));
    g_string_append(text, lock_name(part));
  }
  return g_strdup(text->str);
}

char *calor_problem_cycle(const CalorProblem *problem)
{
  if (problem->type == CALOR_PROBLEM_DEADLOCK)
    return describe_waits(problem);
  return problem->type == CALOR_PROBLEM_LOCK_ORDER ? describe_orders(problem) : NULL;
}

const CalorProblemLocation *calor_problem_context(const CalorProblem *problem,
                                                  CalorLocationRole role)
{
  for (guint i = 0; i < problem->context->len; i++) {
    if (((CalorProblemLocation *)problem->context->pdata[i])->role == role)
      return problem->context->pdata[i];
  }
  return NULL;
}

static char *describe_act(const CalorProblemLocation *location)
{
  const char *role = _(calor_location_role_title(location->role));
  guint64 n_bytes = location->n_bytes;

  switch (location->role) {
  case CALOR_ROLE_LOCK_TAKEN:
    return g_strdup_printf(_("Takes %s"), lock_name(location));
  case CALOR_ROLE_LOCK_HELD:
    return g_strdup_printf(_("Took %s"), lock_name(location));
  case CALOR_ROLE_LOCK_AWAITED:
    return *location->peer ? g_strdup_printf(_("Waits for %s, which %s holds"), lock_name(location),
                                             location->peer)
                           : g_strdup_printf(_("Waits for %s"), lock_name(location));
  case CALOR_ROLE_THREAD_AWAITED:
    return g_strdup_printf(_("Waits for %s"), *location->peer ? location->peer : _("its peers"));
  case CALOR_ROLE_THREAD_CREATION:
    return g_strdup_printf(_("Creation of %s"), thread_name(location->peer));
  case CALOR_ROLE_LOCK_FIRST_USE:
    return g_strdup_printf(_("First use of %s"), lock_name(location));
  default:
    /* Translators: "Read of 8 bytes", "Allocation site of 80 bytes". */
    return n_bytes ? g_strdup_printf(ngettext("%s of %lu byte", "%s of %lu bytes", n_bytes), role,
                                     n_bytes)
                   : g_strdup(role);
  }
}

char *calor_location_describe(const CalorProblemLocation *location)
{
  g_autofree char *act = describe_act(location);

  return *location->thread ? g_strdup_printf("%s: %s", location->thread, act)
                           : g_steal_pointer(&act);
}

char *calor_location_locks(const CalorProblemLocation *location)
{
  if (location->locks->len == 0 && location->locks_knowledge == CALOR_LOCKS_UNKNOWN)
    return NULL;

  GString *text = g_string_new(location->locks->len ? NULL : _("none"));
  for (guint i = 0; i < location->locks->len; i++)
    g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", lock_name(location->locks->pdata[i]));
  if (location->locks_knowledge == CALOR_LOCKS_INFERRED)
    g_string_append_printf(text, " (%s)", _("inferred"));
  return g_string_free(text, FALSE);
}

char *calor_frame_describe(const CalorProblemFrame *frame)
{
  if (frame->source)
    return g_strdup_printf(_("%s at %s:%u"), frame->function, frame->file, frame->line);
  return *frame->module && frame->function[0] != '['
             ? g_strdup_printf(_("%s in %s"), frame->function, frame->module)
             : g_strdup(frame->function);
}

const char *calor_frame_code(const CalorProblemFrame *frame)
{
  if (!frame->source || frame->line == 0 || frame->line > frame->source->n_lines)
    return "";

  const char *line = frame->source->lines[frame->line - 1];
  return line + strspn(line, " \t\f\v");
}
