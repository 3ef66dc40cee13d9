#include "help-text.h"

#include "option-values.h"

static const struct {
  CalorAction action;
  const char *usage, *choices_title;
  const char *const *examples;
} pages[] = {
  { CALOR_ACTION_COLLECT, "calor -collect TYPE [OPTION...] [--] PROGRAM [ARGUMENT...]", "Analyses",
    CALOR_NAMES("calor -collect hotspots -- ./solver 200",
                "calor -collect hotspots -r before -repeat 5 -knob sampling-mode=hw ./solver") },
  { CALOR_ACTION_REPORT, "calor -report NAME [-r RESULT]... [OPTION...]", "Reports",
    CALOR_NAMES("calor -report hotspots -group-by source-line -limit 20",
                "calor -report hotspots -source-object function=main",
                "calor -report summary -r before -r after") },
  { CALOR_ACTION_COMMAND, "calor -command NAME [-r RESULT]", "Commands",
    CALOR_NAMES("calor -command resume -r r000hs") },
  { CALOR_ACTION_ARCHIVE, "calor -archive [-r RESULT]", NULL,
    CALOR_NAMES("calor -archive -r r000hs") },
  { CALOR_ACTION_IMPORT, "calor -import FILE [-r RESULT] [OPTION...]", NULL,
    CALOR_NAMES("calor -import perf.data", "calor -import stacks.folded -count-unit 99Hz") },
  { CALOR_ACTION_FINALIZE, "calor -finalize [-r RESULT] [OPTION...]", NULL,
    CALOR_NAMES("calor -finalize -r r000hs -search-dir build") },
};

static void print_choices(const CalorHelpStyle *style, const CalorOption *option,
                          const CalorRequest *request)
{
  g_autoptr(GArray) choices = calor_option_choices(option, request);

  for (guint i = 0; i < choices->len; i++) {
    const CalorChoice *choice = calor_choice_at(choices, i);
    if (calor_choice_is_alias(choices, i))
      continue;
    g_autoptr(GString) names = g_string_new(choice->name);
    for (guint j = i + 1; j < choices->len; j++) {
      if (calor_choice_at(choices, j)->id == choice->id)
        g_string_append_printf(names, ", %s", calor_choice_at(choices, j)->name);
    }
    style->entry(names->str, choice->help);
  }
}

/* A few fixed choices fit after the option's own text. */
static char *describe_option(const CalorOption *option)
{
  g_autoptr(GArray) choices = option->choices && !option->is_action
                                  ? calor_option_choices(option, NULL)
                                  : calor_choices_new();
  GString *text = g_string_new(option->help ?: "Accepted for the sake of VTune scripts");

  for (guint i = 0; i < choices->len; i++) {
    const CalorChoice *choice = calor_choice_at(choices, i);
    if (!calor_choice_is_alias(choices, i))
      g_string_append_printf(text, "%s%s", i ? ", " : " (", choice->name);
  }
  if (choices->len)
    g_string_append_c(text, ')');
  return g_string_free(text, FALSE);
}

static void print_option(const CalorHelpStyle *style, const CalorOption *option)
{
  g_autoptr(GString) term = g_string_new(NULL);
  g_autofree char *text = describe_option(option);

  if (option->short_name)
    g_string_append_printf(term, "-%c, ", option->short_name);
  g_string_append_printf(term, "-%s%s", option->is_on ? "no-" : "", option->name);
  if (option->value_name)
    g_string_append_printf(term, " %s", option->value_name);
  style->entry(term->str, text);
}

static void print_knob(const CalorHelpStyle *style, const CalorKnob *knob)
{
  g_autoptr(GString) term = g_string_new(knob->name);
  g_autoptr(GString) text = g_string_new(knob->help);

  if (knob->type == CALOR_KNOB_CHOICE) {
    for (guint i = 0; knob->choices[i]; i++)
      g_string_append_printf(term, "%c%s", i ? '|' : '=', knob->choices[i]);
  } else if (knob->type == CALOR_KNOB_BOOLEAN) {
    g_string_append(term, "=true|false");
  } else if (knob->type == CALOR_KNOB_TEXT) {
    g_string_append(term, "=TEXT");
  } else {
    g_string_append(term, "=N");
    g_string_append_printf(text, " From %.10g to %.10g %s.", knob->minimum, knob->maximum,
                           knob->unit ?: "");
  }
  if (*knob->default_value)
    g_string_append_printf(text, " Default %s.", knob->default_value);
  style->entry(term->str, text->str);
}

static void print_knobs(const CalorHelpStyle *style, const CalorAnalysisType *type)
{
  for (guint i = 0; i < type->n_knobs; i++)
    print_knob(style, &type->knobs[i]);
}

static void print_metrics(const CalorHelpStyle *style)
{
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

  style->heading("Metrics");
  for (int i = 0; i < CALOR_N_METRICS; i++) {
    const CalorMetricInfo *info = calor_metric_info(i);
    if (*info->column && g_hash_table_add(seen, (gpointer)info->column))
      style->entry(info->column, info->help);
  }
}

static void print_action_options(const CalorHelpStyle *style, CalorAction action,
                                 const CalorReportType *report)
{
  guint n_options;
  const CalorOption *options = calor_options(&n_options);

  style->heading("Options");
  for (guint i = 0; i < n_options; i++) {
    const CalorOption *option = &options[i];
    if (option->help && !option->is_action && (option->actions & action)
        && (!report || calor_option_suits(option, report)))
      print_option(style, option);
  }
}

static void print_examples(const CalorHelpStyle *style, guint page)
{
  style->heading("Examples");
  for (const char *const *example = pages[page].examples; *example; example++)
    style->command(*example);
}

static void print_action(const CalorHelpStyle *style, guint page, const CalorRequest *request)
{
  CalorAction action = pages[page].action;
  CalorReportFeatures features = request->report ? request->report->features : ~0u;

  style->heading("Usage");
  style->command(pages[page].usage);
  if (request->analysis) {
    style->prose(request->analysis->answers);
    style->heading("Knobs, as in -knob NAME=VALUE");
    print_knobs(style, request->analysis);
  } else if (request->report) {
    style->prose(request->report->help);
  } else if (!pages[page].choices_title) {
    style->prose(request->topic->help);
  } else {
    style->heading(pages[page].choices_title);
    print_choices(style, request->topic, request);
  }
  print_action_options(style, action, request->report);

  if (action == CALOR_ACTION_REPORT && (features & CALOR_REPORT_HAS_GROUPINGS)) {
    style->heading("Groupings, for -group-by and -filter");
    print_choices(style, &(CalorOption){ .add_choices = calor_add_groupings }, request);
  }
  if (action == CALOR_ACTION_REPORT && (features & CALOR_REPORT_HAS_COLUMNS))
    print_metrics(style);
  if (action == CALOR_ACTION_COLLECT && !request->analysis)
    style->prose("For the knobs of an analysis, run calor -help collect TYPE.");
  print_examples(style, page);
}

static void print_overview(const CalorHelpStyle *style)
{
  guint n_options;
  const CalorOption *options = calor_options(&n_options);

  style->prose("Calor finds where a program spends its time.");
  style->heading("Usage");
  for (guint i = 0; i < G_N_ELEMENTS(pages); i++)
    style->command(pages[i].usage);
  style->heading("Actions");
  for (guint i = 0; i < n_options; i++) {
    if (options[i].is_action)
      print_option(style, &options[i]);
  }
  style->heading("Examples");
  for (guint i = 0; i < G_N_ELEMENTS(pages); i++)
    style->command(pages[i].examples[0]);
  style->prose("Options take one dash or two, and = or a space before a value. Each word of a name "
               "may be shortened. The value ? lists the choices.");
  style->prose("Exit codes: 0 done; 1 usage error; 2 could not collect or read; 4 the program "
               "failed; 8 a regression gate failed, or threading errors were found.");
}

static void print_topic(const CalorHelpStyle *style, const CalorRequest *request)
{
  const CalorOption *topic = request->topic;

  for (guint i = 0; i < G_N_ELEMENTS(pages) && topic->is_action && !request->lists_choices; i++) {
    if (pages[i].action == topic->actions) {
      print_action(style, i, request);
      return;
    }
  }
  if (!request->lists_choices || !topic->noun)
    print_option(style, topic);
  if (!request->lists_choices && topic->noun)
    style->heading("Choices");
  if (request->knob_topic)
    print_knob(style, request->knob_topic);
  else if (topic->add_choices == calor_add_knobs)
    print_knobs(style, calor_request_analysis(request));
  else
    print_choices(style, topic, request);
}

void calor_help_write(const CalorHelpStyle *style, const CalorRequest *request)
{
  if (request->topic)
    print_topic(style, request);
  else
    print_overview(style);
}

/* Analyses share most of their knobs, so each is explained where it first comes. */
static void print_all_knobs(const CalorHelpStyle *style)
{
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  guint n_types;
  const CalorAnalysisType *types = calor_analysis_types(&n_types);

  for (const CalorAnalysisType *type = types; type < types + n_types; type++) {
    g_autofree char *title = g_strconcat("First in ", type->name, NULL);
    for (guint i = 0; i < type->n_knobs; i++) {
      if (!g_hash_table_add(seen, (gpointer)type->knobs[i].name))
        continue;
      if (title)
        style->heading(title);
      g_clear_pointer(&title, g_free);
      print_knob(style, &type->knobs[i]);
    }
  }
}

void calor_help_write_all(const CalorHelpStyle *style)
{
  style->part("Description");
  print_overview(style);
  for (guint i = 0; i < G_N_ELEMENTS(pages); i++) {
    CalorRequest request = { .topic = calor_option_of_action(pages[i].action) };
    style->part(request.topic->name);
    print_action(style, i, &request);
  }
  style->part("Knobs");
  print_all_knobs(style);
}
