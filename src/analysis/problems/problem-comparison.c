/* Which problems of two checks are the same, and what can be said of the others. */
#include "problem-private.h"

static void queue_free(gpointer queue)
{
  g_queue_free(queue);
}

/* Until they are paired, those of the first result are fixed and those of the second are new. */
static void pair_by(GPtrArray *before, GPtrArray *after, CalorProblemKey key)
{
  g_autoptr(GHashTable) unpaired =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, queue_free);

  for (guint i = 0; i < before->len; i++) {
    CalorProblem *problem = before->pdata[i];
    g_autofree char *text =
        problem->state == CALOR_PROBLEM_FIXED ? calor_problem_key(problem, key) : NULL;

    if (text && !g_hash_table_contains(unpaired, text))
      g_hash_table_insert(unpaired, g_strdup(text), g_queue_new());
    if (text)
      g_queue_push_tail(g_hash_table_lookup(unpaired, text), problem);
  }
  for (guint i = 0; i < after->len; i++) {
    CalorProblem *problem = after->pdata[i];
    g_autofree char *text =
        problem->state == CALOR_PROBLEM_NEW ? calor_problem_key(problem, key) : NULL;
    GQueue *candidates = text ? g_hash_table_lookup(unpaired, text) : NULL;
    CalorProblem *earlier = candidates ? g_queue_pop_head(candidates) : NULL;

    if (earlier)
      earlier->state = problem->state = CALOR_PROBLEM_REMAINING;
  }
}

/* Why the second check cannot vouch for what it did not find, as a clause; or NULL. */
static const char *find_weakness(const CalorCheck *first, const CalorCheck *second)
{
  if (second->state == CALOR_CHECK_SERIAL)
    return _("its program ran no second thread");
  if (second->state != CALOR_CHECK_FINISHED)
    return _("it did not finish");
  if (!second->is_whole)
    return _("its program failed");
  if (second->level < first->level)
    return _("its level is lower");
  return second->engine != first->engine ? _("another engine made it") : NULL;
}

static gboolean have_same_parameters(const CalorResult *first, const CalorResult *second)
{
  const char *const *one = (const char *const *)first->manifest->command;
  const char *const *other = (const char *const *)second->manifest->command;

  return g_strv_equal(one + (*one != NULL), other + (*other != NULL));
}

static void warn(CalorProblemSet *set, const char *weakness)
{
  const CalorResult *first = calor_profile_result(set->profile, 0);
  const CalorResult *second = calor_profile_result(set->profile, 1);

  if (weakness)
    g_ptr_array_add(set->warnings,
                    g_strdup_printf(_("%s cannot show that a problem is fixed, as %s."),
                                    second->name, weakness));
  if (!set->checks[0].is_whole || set->checks[0].level < set->checks[1].level)
    g_ptr_array_add(set->warnings,
                    g_strdup_printf(_("%s checked less, so a problem that is called new may have "
                                      "been there already."),
                                    first->name));
  if (!have_same_parameters(first, second))
    g_ptr_array_add(set->warnings, g_strdup(_("The program's parameters differ, so the two runs "
                                              "may not have reached the same code.")));
}

void calor_problems_compare(CalorProblemSet *set, GPtrArray *before, GPtrArray *after)
{
  const char *weakness = find_weakness(&set->checks[0], &set->checks[1]);

  for (guint i = 0; i < before->len; i++)
    ((CalorProblem *)before->pdata[i])->state = CALOR_PROBLEM_FIXED;
  for (guint i = 0; i < after->len; i++)
    ((CalorProblem *)after->pdata[i])->state = CALOR_PROBLEM_NEW;
  for (CalorProblemKey key = 0; key < CALOR_N_PROBLEM_KEYS; key++)
    pair_by(before, after, key);
  g_ptr_array_extend(set->problems, after, NULL, NULL);
  for (guint i = 0; i < before->len; i++) {
    CalorProblem *problem = before->pdata[i];

    if (problem->state == CALOR_PROBLEM_REMAINING)
      continue;
    problem->state = weakness ? CALOR_PROBLEM_UNVERIFIED : CALOR_PROBLEM_FIXED;
    g_ptr_array_add(set->problems, problem);
  }
  warn(set, weakness);
}
