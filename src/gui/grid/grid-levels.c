#include "grid-levels.h"

#include <glib/gi18n.h>

char *calor_grid_levels_describe(const CalorGridLevels *levels)
{
  const char *titles[CALOR_MAX_GRID_LEVELS + 2] = { NULL };

  for (guint i = 0; i < levels->n_groupings; i++)
    titles[i] = _(calor_grouping_info(levels->groupings[i])->title);
  if (levels->with_callers)
    titles[levels->n_groupings] = _("Call Stack");
  return g_strjoinv(" / ", (char **)titles);
}

CalorMetricFamily calor_grid_levels_families(const CalorGridLevels *levels)
{
  CalorMetricFamily families = ~0U;

  for (guint i = 0; i < levels->n_groupings; i++)
    families &= calor_grouping_info(levels->groupings[i])->only ?: families;
  return families;
}
