#include "flame-search.h"

#include "row-amount.h"

#include <glib/gi18n.h>

CalorFlameSearch *calor_flame_search_new(CalorProfile *profile, const CalorFilter *filter,
                                         const char *text)
{
  CalorFlameSearch *search = g_new0(CalorFlameSearch, 1);

  search->profile = calor_profile_ref(profile);
  search->filter = calor_filter_copy(filter);
  search->text = g_utf8_casefold(text, -1);
  search->functions = g_hash_table_new(NULL, NULL);
  return search;
}

void calor_flame_search_free(gpointer pointer)
{
  CalorFlameSearch *search = pointer;

  g_hash_table_unref(search->functions);
  calor_filter_free(search->filter);
  calor_profile_unref(search->profile);
  g_free(search->text);
  g_free(search);
}

static CalorCell total_of(CalorTree *tree, guint result)
{
  return calor_row_amount_cell(calor_tree_root(tree), result, CALOR_SCOPE_TOTAL);
}

gpointer calor_flame_search_run(gpointer input, GCancellable *cancellable, GError **error)
{
  const CalorFlameSearch *request = input;
  CalorProfile *profile = request->profile;
  CalorFlameSearch *search = calor_flame_search_new(profile, request->filter, request->text);
  g_autoptr(CalorTree) all = calor_query_totals(profile, request->filter, CALOR_BY_FUNCTION);
  g_autoptr(CalorFilter) without = calor_filter_copy(request->filter);
  g_autoptr(CalorTree) rest = NULL;
  GPtrArray *rows = calor_tree_table(all);

  for (guint i = 0; i < rows->len; i++) {
    /* Inclusions would be ORed with the user's own, so the matches are what exclusions remove. */
    CalorCondition exclusion = { calor_row_group(rows->pdata[i]), TRUE, TRUE };
    g_autofree char *name =
        g_utf8_casefold(calor_profile_function(profile, exclusion.group.id)->name, -1);

    if (strstr(name, search->text)) {
      g_hash_table_add(search->functions, GUINT_TO_POINTER(exclusion.group.id));
      g_array_append_val(without->conditions, exclusion);
    }
  }
  rest = calor_query_top_down(profile, without);
  for (guint result = 0; result < calor_profile_n_results(profile); result++) {
    search->matched[result] = search->totals[result] = total_of(all, result);
    search->matched[result].number -= total_of(rest, result).number;
  }
  return search;
}

gboolean calor_flame_search_matches(const CalorFlameSearch *search, const CalorRow *row)
{
  return g_hash_table_contains(search->functions, GUINT_TO_POINTER(calor_row_group(row).id));
}

static char *format_share(const CalorFlameSearch *search, guint result)
{
  g_autofree char *first = NULL, *second = NULL;

  if (result < calor_profile_n_results(search->profile))
    return calor_share_format(search->matched[result], search->totals[result]);
  first = calor_share_format(search->matched[0], search->totals[0]);
  second = calor_share_format(search->matched[1], search->totals[1]);
  return g_strdup_printf("%s → %s", first, second);
}

char *calor_flame_search_describe(const CalorFlameSearch *search, guint result)
{
  guint n_functions = g_hash_table_size(search->functions);
  g_autofree char *share = format_share(search, result);

  if (n_functions == 0)
    return g_strdup(_("No function matches"));
  return g_strdup_printf(ngettext("%u function, %s of %s", "%u functions, %s of %s", n_functions),
                         n_functions, share, _(calor_metric_info(search->filter->metric)->title));
}
