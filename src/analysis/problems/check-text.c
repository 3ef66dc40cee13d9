/* What a check came to, in words. Only one that saw the whole run is called clean. */
#include "problem-text.h"
#include "suppression.h"

#include <glib/gi18n-lib.h>

static const struct {
  const char *name, *sentence;
} states[CALOR_N_CHECK_STATES] = {
  [CALOR_CHECK_FINISHED] = { N_("finished") },
  [CALOR_CHECK_SERIAL] = { N_("no second thread"),
                           N_("The program ran no second thread, so there was nothing to check.") },
  [CALOR_CHECK_DEADLOCKED] = { N_("ended in a deadlock"),
                               N_("The program was ended in a deadlock, so the rest of its run was "
                                  "not checked.") },
  [CALOR_CHECK_STOPPED] = { N_("stopped"), N_("The check did not finish: it was stopped early.") },
  [CALOR_CHECK_CRASHED] = { N_("program crashed"),
                            N_("The check did not finish: the program crashed.") },
  [CALOR_CHECK_FAILED] = { N_("failed"), N_("The check did not finish: its engine failed.") },
  [CALOR_CHECK_RUNNING] = { N_("unfinished"),
                            N_("The check did not finish: it is still going on, or its result was "
                               "cut short.") },
};

const char *calor_check_state_name(CalorCheckState state)
{
  return states[state].name;
}

const char *calor_atomics_advice(void)
{
  return _("Atomic operations are involved, and Helgrind cannot see what they order, so this may "
           "be a false alarm. Build with -fsanitize=thread -g and check again.");
}

char *calor_check_describe_shortfall(const CalorProblemSet *set, guint result)
{
  const CalorCheck *check = &set->checks[result];
  const char *failure = calor_profile_result(set->profile, result)->target_failure;

  if (check->state == CALOR_CHECK_FINISHED)
    return g_strdup(failure);

  /* The collector's own words are among the profile's warnings. */
  gboolean is_said = !*check->shortfall;
  for (const char *const *text = calor_profile_warnings(set->profile); *text && !is_said; text++)
    is_said = strcasestr(*text, check->shortfall) != NULL;
  return g_strjoin(" ", _(states[check->state].sentence), is_said ? NULL : check->shortfall, NULL);
}

static void describe_problems(GString *text, const CalorProblemSet *set, guint n_problems)
{
  const CalorProblem *first = set->problems->pdata[0];
  g_autofree char *title = calor_problem_title(first);
  g_autofree char *place = calor_frame_describe(calor_location_site(first->parts->pdata[0]));

  if (n_problems == 1)
    g_string_printf(text, _("1 problem was found: %s, in %s."), title, place);
  else
    g_string_printf(text,
                    ngettext("%u problem was found. The first: %s, in %s.",
                             "%u problems were found. The first: %s, in %s.", n_problems),
                    n_problems, title, place);
}

static void describe_check(GString *text, const CalorProblemSet *set)
{
  const CalorCheck *check = &set->checks[0];

  if (calor_check_n_problems(check) > 0)
    describe_problems(text, set, calor_check_n_problems(check));
  else if (check->is_whole && check->level == 1)
    g_string_assign(text, _("No deadlocks or lock problems were found in this run. Data races "
                            "were not looked for."));
  else if (check->is_whole)
    g_string_assign(text, _("No problems were found in this run."));
}

static void describe_change(GString *text, const CalorProblemSet *set)
{
  const guint *n = set->n_in_state;

  if (set->problems->len == n[CALOR_PROBLEM_SUPPRESSED]) {
    if (set->checks[0].is_whole && set->checks[1].is_whole)
      g_string_assign(text, _("No problems were found in either run."));
    return;
  }
  g_string_printf(text, _("Problems: %u new, %u remaining, %u fixed."), n[CALOR_PROBLEM_NEW],
                  n[CALOR_PROBLEM_REMAINING], n[CALOR_PROBLEM_FIXED]);
  if (n[CALOR_PROBLEM_UNVERIFIED] > 0)
    g_string_append_printf(text,
                           ngettext(" %u more was not found again, and may still be there.",
                                    " %u more were not found again, and may still be there.",
                                    n[CALOR_PROBLEM_UNVERIFIED]),
                           n[CALOR_PROBLEM_UNVERIFIED]);
}

char *calor_problem_set_finding(const CalorProblemSet *set)
{
  g_autoptr(GString) text = g_string_new(NULL);
  guint n_suppressed = set->n_in_state[CALOR_PROBLEM_SUPPRESSED];

  (set->n_checks == 1 ? describe_check : describe_change)(text, set);
  for (guint i = 0; i < set->n_checks; i++) {
    g_autofree char *shortfall = calor_check_describe_shortfall(set, i);

    if (shortfall && set->n_checks > 1)
      g_string_append_printf(text, " %s:", calor_profile_result(set->profile, i)->name);
    if (shortfall)
      g_string_append_printf(text, " %s", shortfall);
  }
  if (n_suppressed > 0)
    g_string_append_printf(
        text, ngettext(" %u problem is suppressed.", " %u problems are suppressed.", n_suppressed),
        n_suppressed);
  return g_utf8_make_valid(g_strchug(text->str), -1);
}

static const char *find_lineless_module(const CalorProblemSet *set)
{
  for (guint i = 0; i < set->problems->len; i++) {
    const CalorProblem *problem = set->problems->pdata[i];
    const CalorProblemFrame *site = calor_location_site(problem->parts->pdata[0]);

    if (!problem->suppression && !site->source && !site->is_library && *site->module)
      return site->module;
  }
  return NULL;
}

static void note_suppressions(const CalorProblemSet *set, GPtrArray *notes)
{
  g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);

  for (guint i = 0; i < set->problems->len; i++) {
    const CalorSuppression *rule = ((CalorProblem *)set->problems->pdata[i])->suppression;
    g_autofree char *path = rule ? g_filename_display_name(rule->path) : NULL;

    if (rule && g_hash_table_add(paths, (gpointer)rule->path))
      g_ptr_array_add(notes, g_strdup_printf(_("Rules in %s suppress problems."), path));
  }
}

void calor_problem_set_add_notes(const CalorProblemSet *set, GPtrArray *notes)
{
  const CalorCheck *check = calor_problem_set_last_check(set);
  const char *lineless = find_lineless_module(set);

  if (lineless)
    g_ptr_array_add(notes, g_strdup_printf(_("%s has no debug information, so its problems have "
                                             "no lines. Build it with -g."),
                                           lineless));
  if (check->level == 1)
    g_ptr_array_add(notes, g_strdup(_("ti1 does not look for data races; ti2 and ti3 do.")));
  if (check->is_whole && calor_check_n_problems(check) == 0)
    g_ptr_array_add(notes, g_strdup(_("A check sees only the code that ran, with this input and "
                                      "this number of threads.")));
  note_suppressions(set, notes);
}
