#include "option-values.h"

#include "address.h"

#include <string.h>

#define ON CALOR_NAMES("true", "yes", "on", "1")
#define OFF CALOR_NAMES("false", "no", "off", "0")

/* VTune's knobs for the analyses here that lack them. One with no shortfall is refused. */
static const struct {
  const char *name;
  CalorIdleRule rule;
  /* In an analysis with these features, the other rule holds. */
  CalorAnalysisFeatures features;
  CalorIdleRule other_rule;
  gboolean needs_full_name; /* so that the abbreviations of others keep their meaning */
} foreign_knobs[] = {
  { "analyze-openmp",
    { OFF, "OpenMP regions are traced by threading and hpc-performance" },
    CALOR_TRACES_OPENMP,
    { ON, "this analysis always traces OpenMP" } },
  { "collection-detail",
    { CALOR_NAMES("hotspots-sampling", "stack-sampling"),
      "calls and loop trips are not counted" } },
  { "enable-characterization-insights", { OFF, "run performance-snapshot for those" } },
  { "event-mode", { CALOR_NAMES("all"), "both user and kernel time are counted" } },
  { "collect-memory-bandwidth", { OFF, "memory-access measures it" } },
  { "dram-bandwidth-limits", { OFF, "the highest possible bandwidth is not measured" } },
  { "collect-affinity", { OFF, "only the affinity that the program starts with is stored" } },
  { "event-config" },
  { "analyze-loops", { OFF, "use -group-by loop in a report" }, .needs_full_name = TRUE },
  { "enable-call-counts", { OFF, "calls are not counted" }, .needs_full_name = TRUE },
  { "enable-trip-counts", { OFF, "loop trips are not counted" }, .needs_full_name = TRUE },
  { "mrte-type",
    { CALOR_NAMES("python"), "Python is found by itself, and Java and .NET are not traced" },
    .needs_full_name = TRUE },
  { "stack-type",
    { CALOR_NAMES("software"), "stacks are unwound, and not read from the processor" },
    .needs_full_name = TRUE },
  /* Inspector's. */
  { "scope", { CALOR_NAMES("normal"), "ti3 is the closest check" }, .needs_full_name = TRUE },
  { "stack-depth",
    { CALOR_NAMES("1", "8", "16", "24"), "ti2 keeps 24 frames, and ti3 keeps 100" },
    .needs_full_name = TRUE },
  { "terminate-on-deadlock", { ON, "a deadlock is always ended" }, .needs_full_name = TRUE },
  { "remove-duplicates", { ON, "duplicates are always merged" }, .needs_full_name = TRUE },
  { "use-maximum-resources", { OFF, "ti3 is the closest check" }, .needs_full_name = TRUE },
};

void calor_add_analyses(const CalorRequest *request, GArray *choices)
{
  guint n_types;
  const CalorAnalysisType *types = calor_analysis_types(&n_types);

  for (guint i = 0; i < n_types; i++) {
    CalorChoice choice = { types[i].name, (int)i, types[i].answers };
    calor_choices_add(choices, choice);
    for (const char *const *alias = types[i].aliases; alias && *alias; alias++) {
      choice.name = *alias;
      calor_choices_add(choices, choice);
    }
    choice.name = types[i].code;
    if (!g_str_equal(types[i].code, types[i].name))
      calor_choices_add(choices, choice);
  }
}

gboolean calor_parse_analysis(CalorRequest *request, const CalorOption *option, const char *value,
                              GError **error)
{
  guint n_types;
  int id;
  if (!calor_option_pick(option, request, value, &id, error))
    return FALSE;
  request->analysis = &calor_analysis_types(&n_types)[id];
  /* Inspector's names, ti1 to ti3, hold the level. */
  if (request->analysis->features & CALOR_CHECKS_THREADS
      && g_ascii_isdigit(value[strlen(value) - 1]))
    g_hash_table_insert(request->knobs, "level", g_strdup(value + strlen(value) - 1));
  return TRUE;
}

gboolean calor_parse_collector(CalorRequest *request, const CalorOption *option, const char *value,
                               GError **error)
{
  int id;
  if (!calor_option_pick(option, request, value, &id, error))
    return FALSE;
  request->analysis = calor_analysis_type_find(option->choices[id].name);
  return TRUE;
}

const CalorAnalysisType *calor_request_analysis(const CalorRequest *request)
{
  guint n_types;
  return request->analysis ? request->analysis : calor_analysis_types(&n_types);
}

void calor_add_knobs(const CalorRequest *request, GArray *choices)
{
  const CalorAnalysisType *type = calor_request_analysis(request);
  for (guint i = 0; i < type->n_knobs; i++)
    calor_choices_add(choices, (CalorChoice){ type->knobs[i].name, (int)i, type->knobs[i].help });
}

static gboolean apply_foreign_knob(CalorRequest *request, guint index, const char *value,
                                   GError **error)
{
  gboolean is_other = calor_request_analysis(request)->features & foreign_knobs[index].features;
  const CalorIdleRule *rule =
      is_other ? &foreign_knobs[index].other_rule : &foreign_knobs[index].rule;
  g_autofree char *setting = g_strconcat("-knob ", foreign_knobs[index].name, NULL);

  if (!rule->shortfall)
    return calor_usage_error(error, "this analysis has no knob '%s'; use -collect-with runsa",
                             foreign_knobs[index].name);
  calor_apply_idle_rule(request, rule, setting, value);
  return TRUE;
}

gboolean calor_parse_knob(CalorRequest *request, const CalorOption *option, const char *value,
                          GError **error)
{
  static const CalorChoiceKind kind = { "knob", .remedy = "list them with -knob '?'" };
  const CalorAnalysisType *type = calor_request_analysis(request);
  const char *equals = strchrnul(value, '=');
  g_autofree char *name = g_strndup(value, equals - value);
  g_autoptr(GArray) choices = calor_option_choices(option, request);

  for (guint i = 0; i < G_N_ELEMENTS(foreign_knobs); i++) {
    if (!calor_analysis_type_find_knob(type, foreign_knobs[i].name)
        && (!foreign_knobs[i].needs_full_name || g_str_equal(name, foreign_knobs[i].name)))
      calor_choices_add(choices, (CalorChoice){ foreign_knobs[i].name, (int)(type->n_knobs + i) });
  }
  /* VTune's name for it in the threading analysis. */
  const CalorKnob *mode = calor_analysis_type_find_knob(type, "sampling-mode");
  if (mode)
    calor_choices_add(choices, (CalorChoice){ "sampling-and-waits", (int)(mode - type->knobs) });
  const CalorChoice *choice = calor_choices_match(choices, &kind, name, error);
  if (!choice)
    return FALSE;
  if (!*equals)
    return calor_usage_error(error, "the knob needs a value; write -knob %s=VALUE", choice->name);
  if (choice->id >= (int)type->n_knobs)
    return apply_foreign_knob(request, choice->id - type->n_knobs, equals + 1, error);

  const CalorKnob *knob = &type->knobs[choice->id];
  if (g_str_equal(equals + 1, "?")) {
    request->topic = option;
    request->knob_topic = knob;
    request->lists_choices = TRUE;
    return TRUE;
  }
  char *parsed = calor_knob_parse(knob, equals + 1, error);
  if (parsed)
    g_hash_table_insert(request->knobs, (gpointer)knob->name, parsed);
  return parsed != NULL;
}

gboolean calor_parse_duration(CalorRequest *request, const CalorOption *option, const char *value,
                              GError **error)
{
  request->duration_s = 0;
  return g_str_equal(value, "unlimited") || calor_parse_decimal(request, option, value, error);
}

gboolean calor_parse_system(CalorRequest *request, const CalorOption *option, const char *value,
                            GError **error)
{
  g_autoptr(CalorAddress) address = calor_address_parse_host(value, error);

  request->target_system = value;
  return address != NULL;
}
