#include "rank-spread.h"

#include "tree-private.h"

#include <math.h>

double *calor_row_by_rank(const CalorRow *row, guint result, CalorMetric metric)
{
  const CalorProfile *profile = row->tree->profile;
  const CalorTally *tally = row->tally;
  double *sums = g_new0(double, calor_group_count(profile, CALOR_BY_RANK) + 1);
  for (const CalorPart *part = row->parts; part < row->parts + row->n_parts; part++) {
    for (guint32 i = part->begin; i < part->end; i++) {
      const CalorItem *item = &tally->items[i];
      const CalorRunData *run = &g_array_index(profile->runs, CalorRunData, item->run);
      if (item->result == result)
        sums[calor_context_group(profile, run, &item->context, CALOR_BY_RANK)] +=
            calor_item_value(tally, i, calor_row_sum(row, metric))
            / profile->sides[result].info.n_runs;
    }
  }
  return sums;
}

static CalorRankSpread measure(const CalorRow *row, guint result)
{
  const CalorProfile *profile = row->tree->profile;
  const GArray *ranks = profile->sides[result].ranks;
  if (ranks->len == 0 || isnan(calor_row_value(row, result, row->tree->metric, CALOR_SCOPE_TOTAL)))
    return (CalorRankSpread){ NAN, NAN, NAN, NAN };
  g_autofree double *sums = calor_row_by_rank(row, result, row->tree->metric);
  CalorRankSpread spread = { INFINITY, 0, -INFINITY, NAN };
  for (guint i = 0; i < ranks->len; i++) {
    guint32 rank = g_array_index(ranks, guint32, i);
    if (sums[rank] > fmax(spread.most, 0))
      spread.top_rank =
          ((CalorActor *)profile->actors[CALOR_BY_RANK - CALOR_FIRST_ACTOR]->pdata[rank])->number;
    spread.least = fmin(spread.least, sums[rank]);
    spread.most = fmax(spread.most, sums[rank]);
    spread.mean += sums[rank] / ranks->len;
  }
  return spread;
}

CalorRankSpread calor_row_spread(const CalorRow *row, guint result)
{
  CalorRankSpread **kept = &((CalorRow *)row)->spreads;
  if (g_once_init_enter(kept)) {
    CalorRankSpread *spreads = g_new(CalorRankSpread, row->tree->profile->n_results);
    for (guint i = 0; i < row->tree->profile->n_results; i++)
      spreads[i] = measure(row, i);
    g_once_init_leave(kept, spreads);
  }
  return (*kept)[result];
}
