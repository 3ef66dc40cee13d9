#include "function-search.h"

#include <string.h>

static double total_of(CalorTree *tree, guint result)
{
  return calor_row_value(calor_tree_root(tree), result, calor_tree_metric(tree), CALOR_SCOPE_TOTAL);
}

CalorFunctionMatches *calor_functions_match(CalorProfile *profile, const CalorFilter *filter,
                                            const char *text)
{
  CalorFunctionMatches *matches = g_new0(CalorFunctionMatches, 1);
  g_autofree char *wanted = g_utf8_casefold(text, -1);
  g_autoptr(CalorTree) all = calor_query_totals(profile, filter, CALOR_BY_FUNCTION);
  g_autoptr(CalorFilter) without = calor_filter_copy(filter);
  GPtrArray *rows = calor_tree_table(all);

  matches->functions = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < rows->len; i++) {
    /* Inclusions would be ORed with the user's own, so the matches are what exclusions remove. */
    CalorCondition exclusion = { calor_row_group(rows->pdata[i]), TRUE, TRUE };
    g_autofree char *name =
        g_utf8_casefold(calor_profile_function(profile, exclusion.group.id)->name, -1);

    if (strstr(name, wanted)) {
      g_hash_table_add(matches->functions, GUINT_TO_POINTER(exclusion.group.id));
      g_array_append_val(without->conditions, exclusion);
    }
  }

  g_autoptr(CalorTree) rest = calor_query_top_down(profile, without);
  for (guint result = 0; result < calor_profile_n_results(profile); result++) {
    gboolean is_estimate = calor_row_is_estimate(calor_tree_root(all), result,
                                                 calor_tree_metric(all), CALOR_SCOPE_TOTAL);

    matches->totals[result] = (CalorCell){ NULL, total_of(all, result), is_estimate };
    matches->matched[result] = matches->totals[result];
    matches->matched[result].number -= total_of(rest, result);
  }
  return matches;
}

void calor_function_matches_free(CalorFunctionMatches *matches)
{
  g_hash_table_unref(matches->functions);
  g_free(matches);
}
