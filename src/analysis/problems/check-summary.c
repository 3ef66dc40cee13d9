#include "check-summary.h"

#include "problem-text.h"
#include "summary/summary-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#define N_LISTED 10

static const struct {
  const char *label, *help;
} type_items[CALOR_N_PROBLEM_TYPES] = {
  [CALOR_PROBLEM_RACE] = { N_("Data Races"),
                           N_("Pairs of lines where threads use the same memory in no set order.") },
  [CALOR_PROBLEM_DEADLOCK] = { N_("Deadlocks"), N_("Threads that waited for each other for good.") },
  [CALOR_PROBLEM_LOCK_ORDER] = { N_("Lock Hierarchy Violations"),
                                 N_("Locks taken in conflicting orders, which may deadlock.") },
  [CALOR_PROBLEM_MISUSE] = { N_("API Misuses"), N_("Calls that break the rules of threads, such as "
                                                   "unlocking a lock that is not held.") },
}, state_items[CALOR_N_PROBLEM_STATES] = {
  [CALOR_PROBLEM_NEW] = { N_("New Problems"), N_("Only the second result has them.") },
  [CALOR_PROBLEM_REMAINING] = { N_("Remaining Problems"), N_("Both results have them.") },
  [CALOR_PROBLEM_FIXED] = { N_("Fixed Problems"),
                            N_("An equal check ran to its end, and did not find them again.") },
  [CALOR_PROBLEM_UNVERIFIED] = { N_("Unverified Problems"),
                                 N_("They were not found again, by a check that could have missed "
                                    "them.") },
};

static CalorSummaryItem *add_item(CalorSummary *summary, const char *label, const char *help,
                                  guint level, const double *counts)
{
  CalorSummaryItem item = { label,
                            help,
                            level,
                            CALOR_UNIT_COUNT,
                            .values = g_memdup2(counts, CALOR_MAX_CHECKS * sizeof *counts),
                            .texts = g_new0(char *, CALOR_MAX_CHECKS + 1) };

  for (guint i = 0; i < summary->n_results; i++)
    item.texts[i] = calor_value_format(counts[i], item.unit);
  g_array_append_val(summary->items, item);
  return &g_array_index(summary->items, CalorSummaryItem, summary->items->len - 1);
}

/* A zero from a check that did not finish would pass for clean. */
static double count_of(const CalorCheck *check, guint count)
{
  return count > 0 || check->state == CALOR_CHECK_FINISHED ? (double)count : NAN;
}

static void add_counts(CalorSummary *summary, const CalorProblemSet *set)
{
  double counts[CALOR_MAX_CHECKS];

  for (guint i = 0; i < CALOR_MAX_CHECKS; i++)
    counts[i] = count_of(&set->checks[i], calor_check_n_problems(&set->checks[i]));
  add_item(summary, N_("Problems"), N_("Distinct faults, without those that are suppressed."), 0,
           counts);
  for (guint type = 0; type < CALOR_N_PROBLEM_TYPES; type++) {
    gboolean is_race = type == CALOR_PROBLEM_RACE;

    for (guint i = 0; i < CALOR_MAX_CHECKS; i++)
      counts[i] = is_race && set->checks[i].level < 2
                      ? NAN
                      : count_of(&set->checks[i], set->checks[i].n_found[type]);

    CalorSummaryItem *item =
        add_item(summary, type_items[type].label, type_items[type].help, 1, counts);
    if (is_race && calor_problem_set_last_check(set)->n_doubted > 0)
      item->advice = g_strdup(calor_atomics_advice());
  }
  add_item(summary, N_("Suppressed Problems"), N_("Marked as not a problem, or covered by a rule."),
           0, (double[]){ set->checks[0].n_suppressed, set->checks[1].n_suppressed });
  for (guint state = 0; set->n_checks > 1 && state < CALOR_N_PROBLEM_STATES; state++) {
    if (state_items[state].label)
      add_item(summary, state_items[state].label, state_items[state].help, 0,
               (double[]){ NAN, set->n_in_state[state] });
  }
}

static void add_cell(CalorSummaryList *list, const char *text)
{
  CalorCell cell = { g_string_chunk_insert(list->texts, text), NAN };

  g_array_append_val(list->cells, cell);
}

static void add_list(CalorSummary *summary, const CalorProblemSet *set)
{
  static const CalorAttributeInfo columns[] = {
    { N_("ID") },       { N_("Problem") }, { N_("Variable") },
    { N_("Function") }, { N_("Source") },  { N_("State") },
  };
  guint n_shown = set->problems->len - set->n_in_state[CALOR_PROBLEM_SUPPRESSED];

  if (n_shown == 0)
    return;

  CalorSummaryList list = calor_summary_list_new(
      NULL, N_("Top Problems"), N_("The first ten, by state, type and place."), columns,
      G_N_ELEMENTS(columns) - (set->n_checks == 1));
  for (guint i = 0; i < MIN(n_shown, N_LISTED); i++) {
    const CalorProblem *problem = set->problems->pdata[i];
    g_autofree char *places = calor_problem_places(problem);
    const char *texts[] = {
      problem->id,      _(calor_problem_type_title(problem->type)),
      problem->subject, calor_location_site(problem->parts->pdata[0])->function,
      places,           _(calor_problem_state_name(problem->state))
    };

    for (guint column = 0; column < list.n_columns; column++)
      add_cell(&list, texts[column]);
  }
  g_array_append_val(summary->lists, list);
}

static void add_facts(CalorSummary *summary, const CalorProblemSet *set)
{
  CalorSummaryFact facts[] = {
    { N_("Check Engine") }, { N_("Check Level") }, { N_("Check State") }, { N_("Checked Threads") }
  };
  gboolean has_deadlocked = set->checks[0].state == CALOR_CHECK_DEADLOCKED
                            || set->checks[1].state == CALOR_CHECK_DEADLOCKED;
  guint at = 0;

  for (guint i = summary->facts->len; i-- > 0;) {
    const CalorSummaryFact *fact = &g_array_index(summary->facts, CalorSummaryFact, i);

    at = g_str_equal(fact->label, "Analysis") ? i + 1 : at;
    /* The collector stops a deadlocked program as a user would; the check's state tells which. */
    if (g_str_has_prefix(fact->label, "Sampling")
        || (g_str_equal(fact->label, "Collection End") && has_deadlocked))
      g_array_remove_index(summary->facts, i);
  }
  for (guint i = 0; i < G_N_ELEMENTS(facts); i++)
    facts[i].texts = g_new0(char *, CALOR_MAX_CHECKS + 1);
  for (guint i = 0; i < set->n_checks; i++) {
    const CalorCheck *check = &set->checks[i];

    facts[0].texts[i] = g_strdup(check->level ? calor_check_engine_title(check->engine) : "");
    facts[1].texts[i] = check->level ? g_strdup_printf("ti%u", check->level) : g_strdup("");
    facts[2].texts[i] = g_strdup(_(calor_check_state_name(check->state)));
    facts[3].texts[i] = check->n_threads ? g_strdup_printf("%u", check->n_threads) : g_strdup("");
  }
  g_array_insert_vals(summary->facts, at, facts, G_N_ELEMENTS(facts));
}

/* Nothing was sampled, so of a profile's summary only Elapsed Time and the facts hold. That time is
 * mostly the engine's, and is not judged. */
static void drop_times(CalorSummary *summary, const CalorProfile *profile)
{
  g_array_set_size(summary->items, 1);

  CalorSummaryItem *elapsed = &g_array_index(summary->items, CalorSummaryItem, 0);
  elapsed->has_change = FALSE;
  g_clear_pointer(&elapsed->advice, g_free);
  g_clear_pointer(&summary->finding, g_free);
  g_clear_pointer(&summary->method, g_free);
  g_clear_pointer(&summary->scaling, calor_scaling_free);
  g_array_set_size(summary->rankings, 0);
  g_ptr_array_set_size(summary->notes, 0);
  g_ptr_array_set_size(summary->warnings,
                       (int)g_strv_length((char **)calor_profile_warnings(profile)));
  for (guint i = 0; i < summary->n_results; i++)
    g_array_set_size(summary->histograms[i], 0);
}

CalorSummary *calor_check_summary_new(CalorProfile *profile, CalorProblemSet *problems)
{
  g_autoptr(CalorProblemSet) set =
      problems ? calor_problem_set_ref(problems) : calor_problem_set_new(profile, NULL, NULL);
  g_autoptr(CalorFilter) filter = calor_filter_new();
  CalorSummary *summary = calor_summary_new(profile, filter);

  drop_times(summary, set->profile);
  summary->finding = calor_problem_set_finding(set);
  add_counts(summary, set);
  add_list(summary, set);
  add_facts(summary, set);
  calor_problem_set_add_notes(set, summary->notes);
  for (guint i = 0; i < set->warnings->len; i++)
    g_ptr_array_add(summary->warnings, g_strdup(set->warnings->pdata[i]));
  return summary;
}
