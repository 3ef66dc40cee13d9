#include "problem-filter.h"

#include "problem-text.h"

static const CalorProblemFilterInfo infos[CALOR_N_PROBLEM_FILTERS] = {
  [CALOR_PROBLEMS_BY_ID] = { "id", "As in the column ID" },
  [CALOR_PROBLEMS_BY_TYPE] = { "problem", "Its type, such as \"Data race\"" },
  [CALOR_PROBLEMS_BY_STATE] = { "state", "found, new, remaining, fixed, unverified or suppressed" },
  [CALOR_PROBLEMS_BY_VARIABLE] = { "variable", "What was raced on or misused" },
  [CALOR_PROBLEMS_BY_RANK] = { "rank", "A rank that had it" },
  [CALOR_PROBLEMS_BY_FUNCTION] = { "function", "The function of one of its locations" },
  [CALOR_PROBLEMS_BY_MODULE] = { "module", "The module of one of its locations" },
  [CALOR_PROBLEMS_BY_FILE] = { "source-file", "The file of one of its locations" },
  [CALOR_PROBLEMS_BY_LINE] = { "source-line", "LINE or FILE:LINE" },
  [CALOR_PROBLEMS_BY_CALLER] = { "function-stack", "A function anywhere on one of its stacks" },
};

const CalorProblemFilterInfo *calor_problem_filter_info(CalorProblemFilterKey key)
{
  return &infos[key];
}

static void add_location_values(GPtrArray *values, const CalorProblemLocation *location,
                                CalorProblemFilterKey key)
{
  const CalorProblemFrame *site = calor_location_site(location);

  if (key == CALOR_PROBLEMS_BY_CALLER) {
    for (guint i = 0; i < location->frames->len; i++)
      g_ptr_array_add(values, g_strdup(calor_location_frame(location, i)->function));
  } else if (key == CALOR_PROBLEMS_BY_LINE && site->source) {
    g_ptr_array_add(values, g_strdup_printf("%s:%u", site->file, site->line));
    g_ptr_array_add(values, g_strdup_printf("%u", site->line));
  } else if (key == CALOR_PROBLEMS_BY_FILE) {
    g_ptr_array_add(values, g_strdup(site->file));
  } else if (key != CALOR_PROBLEMS_BY_LINE) {
    g_ptr_array_add(values,
                    g_strdup(key == CALOR_PROBLEMS_BY_MODULE ? site->module : site->function));
  }
}

/* An array's name stands for its elements, and a structure's for its members. */
static void add_variables(GPtrArray *values, const char *subject)
{
  g_auto(GStrv) names = g_strsplit(subject, ", ", -1);

  for (char **name = names; *name; name++) {
    g_ptr_array_add(values, g_strdup(*name));
    g_ptr_array_add(values, g_strndup(*name, strcspn(*name, "[+.")));
  }
}

static void add_values(GPtrArray *values, const CalorProblem *problem, CalorProblemFilterKey key)
{
  const char *const own[] = {
    [CALOR_PROBLEMS_BY_ID] = problem->id,
    [CALOR_PROBLEMS_BY_TYPE] = calor_problem_type_title(problem->type),
    [CALOR_PROBLEMS_BY_STATE] = calor_problem_state_name(problem->state),
    [CALOR_PROBLEMS_BY_VARIABLE] = problem->subject,
  };

  if (key < G_N_ELEMENTS(own))
    g_ptr_array_add(values, g_strdup(own[key]));
  if (key == CALOR_PROBLEMS_BY_VARIABLE)
    add_variables(values, problem->subject);
  for (guint i = 0; key == CALOR_PROBLEMS_BY_RANK && i < problem->ranks->len; i++)
    g_ptr_array_add(values, g_strdup_printf("%d", g_array_index(problem->ranks, int, i)));
  for (guint i = 0; key >= CALOR_PROBLEMS_BY_FUNCTION && i < problem->parts->len; i++)
    add_location_values(values, problem->parts->pdata[i], key);
}

static gboolean equal_in_any_case(gconstpointer a, gconstpointer b)
{
  return g_ascii_strcasecmp(a, b) == 0;
}

gboolean calor_problem_values_hold(GPtrArray *values, const char *value)
{
  return g_ptr_array_find_with_equal_func(values, value, equal_in_any_case, NULL);
}

static gboolean passes(const CalorProblem *problem, const GArray *conditions)
{
  guint asked = 0, met = 0;

  for (guint i = 0; conditions && i < conditions->len; i++) {
    const CalorProblemCondition *condition = &g_array_index(conditions, CalorProblemCondition, i);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);

    add_values(values, problem, condition->key);
    guint holds = calor_problem_values_hold(values, condition->value);
    if (holds && condition->excludes)
      return FALSE;
    asked |= (guint)!condition->excludes << condition->key;
    met |= holds << condition->key;
  }
  return asked == met && (!problem->suppression || asked >> CALOR_PROBLEMS_BY_STATE & 1);
}

GPtrArray *calor_problems_select(const CalorProblemSet *set, const GArray *conditions)
{
  GPtrArray *chosen = g_ptr_array_new();

  for (guint i = 0; i < set->problems->len; i++) {
    if (passes(set->problems->pdata[i], conditions))
      g_ptr_array_add(chosen, set->problems->pdata[i]);
  }
  return chosen;
}

GPtrArray *calor_problems_values(const CalorProblemSet *set, CalorProblemFilterKey key)
{
  g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  GPtrArray *values = g_ptr_array_new_with_free_func(g_free);

  for (guint i = 0; i < set->problems->len; i++)
    add_values(all, set->problems->pdata[i], key);
  for (guint i = 0; i < all->len; i++) {
    if (*(const char *)all->pdata[i] && g_hash_table_add(seen, all->pdata[i]))
      g_ptr_array_add(values, g_strdup(all->pdata[i]));
  }
  return values;
}

static gboolean contains(gconstpointer text, gconstpointer word)
{
  return strcasestr(text, word) != NULL;
}

gboolean calor_problem_has_words(const CalorProblem *problem, const char *const *words)
{
  g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);

  for (CalorProblemFilterKey key = 0; *words && key < CALOR_N_PROBLEM_FILTERS; key++)
    add_values(values, problem, key);
  for (; *words; words++) {
    if (!g_ptr_array_find_with_equal_func(values, *words, contains, NULL))
      return FALSE;
  }
  return TRUE;
}
