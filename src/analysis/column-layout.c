/* Which columns a tree has. */
#include "column.h"
#include "tree-private.h"

#include <glib/gi18n-lib.h>

#define VERDICT_HELP                                                                               \
  N_("What the second result is, against the first. Anything within noise is the same.")

typedef struct {
  const CalorTree *tree;
  GPtrArray *columns;
  const GArray *metrics; /* the profile's */
  guint attributes;      /* a bit for each that has a column */
} Layout;

static void column_free(gpointer data)
{
  CalorColumn *column = data;
  g_free(column->name);
  g_free(column->title);
  g_free(column->help);
  g_free(column);
}

/* Takes the name and the title. */
static CalorColumn *add(Layout *layout, CalorColumn column, char *name, char *title,
                        const char *help)
{
  column.name = name;
  column.title = title;
  column.help = g_strdup(help);
  g_ptr_array_add(layout->columns, g_memdup2(&column, sizeof column));
  return layout->columns->pdata[layout->columns->len - 1];
}

static void add_attribute(Layout *layout, CalorAttribute attribute, CalorColumn column)
{
  if (layout->attributes & 1U << attribute)
    return;
  layout->attributes |= 1U << attribute;
  const CalorAttributeInfo *info = calor_attribute_info(attribute);
  const char *name =
      column.is_key && layout->tree->n_groupings == 0 ? N_("Function Stack") : info->column;
  column.attribute = attribute;
  column.unit = info->unit;
  add(layout, column, g_strdup(name), g_strdup(_(name)), NULL);
}

static guint n_levels(const CalorTree *tree)
{
  return MAX(tree->n_groupings, 1);
}

static const CalorGroupingInfo *level_info(const CalorTree *tree, guint level)
{
  return calor_grouping_info(tree->n_groupings > 0 ? tree->groupings[level] : CALOR_BY_FUNCTION);
}

static void add_keys(Layout *layout)
{
  for (guint level = 0; level < n_levels(layout->tree); level++) {
    for (const CalorAttribute *key = level_info(layout->tree, level)->keys; *key; key++)
      add_attribute(layout, *key, (CalorColumn){ .is_key = TRUE, .is_primary = TRUE });
  }
}

static void add_details(Layout *layout, gboolean module_only)
{
  gboolean is_single = layout->tree->profile->n_results == 1;
  for (guint level = 0; level < n_levels(layout->tree); level++) {
    for (const CalorAttribute *at = level_info(layout->tree, level)->details; *at; at++) {
      gboolean is_minor = *at == CALOR_ATTRIBUTE_FULL_NAME || *at == CALOR_ATTRIBUTE_START_ADDRESS;
      gboolean is_primary =
          *at == CALOR_ATTRIBUTE_MODULE || *at == CALOR_ATTRIBUTE_FUNCTION
          || (is_single && !is_minor && layout->tree->kind == CALOR_TREE_BOTTOM_UP);
      if (!module_only || *at == CALOR_ATTRIBUTE_MODULE)
        add_attribute(
            layout, *at,
            (CalorColumn){ .is_primary = is_primary, .is_extra = is_minor && !is_single });
    }
  }
}

static gboolean has_scopes(const CalorTree *tree)
{
  return tree->kind != CALOR_TREE_BOTTOM_UP;
}

/* A flat table calls its self time by the metric's plain name, with or without totals. */
static char *value_name(const CalorTree *tree, CalorMetric metric, CalorScope scope)
{
  const char *suffix = "";
  if (has_scopes(tree) && scope == CALOR_SCOPE_TOTAL)
    suffix = ":Total";
  else if (tree->n_groupings == 0)
    suffix = ":Self";
  return g_strconcat(calor_metric_info(metric)->column, suffix, NULL);
}

static char *value_title(const CalorTree *tree, CalorMetric metric, CalorScope scope)
{
  const char *title = _(calor_metric_info(metric)->title);
  const char *of = scope == CALOR_SCOPE_TOTAL ? _("Total") : _("Self");
  if (!has_scopes(tree))
    return g_strdup(title);
  return metric == tree->metric ? g_strdup(of) : g_strdup_printf("%s: %s", title, of);
}

static const char *value_help(const CalorTree *tree, CalorMetric metric, CalorScope scope)
{
  if (!has_scopes(tree) || metric != tree->metric)
    return _(calor_metric_info(metric)->help);
  return scope == CALOR_SCOPE_TOTAL ? _("Of this code and of all that it calls.")
                                    : _("Of this code alone, without what it calls.");
}

/* Width is short, so a tree shows at first what its rows are about. */
static gboolean is_primary(const CalorTree *tree, CalorMetric metric)
{
  const CalorMetricInfo *info = calor_metric_info(metric);
  if (metric == tree->metric || has_scopes(tree))
    return metric == tree->metric;
  if (tree->profile->n_results > 1)
    return tree->metric == CALOR_METRIC_CPU_TIME
           && (metric == CALOR_METRIC_REGION_TIME || metric == CALOR_METRIC_TASK_TIME
               || metric == CALOR_METRIC_FRAME_TIME);
  /* Waste is worth its width where there is some. */
  if (metric == CALOR_METRIC_SPIN_TIME || metric == CALOR_METRIC_OVERHEAD_TIME)
    return calor_row_value(tree->root, 0, metric, CALOR_SCOPE_TOTAL)
           > 0.01 * calor_row_value(tree->root, 0, CALOR_METRIC_CPU_TIME, CALOR_SCOPE_TOTAL);
  return calor_profile_metric_rank(tree->profile, metric) == CALOR_RANK_PRIMARY
         && (!(tree->families & CALOR_METRICS_REGIONS)
             || info->family & (CALOR_METRICS_CPU | CALOR_METRICS_REGIONS));
}

static CalorColumn value_column(const CalorTree *tree, CalorMetric metric, CalorScope scope)
{
  const CalorMetricInfo *info = calor_metric_info(metric);
  gboolean is_crowded = has_scopes(tree) || tree->profile->n_results > 2;
  return (CalorColumn){
    .unit = info->unit,
    .kind = CALOR_COLUMN_VALUE,
    .metric = metric,
    .scope = scope,
    .is_primary = is_primary(tree, metric),
    .is_extra = metric != tree->metric
                && calor_profile_metric_rank(tree->profile, metric)
                       < (is_crowded ? CALOR_RANK_PRIMARY : CALOR_RANK_USUAL),
  };
}

static gboolean has_metric(const CalorTree *tree, CalorMetric metric)
{
  return calor_tree_has_metric(tree, metric)
         && calor_metric_info(metric)->rank != CALOR_RANK_HIDDEN;
}

static gboolean has_total(const CalorTree *tree, CalorMetric metric)
{
  const CalorMetricInfo *info = calor_metric_info(metric);
  return has_scopes(tree)
         && (metric == tree->metric
             || (info->can_lead
                 && calor_profile_metric_rank(tree->profile, metric) == CALOR_RANK_PRIMARY));
}

static void add_share(Layout *layout, CalorMetric metric, CalorScope scope)
{
  const CalorTree *tree = layout->tree;
  const char *title = _(calor_metric_info(metric)->title);
  gboolean is_total = scope == CALOR_SCOPE_TOTAL;
  CalorColumn share = { .unit = CALOR_UNIT_PERCENT,
                        .kind = CALOR_COLUMN_SHARE,
                        .metric = metric,
                        .scope = scope,
                        .is_primary = metric == tree->metric,
                        .is_extra = !is_total };
  g_autofree char *help = g_strdup_printf(_("In percent of all %s that passes the filter."), title);
  add(layout, share, is_total ? value_name(tree, metric, scope) : g_strdup("Percent"),
      share.is_primary ? g_strdup(is_total ? _("Total %") : _("Share"))
                       : g_strdup_printf("%s: %s", title, _("Total %")),
      help);
}

static void add_single_values(Layout *layout, CalorMetric metric)
{
  const CalorTree *tree = layout->tree;
  if (has_scopes(tree) && metric == tree->metric) {
    CalorColumn total = value_column(tree, metric, CALOR_SCOPE_TOTAL);
    total.is_extra = TRUE;
    const char *name = total.unit == CALOR_UNIT_BYTES ? "Total Bytes" : "Total Count";
    add(layout, total, g_strdup(total.unit == CALOR_UNIT_SECONDS ? "Total Seconds" : name),
        value_title(tree, metric, total.scope), value_help(tree, metric, total.scope));
  }
  if (has_total(tree, metric))
    add_share(layout, metric, CALOR_SCOPE_TOTAL);
  add(layout, value_column(tree, metric, CALOR_SCOPE_SELF),
      value_name(tree, metric, CALOR_SCOPE_SELF), value_title(tree, metric, CALOR_SCOPE_SELF),
      value_help(tree, metric, CALOR_SCOPE_SELF));
  if (!has_scopes(tree) && metric == tree->metric)
    add_share(layout, metric, CALOR_SCOPE_SELF);
}

/* Only where a row can hold several ranks. */
static gboolean has_spread(const CalorTree *tree, guint result)
{
  for (guint i = 0; i < tree->n_groupings; i++) {
    if (tree->groupings[i] > CALOR_BY_PROCESS && tree->groupings[i] <= CALOR_BY_HOST)
      return FALSE;
  }
  return tree->kind == CALOR_TREE_BOTTOM_UP && tree->profile->sides[result].info.n_ranks > 1;
}

static void add_spread(Layout *layout, guint result)
{
  static const struct {
    CalorColumnKind kind;
    const char *name, *help;
  } figures[] = {
    { CALOR_COLUMN_RANK_MIN, N_("Rank Min"), N_("The least that a rank has here.") },
    { CALOR_COLUMN_RANK_MEAN, N_("Rank Mean"), N_("The mean of all ranks.") },
    { CALOR_COLUMN_RANK_MAX, N_("Rank Max"), N_("The most that a rank has here.") },
    { CALOR_COLUMN_TOP_RANK, N_("Top Rank"), N_("The rank that has the most here.") },
  };
  const CalorTree *tree = layout->tree;
  gboolean is_single = tree->profile->n_results == 1;
  for (guint i = 0; has_spread(tree, result) && i < G_N_ELEMENTS(figures); i++) {
    CalorColumnKind kind = figures[i].kind;
    CalorColumn column = {
      .unit = kind == CALOR_COLUMN_TOP_RANK ? CALOR_UNIT_ID : calor_metric_info(tree->metric)->unit,
      .kind = kind,
      .metric = tree->metric,
      .result = result,
      /* The mean follows from the sum, and MPI Time needs its room. */
      .is_primary =
          is_single && (kind != CALOR_COLUMN_RANK_MEAN || !(tree->families & CALOR_METRICS_MPI)),
      .is_extra = !is_single,
    };
    add(layout, column,
        is_single ? g_strdup(figures[i].name)
                  : g_strdup_printf("Result %u:%s", result + 1, figures[i].name),
        is_single
            ? g_strdup(_(figures[i].name))
            : g_strdup_printf("%s: %s", _(figures[i].name), tree->profile->sides[result].info.name),
        _(figures[i].help));
  }
}

static CalorScope main_scope(const CalorTree *tree)
{
  return has_scopes(tree) ? CALOR_SCOPE_TOTAL : CALOR_SCOPE_SELF;
}

/* A column for each result, and with two their difference. */
static void add_compared_values(Layout *layout, CalorMetric metric, CalorScope scope)
{
  const CalorTree *tree = layout->tree;
  CalorColumn column = value_column(tree, metric, scope);
  column.is_primary &= scope == main_scope(tree);
  for (guint result = 0; metric != tree->metric && result < tree->profile->n_results; result++)
    column.is_extra |= !calor_result_has_metric(tree->profile, result, metric);
  g_autofree char *name = value_name(tree, metric, scope);
  g_autofree char *title = value_title(tree, metric, scope);
  g_autofree char *prefix =
      column.is_primary && metric == tree->metric ? g_strdup("") : g_strconcat(title, ": ", NULL);
  for (column.result = 0; column.result < tree->profile->n_results; column.result++)
    add(layout, column, g_strdup_printf("Result %u:%s", column.result + 1, name),
        g_strconcat(prefix, tree->profile->sides[column.result].info.name, NULL),
        value_help(tree, metric, scope));
  if (tree->profile->n_results > 2)
    return;
  column.kind = CALOR_COLUMN_DIFFERENCE;
  column.result = 0;
  add(layout, column, g_strconcat("Difference:", name, NULL),
      g_strconcat(prefix, _("Difference"), NULL),
      _("The first less the second: above 0 when the second takes less."));

  const CalorMetricInfo *info = calor_metric_info(metric);
  if (metric == tree->metric || scope != main_scope(tree) || info->rank != CALOR_RANK_PRIMARY
      || info->derive != NULL)
    return;
  column.kind = CALOR_COLUMN_VERDICT;
  column.unit = CALOR_UNIT_TEXT;
  add(layout, column, g_strconcat("Verdict:", name, NULL), g_strconcat(prefix, _("Verdict"), NULL),
      _(VERDICT_HELP));
}

static void add_verdict(Layout *layout)
{
  static const struct {
    CalorColumnKind kind;
    CalorUnit unit;
    const char *name, *help;
  } judgements[] = {
    { CALOR_COLUMN_VERDICT, CALOR_UNIT_TEXT, N_("Verdict"), VERDICT_HELP },
    { CALOR_COLUMN_DIFFERENCE_LOW, CALOR_UNIT_SECONDS, N_("Interval Low"),
      N_("The least that the difference may be, given the noise.") },
    { CALOR_COLUMN_DIFFERENCE_HIGH, CALOR_UNIT_SECONDS, N_("Interval High"),
      N_("The most that the difference may be, given the noise.") },
    { CALOR_COLUMN_CONFIDENCE, CALOR_UNIT_TEXT, N_("Confidence"),
      N_("How sure the verdict is. Repeated runs measure the real noise, and make it high.") },
  };
  for (guint i = 0; i < G_N_ELEMENTS(judgements); i++)
    add(layout,
        (CalorColumn){ .unit = judgements[i].unit == CALOR_UNIT_TEXT
                                   ? CALOR_UNIT_TEXT
                                   : calor_metric_info(layout->tree->metric)->unit,
                       .kind = judgements[i].kind,
                       .metric = layout->tree->metric,
                       .scope = main_scope(layout->tree),
                       .is_primary = i == 0 },
        g_strdup(judgements[i].name), g_strdup(_(judgements[i].name)), _(judgements[i].help));
}

static void add_scaling(Layout *layout, CalorColumnKind kind, CalorUnit unit, const char *name,
                        const char *help)
{
  const CalorProfile *profile = layout->tree->profile;
  CalorColumn column = { .unit = unit,
                         .kind = kind,
                         .metric = CALOR_METRIC_ELAPSED_SHARE,
                         .scope = main_scope(layout->tree) };
  for (; column.result < profile->n_results; column.result++) {
    column.is_primary = column.result == profile->widest_result;
    if (column.result != profile->narrowest_result)
      add(layout, column, g_strdup_printf("Result %u:%s", column.result + 1, name),
          g_strdup_printf("%s: %s", _(name), profile->sides[column.result].info.name), help);
  }
}

static void add_comparison(Layout *layout)
{
  const CalorTree *tree = layout->tree;
  add_details(layout, TRUE);
  for (guint i = 0; i < layout->metrics->len; i++) {
    CalorMetric metric = g_array_index(layout->metrics, CalorMetric, i);
    if (has_metric(tree, metric) && has_total(tree, metric))
      add_compared_values(layout, metric, CALOR_SCOPE_TOTAL);
    if (has_metric(tree, metric))
      add_compared_values(layout, metric, CALOR_SCOPE_SELF);
  }
  if (tree->profile->n_results == 2)
    add_verdict(layout);
  if (!(tree->families & CALOR_METRICS_SCALING))
    return;
  add_scaling(layout, CALOR_COLUMN_SPEEDUP, CALOR_UNIT_FACTOR, N_("Speedup"),
              _("Its Elapsed Share with the fewest threads, divided by that in this result."));
  add_scaling(layout, CALOR_COLUMN_EFFICIENCY, CALOR_UNIT_PERCENT, N_("Efficiency"),
              _("The speed-up, in percent of the rise in threads."));
}

GPtrArray *calor_columns_new(const CalorTree *tree)
{
  g_autoptr(GArray) metrics = calor_profile_metrics(tree->profile);
  Layout layout = { tree, g_ptr_array_new_with_free_func(column_free), metrics };
  add_keys(&layout);
  if (tree->profile->n_results > 1)
    add_comparison(&layout);
  for (guint i = 0; tree->profile->n_results == 1 && i < metrics->len; i++) {
    CalorMetric metric = g_array_index(metrics, CalorMetric, i);
    if (has_metric(tree, metric))
      add_single_values(&layout, metric);
  }
  for (guint result = 0; result < tree->profile->n_results; result++)
    add_spread(&layout, result);
  add_details(&layout, FALSE);
  return layout.columns;
}

GPtrArray *calor_tree_columns(CalorTree *tree)
{
  return tree->columns;
}

const CalorColumn *calor_tree_sort_column(CalorTree *tree)
{
  for (guint i = 0; i < tree->columns->len; i++) {
    const CalorColumn *column = tree->columns->pdata[i];
    if (column->kind == CALOR_COLUMN_VALUE && column->metric == tree->metric)
      return column;
  }
  /* Its groupings have no metric in common, and so it has no rows. */
  return tree->columns->pdata[0];
}
