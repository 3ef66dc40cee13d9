#include "option-values.h"

#include "compare/regression.h"
#include "events/named-metrics.h"
#include "problems.h"

#include <string.h>

/* Added to a grouping, it is the filter key that takes in what is within a group. */
enum {
  KEY_STACK = CALOR_N_GROUPINGS,
};

void calor_add_reports(const CalorRequest *request, GArray *choices)
{
  guint n_types;
  const CalorReportType *types = calor_report_types(&n_types);
  for (guint i = 0; i < n_types; i++)
    calor_choices_add(choices, (CalorChoice){ types[i].name, (int)i, types[i].help });
}

gboolean calor_parse_report(CalorRequest *request, const CalorOption *option, const char *value,
                            GError **error)
{
  guint n_types;
  int id;
  if (!calor_option_pick(option, request, value, &id, error))
    return FALSE;
  request->report = &calor_report_types(&n_types)[id];
  return TRUE;
}

gboolean calor_parse_delimiter(CalorRequest *request, const CalorOption *option, const char *value,
                               GError **error)
{
  g_autoptr(GArray) choices = calor_option_choices(option, request);
  static const CalorChoiceKind kind = {
    "delimiter", .remedy = "use comma, tab or one ASCII character other than a quote"
  };

  if (!value[1] && !strchr("\"\r\n", value[0]) && (guchar)value[0] < 0x80) {
    request->delimiter = (guchar)value[0];
    return TRUE;
  }
  const CalorChoice *choice = calor_choices_match(choices, &kind, value, error);
  if (choice)
    request->delimiter = choice->id;
  return choice != NULL;
}

void calor_add_groupings(const CalorRequest *request, GArray *choices)
{
  for (int i = 0; i < CALOR_N_GROUPINGS; i++) {
    const CalorGroupingInfo *info = calor_grouping_info(i);
    calor_choices_add(choices, (CalorChoice){ info->name, i, info->title });
    if (info->alias)
      calor_choices_add(choices, (CalorChoice){ info->alias, i });
  }
}

/* The items between commas, which live as long as the request. */
static GPtrArray *split_list(CalorRequest *request, const CalorOption *option, const char *value,
                             GError **error)
{
  g_auto(GStrv) parts = g_strsplit(value, ",", -1);
  g_autoptr(GPtrArray) items = g_ptr_array_new();

  for (guint i = 0; parts[i]; i++) {
    if (*g_strstrip(parts[i]))
      g_ptr_array_add(items, (gpointer)calor_request_keep(request, parts[i]));
  }
  if (items->len)
    return g_steal_pointer(&items);
  calor_usage_error(error, "-%s names nothing; write -%s %s", option->name, option->name,
                    option->value_name);
  return NULL;
}

static gboolean has_grouping(const GArray *groupings, CalorGrouping grouping)
{
  for (guint i = 0; i < groupings->len; i++) {
    if (g_array_index(groupings, CalorGrouping, i) == grouping)
      return TRUE;
  }
  return FALSE;
}

gboolean calor_parse_groupings(CalorRequest *request, const CalorOption *option, const char *value,
                               GError **error)
{
  g_autoptr(GPtrArray) names = split_list(request, option, value, error);

  for (guint i = 0; names && i < names->len; i++) {
    int id;
    if (!calor_option_pick(option, request, names->pdata[i], &id, error))
      return FALSE;
    CalorGrouping grouping = id;
    if (!has_grouping(request->groupings, grouping))
      g_array_append_val(request->groupings, grouping);
  }
  return names != NULL;
}

gboolean calor_parse_columns(CalorRequest *request, const CalorOption *option, const char *value,
                             GError **error)
{
  g_autoptr(GPtrArray) texts = split_list(request, option, value, error);
  if (texts)
    g_ptr_array_extend(request->columns, texts, NULL, NULL);
  request->lists_columns |= g_str_equal(value, "?");
  return texts != NULL;
}

static gboolean add_sort_keys(CalorRequest *request, const CalorOption *option, const char *value,
                              gboolean descending, GError **error)
{
  if (g_str_equal(value, "?")) {
    request->lists_columns = TRUE;
    return TRUE;
  }

  g_autoptr(GPtrArray) names = split_list(request, option, value, error);
  for (guint i = 0; names && i < names->len; i++) {
    CalorSortKey key = { names->pdata[i], descending };
    g_array_append_val(request->sort_keys, key);
  }
  return names != NULL;
}

gboolean calor_parse_rising_order(CalorRequest *request, const CalorOption *option,
                                  const char *value, GError **error)
{
  return add_sort_keys(request, option, value, FALSE, error);
}

gboolean calor_parse_falling_order(CalorRequest *request, const CalorOption *option,
                                   const char *value, GError **error)
{
  return add_sort_keys(request, option, value, TRUE, error);
}

/* The column that tells a grouping's rows apart is its last key. */
static CalorAttribute last_key(CalorGrouping grouping)
{
  const CalorAttribute *keys = calor_grouping_info(grouping)->keys;
  while (keys[1] != CALOR_ATTRIBUTE_NONE)
    keys++;
  return *keys;
}

static gboolean is_taken(const GArray *choices, const char *name)
{
  g_autofree char *dashed = g_strdelimit(g_strdup(name), " ", '-');
  for (guint i = 0; i < choices->len; i++) {
    const char *other = calor_choice_at(choices, i)->name;
    if (!g_ascii_strcasecmp(other, dashed) || g_str_equal(other, name))
      return TRUE;
  }
  return FALSE;
}

void calor_add_filter_keys(const CalorRequest *request, GArray *choices)
{
  if (calor_request_lists_problems(request)) {
    calor_add_problem_filter_keys(request, choices);
    return;
  }
  calor_add_groupings(request, choices);
  /* From the end, so that TID goes to thread-id and not to thread. */
  for (int i = CALOR_N_GROUPINGS - 1; i >= 0; i--) {
    const char *column = calor_attribute_info(last_key(i))->column;
    if (!is_taken(choices, column))
      calor_choices_add(choices, (CalorChoice){ column, i });
  }
  calor_choices_add(choices, (CalorChoice){ calor_attribute_info(CALOR_ATTRIBUTE_FULL_NAME)->column,
                                            CALOR_BY_FUNCTION });
  calor_choices_add(choices, (CalorChoice){ "function-stack", KEY_STACK + CALOR_BY_FUNCTION,
                                            "A function with all that it calls" });
  calor_choices_add(choices, (CalorChoice){ "task-stack", KEY_STACK + CALOR_BY_TASK,
                                            "A task with the tasks within it" });
}

gboolean calor_parse_filter(CalorRequest *request, const CalorOption *option, const char *value,
                            GError **error)
{
  const char *equals = strchrnul(value, '=');
  gboolean excludes = *equals && equals > value && equals[-1] == '!';
  g_autofree char *key = g_strstrip(g_strndup(value, equals - value - excludes));
  int id;

  if (!*equals) {
    if (!calor_option_pick(option, request, key, &id, NULL))
      calor_request_notice(request,
                           "-filter '%s' has no effect: write KEY=VALUE, as in "
                           "function=main",
                           value);
    return TRUE;
  }
  if (!calor_option_pick(option, request, key, &id, error))
    return FALSE;

  const char *wanted = equals + 1 + strspn(equals + 1, " ");
  if (calor_request_lists_problems(request)) {
    calor_request_add_problem_condition(request, id, wanted, excludes);
    return TRUE;
  }

  CalorGrouping grouping = id % KEY_STACK;
  CalorNamedCondition named = {
    .value = wanted,
    .condition = { { grouping }, excludes, .with_callees = id >= KEY_STACK },
  };
  if (g_str_equal(named.value, "?"))
    request->listed_grouping = (int)grouping;
  g_array_append_val(request->conditions, named);
  return TRUE;
}

/* An empty text leaves the time as it is. */
static gboolean read_time(const char *text, guint64 *time_ns)
{
  char *end;
  double seconds = g_ascii_strtod(text, &end);
  if (*end || !(seconds >= 0 && seconds <= CALOR_LONGEST_TIME_S))
    return FALSE;
  if (end != text)
    *time_ns = (guint64)llround(seconds * 1e9);
  return TRUE;
}

static gboolean read_span(const char *text, CalorTimeSpan *span)
{
  g_auto(GStrv) ends = g_strsplit(text, ":", 2);

  *span = (CalorTimeSpan){ 0, G_MAXINT64 };
  return g_strv_length(ends) == 2 && read_time(ends[0], &span->start_ns)
         && read_time(ends[1], &span->end_ns) && span->start_ns < span->end_ns;
}

gboolean calor_parse_time_filter(CalorRequest *request, const CalorOption *option,
                                 const char *value, GError **error)
{
  CalorTimeCondition condition = { 0 };

  if (!read_span(value, &condition.span))
    return calor_usage_error(error,
                             "-time-filter cannot be '%s'; give BEGIN:END in seconds with the "
                             "earlier first, as in 0.5:2",
                             value);
  g_array_append_val(request->times, condition);
  return TRUE;
}

gboolean calor_parse_frame_filter(CalorRequest *request, const CalorOption *option,
                                  const char *value, GError **error)
{
  CalorTimeSpan lengths;

  if (g_ascii_strcasecmp(value, "slow") == 0)
    request->frames = (CalorFrameCondition){ .only_slow = TRUE };
  else if (read_span(value, &lengths))
    request->frames = (CalorFrameCondition){ lengths.start_ns, lengths.end_ns };
  else
    return calor_usage_error(error,
                             "-frame-filter cannot be '%s'; give slow, or SHORTEST:LONGEST in "
                             "seconds, as in 0.02: for frames of 20 ms and more",
                             value);
  return TRUE;
}

/* Returns the value of KEY=VALUE, where the key may be shortened. */
static const char *value_of(const CalorOption *option, const char *key, const char *text,
                            GError **error)
{
  const char *equals = strchrnul(text, '=');
  g_autofree char *typed = g_strndup(text, equals - text);
  g_autoptr(GArray) choices = calor_choices_new();

  calor_choices_add(choices, (CalorChoice){ key });
  if (*equals && equals[1]
      && calor_choices_match(choices, &(CalorChoiceKind){ "key" }, typed, NULL))
    return equals + 1;
  calor_usage_error(error, "-%s cannot be '%s'; write -%s %s", option->name, text, option->name,
                    option->value_name);
  return NULL;
}

gboolean calor_parse_source_object(CalorRequest *request, const CalorOption *option,
                                   const char *value, GError **error)
{
  if (request->source_function)
    return calor_usage_error(error, "-source-object takes one function; make a report for each");
  request->source_function = value_of(option, "function", value, error);
  if (!g_strcmp0(request->source_function, "?"))
    request->listed_grouping = CALOR_BY_FUNCTION;
  return request->source_function != NULL;
}

gboolean calor_parse_report_knob(CalorRequest *request, const CalorOption *option,
                                 const char *value, GError **error)
{
  static const CalorKnob knob = { "show-issues", .type = CALOR_KNOB_BOOLEAN };
  const char *text = value_of(option, knob.name, value, error);
  g_autofree char *parsed = text ? calor_knob_parse(&knob, text, error) : NULL;

  request->hides_advice = !g_strcmp0(parsed, "false");
  return parsed != NULL;
}

/* Which events there are is known only once the result is open. */
gboolean calor_parse_metric(CalorRequest *request, const CalorOption *option, const char *value,
                            GError **error)
{
  static const char *const prefixes[] = { "event:", CALOR_EVENT_COLUMN_PREFIX };

  for (guint i = 0; i < G_N_ELEMENTS(prefixes); i++) {
    if (g_str_has_prefix(value, prefixes[i]) && value[strlen(prefixes[i])]) {
      request->metric = (int)calor_metric_of_event(value + strlen(prefixes[i]));
      return TRUE;
    }
  }
  return calor_parse_choice(request, option, value, error);
}

void calor_add_metrics(const CalorRequest *request, GArray *choices)
{
  for (int i = 0; i < CALOR_N_METRICS; i++) {
    const CalorMetricInfo *info = calor_metric_info(i);
    if (info->can_lead)
      calor_choices_add(choices, (CalorChoice){ info->title, i, info->help });
  }
}

void calor_add_gate_metrics(const CalorRequest *request, GArray *choices)
{
  g_autofree const char **labels = calor_regression_metrics();
  for (int i = 0; labels[i]; i++)
    calor_choices_add(choices, (CalorChoice){ labels[i], i });
}

gboolean calor_parse_gate(CalorRequest *request, const CalorOption *option, const char *value,
                          GError **error)
{
  const char *equals = strrchr(value, '=');
  g_autofree char *percent = g_strdup(equals ? equals + 1 : value);

  if (request->has_gate)
    return calor_usage_error(error, "-fail-on-regression takes one metric; make a report for each");
  request->has_gate = TRUE;
  if (equals) {
    g_autofree const char **labels = calor_regression_metrics();
    g_autofree char *metric = g_strstrip(g_strndup(value, equals - value));
    int id;
    if (!calor_option_pick(option, request, metric, &id, error))
      return FALSE;
    request->gate_metric = labels[id];
  }
  if (g_str_has_suffix(percent, "%"))
    percent[strlen(percent) - 1] = '\0';
  return calor_read_decimal(option, percent, &request->gate_percent, error);
}
