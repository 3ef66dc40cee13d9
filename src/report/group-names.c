#include "group-names.h"

#include "column.h"
#include "nearest-name.h"

GPtrArray *calor_group_names(CalorProfile *profile, CalorGrouping grouping)
{
  g_autoptr(CalorFilter) filter = calor_filter_new();
  filter->call_stack_mode = CALOR_STACKS_ALL;
  filter->metric = calor_profile_lead_metric(profile);
  g_autoptr(CalorTree) tree = calor_grouping_info(grouping)->is_code
                                  ? calor_query_totals(profile, filter, grouping)
                                  : calor_query_bottom_up(profile, filter, &grouping, 1, FALSE);
  const GPtrArray *rows = calor_row_children(calor_tree_root(tree));
  GPtrArray *names = g_ptr_array_new_full(rows->len, g_free);

  for (guint i = 0; i < rows->len; i++)
    g_ptr_array_add(names, calor_row_label(rows->pdata[i]));
  return names;
}

char *calor_group_names_complain(CalorProfile *profile, CalorGrouping grouping, const char *value)
{
  const char *key = calor_grouping_info(grouping)->name;
  g_autoptr(GPtrArray) names = calor_group_names(profile, grouping);
  g_autofree char *listing = g_strdup_printf("list them with -filter '%s=?'", key);
  g_autofree char *hint = calor_nearest_name_hint(value, names, listing);
  return g_strdup_printf("no %s with time is called '%s'; %s", key, value, hint);
}

void calor_filter_add_named(CalorFilter *filter, CalorProfile *profile,
                            const CalorNamedCondition *named, GPtrArray *warnings)
{
  CalorCondition condition = named->condition;
  CalorGrouping grouping = condition.group.grouping;
  g_autoptr(GArray) ids = calor_groups_find(profile, grouping, named->value);

  if (!ids->len) {
    g_ptr_array_add(warnings, calor_group_names_complain(profile, grouping, named->value));
    if (!condition.exclude)
      g_array_append_val(filter->conditions, condition);
  }
  for (guint i = 0; i < ids->len; i++) {
    condition.group.id = g_array_index(ids, guint32, i);
    g_array_append_val(filter->conditions, condition);
  }
}
