#include "flame-search.h"

#include "row-amount.h"

#include <glib/gi18n.h>

CalorFlameSearch *calor_flame_search_new(CalorProfile *profile, const CalorFilter *filter,
                                         const char *text)
{
  CalorFlameSearch *search = g_new0(CalorFlameSearch, 1);

  search->profile = calor_profile_ref(profile);
  search->filter = calor_filter_copy(filter);
  search->text = g_strdup(text);
  return search;
}

void calor_flame_search_free(gpointer pointer)
{
  CalorFlameSearch *search = pointer;

  g_clear_pointer(&search->found, calor_function_matches_free);
  calor_filter_free(search->filter);
  calor_profile_unref(search->profile);
  g_free(search->text);
  g_free(search);
}

gpointer calor_flame_search_run(gpointer input, GCancellable *cancellable, GError **error)
{
  const CalorFlameSearch *request = input;
  CalorFlameSearch *search =
      calor_flame_search_new(request->profile, request->filter, request->text);

  search->found = calor_functions_match(search->profile, search->filter, search->text);
  return search;
}

gboolean calor_flame_search_matches(const CalorFlameSearch *search, const CalorRow *row)
{
  return g_hash_table_contains(search->found->functions, GUINT_TO_POINTER(calor_row_group(row).id));
}

static char *format_share(const CalorFlameSearch *search, guint result)
{
  g_autofree char *first = NULL, *second = NULL;

  if (result < calor_profile_n_results(search->profile))
    return calor_share_format(search->found->matched[result], search->found->totals[result]);
  first = calor_share_format(search->found->matched[0], search->found->totals[0]);
  second = calor_share_format(search->found->matched[1], search->found->totals[1]);
  return g_strdup_printf("%s → %s", first, second);
}

char *calor_flame_search_describe(const CalorFlameSearch *search, guint result)
{
  guint n_functions = g_hash_table_size(search->found->functions);
  g_autofree char *share = format_share(search, result);

  if (n_functions == 0)
    return g_strdup(_("No function matches"));
  return g_strdup_printf(ngettext("%u function, %s of %s", "%u functions, %s of %s", n_functions),
                         n_functions, share, _(calor_metric_info(search->filter->metric)->title));
}
