#include "flame-data.h"

#include "row-amount.h"

#include <glib/gi18n.h>

static double total_of(const CalorRow *row, guint result)
{
  return calor_row_weight(row, result, CALOR_SCOPE_TOTAL);
}

double calor_flame_weight(const CalorFlameData *data, const CalorRow *row)
{
  double sum = 0;

  if (data->result != CALOR_FLAME_ALL_RESULTS)
    return total_of(row, data->result);
  for (guint result = 0; result < calor_profile_n_results(calor_tree_profile(data->tree)); result++)
    sum += total_of(row, result);
  return sum;
}

static double weight_of(gpointer row, gconstpointer data)
{
  return calor_flame_weight(data, row);
}

static GPtrArray *children_of(gpointer row)
{
  return calor_row_has_children(row) ? calor_row_children(row) : NULL;
}

/* Moves `box` to its child for a function, if it has one with any width. */
static gboolean descend(const CalorFlameData *data, CalorFrameBox *box, guint32 function)
{
  double root_weight = weight_of(calor_tree_root(data->tree), data), start = box->start;
  GPtrArray *children = children_of(box->node);

  for (guint i = 0; children && i < children->len; i++) {
    double width = weight_of(children->pdata[i], data) / root_weight;

    if (calor_row_group(children->pdata[i]).id == function && width > 0) {
      *box = (CalorFrameBox){ children->pdata[i], start, start + width };
      return TRUE;
    }
    start += width;
  }
  return FALSE;
}

/* Follows the calls that lead to a row of another tree as far as this tree has them. */
static CalorFrameBox find_like(const CalorFlameData *data, const CalorRow *row)
{
  CalorFrameBox box = { calor_tree_root(data->tree), 0, 1 };
  guint depth = row ? calor_row_depth(row) : 0;
  g_autofree guint32 *path = g_new(guint32, depth);

  for (guint i = depth; i > 0; i--, row = calor_row_parent(row))
    path[i - 1] = calor_row_group(row).id;
  for (guint i = 0; i < depth; i++) {
    if (!descend(data, &box, path[i]))
      break;
  }
  return box;
}

static void query(CalorFlameData *data, const CalorFlameRequest *request)
{
  const CalorGrouping by_function = CALOR_BY_FUNCTION;
  CalorFrameBox zoomed;

  data->tree = request->is_inverted
                   ? calor_query_bottom_up(request->profile, request->filter, &by_function, 1, TRUE)
                   : calor_query_top_down(request->profile, request->filter);
  data->is_new_tree = TRUE;
  zoomed = find_like(data, request->zoomed);
  data->start = zoomed.start;
  data->end = zoomed.end;
  data->cursor = request->cursor ? find_like(data, request->cursor).node : NULL;
}

static CalorChange change_of(const CalorRow *row)
{
  return calor_row_change(row, calor_tree_metric(calor_row_tree(row)), CALOR_SCOPE_TOTAL);
}

static GArray *judge(const CalorFlameGraph *graph)
{
  GArray *changes = g_array_sized_new(FALSE, FALSE, sizeof(CalorFrameChange), graph->frames->len);

  for (guint i = 0; i < graph->frames->len; i++) {
    CalorChange change = change_of(calor_flame_graph_frame(graph, i)->node);
    CalorFrameChange brief = { change.verdict,
                               fabs(change.difference) / MAX(change.first, change.second) };

    g_array_append_val(changes, brief);
  }
  return changes;
}

gpointer calor_flame_data_load(gpointer input, GCancellable *cancellable, GError **error)
{
  const CalorFlameRequest *request = input;
  CalorFlameData *data = g_new(CalorFlameData, 1);
  CalorFlameSource source = { children_of, weight_of, data };

  *data = (CalorFlameData){ .is_inverted = request->is_inverted,
                            .result = request->result,
                            .start = request->start,
                            .end = request->end };
  if (request->filter)
    query(data, request);
  else
    data->tree = calor_tree_ref(request->tree);
  data->graph = calor_flame_graph_new(&source, calor_tree_root(data->tree), data->start, data->end,
                                      (data->end - data->start) / request->width, cancellable);
  if (g_cancellable_set_error_if_cancelled(cancellable, error)) {
    calor_flame_data_free(data);
    return NULL;
  }
  if (calor_profile_n_results(request->profile) == 2)
    data->changes = judge(data->graph);
  return data;
}

void calor_flame_request_free(gpointer pointer)
{
  CalorFlameRequest *request = pointer;

  g_clear_pointer(&request->filter, calor_filter_free);
  g_clear_pointer(&request->tree, calor_tree_unref);
  calor_profile_unref(request->profile);
  g_free(request);
}

void calor_flame_data_free(gpointer pointer)
{
  CalorFlameData *data = pointer;

  g_clear_pointer(&data->graph, calor_flame_graph_free);
  g_clear_pointer(&data->changes, g_array_unref);
  calor_tree_unref(data->tree);
  g_free(data);
}

static CalorProfile *profile_of(const CalorRow *row)
{
  return calor_tree_profile(calor_row_tree(row));
}

const CalorFunction *calor_flame_function(const CalorRow *row)
{
  guint32 function = calor_row_group(row).id;

  return function ? calor_profile_function(profile_of(row), function) : NULL;
}

char *calor_flame_name(const CalorRow *row)
{
  const CalorFunction *function = calor_flame_function(row);

  return function ? calor_name_shorten(function->name) : g_strdup(_("Total"));
}

static double self_share(const CalorFlameData *data, const CalorRow *row)
{
  if (data->is_inverted)
    return calor_row_depth(row) == 1;
  return calor_row_weight(row, data->result, CALOR_SCOPE_SELF) / total_of(row, data->result);
}

static CalorBlend change_color(CalorFrameChange change)
{
  gboolean is_better =
      change.verdict == CALOR_VERDICT_FASTER || change.verdict == CALOR_VERDICT_GONE;

  if (change.verdict == CALOR_VERDICT_SAME)
    return (CalorBlend){ CALOR_COLOR_STAND_IN };
  return (CalorBlend){ CALOR_COLOR_BACKGROUND, is_better ? CALOR_COLOR_FASTER : CALOR_COLOR_SLOWER,
                       0.3 + 0.38 * change.strength };
}

CalorBlend calor_flame_color(const CalorFlameData *data, guint frame)
{
  const CalorRow *row = calor_flame_graph_frame(data->graph, frame)->node;
  const CalorFunction *function = calor_flame_function(row);

  if (data->changes)
    return change_color(g_array_index(data->changes, CalorFrameChange, frame));
  if (!function || function->is_stand_in)
    return (CalorBlend){ CALOR_COLOR_STAND_IN };
  if (function->is_system)
    return (CalorBlend){ CALOR_COLOR_SYSTEM_CODE };
  return (CalorBlend){ CALOR_COLOR_USER_CODE, CALOR_COLOR_USER_SELF_TIME, self_share(data, row) };
}

static char *format_share(const CalorRow *row, guint result)
{
  const CalorRow *root = calor_tree_root(calor_row_tree(row));

  return calor_share_format(calor_row_amount_cell(row, result, CALOR_SCOPE_TOTAL),
                            calor_row_amount_cell(root, result, CALOR_SCOPE_TOTAL));
}

static char *format_change(const CalorRow *row)
{
  CalorChange change = change_of(row);
  gboolean is_estimate = calor_row_amount_cell(row, 0, CALOR_SCOPE_TOTAL).is_estimate
                         || calor_row_amount_cell(row, 1, CALOR_SCOPE_TOTAL).is_estimate;
  g_autofree char *amount = calor_cell_format(
      (CalorCell){ NULL, fabs(change.difference), is_estimate }, calor_row_metric(row)->unit);

  if (change.verdict == CALOR_VERDICT_SAME)
    return NULL;
  return g_strdup_printf("%s %s", amount,
                         calor_verdict_word(change.verdict, calor_row_metric(row)->unit));
}

char *calor_flame_figure(const CalorFlameData *data, guint frame)
{
  const CalorRow *row = calor_flame_graph_frame(data->graph, frame)->node;

  return data->changes ? format_change(row) : format_share(row, data->result);
}

static char *describe_time(const CalorFlameData *data, const CalorRow *row, const char *title,
                           CalorScope scope)
{
  g_autofree char *first = calor_row_format_amount(row, data->changes ? 0 : data->result, scope);
  g_autofree char *second = NULL;

  if (data->changes) {
    second = calor_row_format_amount(row, 1, scope);
    return g_strdup_printf("%s %s → %s", title, first, second);
  }
  if (scope == CALOR_SCOPE_SELF)
    return g_strdup_printf("%s %s", title, first);
  second = format_share(row, data->result);
  return g_strdup_printf("%s %s (%s)", title, first, second);
}

static char *describe_change(const CalorRow *row)
{
  CalorChange change = change_of(row);
  g_autofree char *text = format_change(row);

  if (!change.confidence)
    return g_strdup(_("measured in one result only"));

  /* Translators: "1.200s faster (high confidence)". */
  return g_strdup_printf(_("%s (%s confidence)"), text ? text : _("same within noise"),
                         _(change.confidence));
}

char *calor_flame_describe(const CalorFlameData *data, const CalorRow *row, const char *separator)
{
  g_autoptr(GPtrArray) facts = g_ptr_array_new_null_terminated(5, g_free, TRUE);
  const CalorFunction *function = calor_flame_function(row);

  g_ptr_array_add(facts, function ? calor_flame_name(row) : g_strdup(_("All functions")));
  g_ptr_array_add(facts,
                  describe_time(data, row,
                                data->is_inverted ? _(calor_row_metric(row)->title) : _("Total"),
                                CALOR_SCOPE_TOTAL));
  if (function && !data->is_inverted)
    g_ptr_array_add(facts, describe_time(data, row, _("Self"), CALOR_SCOPE_SELF));
  if (data->changes)
    g_ptr_array_add(facts, describe_change(row));
  if (function && !function->is_stand_in)
    g_ptr_array_add(facts, g_strdup(calor_profile_module_name(profile_of(row), function->module)));
  return g_strjoinv(separator, (char **)facts->pdata);
}
