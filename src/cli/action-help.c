/* Every page of -help is made from the tables that the parser reads. */
#include "actions.h"
#include "option-values.h"
#include "terminal-text.h"

#include <string.h>

enum {
  TERM_WIDTH = 32,
  USUAL_WIDTH = 100,
  MIN_WIDTH = 60,
};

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

static guint page_width(void)
{
  guint width = calor_console_output(stdout).width;
  return width ? CLAMP(width, MIN_WIDTH, USUAL_WIDTH) : USUAL_WIDTH;
}

static void print_prose(const char *text)
{
  calor_terminal_write(stdout, "", "", text, page_width());
}

static void print_entry(const char *term, const char *text)
{
  g_autofree char *indent = g_strnfill(TERM_WIDTH, ' ');
  g_autofree char *start = g_strdup_printf("  %-*s  ", TERM_WIDTH - 4, term);
  gboolean is_on_own_line = !text || strlen(start) > TERM_WIDTH;

  if (is_on_own_line)
    printf("  %s\n", term);
  if (text)
    calor_terminal_write(stdout, is_on_own_line ? indent : start, indent, text, page_width());
}

static void print_choices(const CalorOption *option, const CalorRequest *request)
{
  g_autoptr(GArray) choices = calor_option_choices(option, request);

  for (guint i = 0; i < choices->len; i++) {
    const CalorChoice *choice = calor_choice_at(choices, i);
    if (choice->is_reserved || calor_choice_is_alias(choices, i))
      continue;
    g_autoptr(GString) names = g_string_new(choice->name);
    for (guint j = i + 1; j < choices->len; j++) {
      if (calor_choice_at(choices, j)->id == choice->id)
        g_string_append_printf(names, ", %s", calor_choice_at(choices, j)->name);
    }
    print_entry(names->str, choice->help);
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
    if (!choice->is_reserved && !calor_choice_is_alias(choices, i))
      g_string_append_printf(text, "%s%s", i ? ", " : " (", choice->name);
  }
  if (choices->len)
    g_string_append_c(text, ')');
  return g_string_free(text, FALSE);
}

static void print_option(const CalorOption *option)
{
  g_autoptr(GString) term = g_string_new(NULL);
  g_autofree char *text = describe_option(option);

  if (option->short_name)
    g_string_append_printf(term, "-%c, ", option->short_name);
  g_string_append_printf(term, "-%s%s", option->is_on ? "no-" : "", option->name);
  if (option->value_name)
    g_string_append_printf(term, " %s", option->value_name);
  print_entry(term->str, text);
}

static void print_knob(const CalorKnob *knob)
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
    g_string_append_printf(text, " From %g to %g %s.", knob->minimum, knob->maximum,
                           knob->unit ?: "");
  }
  if (*knob->default_value)
    g_string_append_printf(text, " Default %s.", knob->default_value);
  print_entry(term->str, text->str);
}

static void print_knobs(const CalorAnalysisType *type)
{
  for (guint i = 0; i < type->n_knobs; i++)
    print_knob(&type->knobs[i]);
}

static void print_metrics(void)
{
  puts("\nMetrics:");
  for (int i = 0; i < CALOR_N_METRICS; i++)
    print_entry(calor_metric_info(i)->column, calor_metric_info(i)->help);
}

static void print_action_options(CalorAction action, const CalorReportType *report)
{
  guint n_options;
  const CalorOption *options = calor_options(&n_options);

  puts("\nOptions:");
  for (guint i = 0; i < n_options; i++) {
    const CalorOption *option = &options[i];
    if (option->help && !option->is_action && (option->actions & action)
        && (!report || calor_option_suits(option, report)))
      print_option(option);
  }
}

static void print_action(guint page, const CalorRequest *request)
{
  CalorAction action = pages[page].action;
  CalorReportFeatures features = request->report ? request->report->features : ~0u;

  printf("Usage: %s\n\n", pages[page].usage);
  if (request->analysis) {
    print_entry(request->analysis->name, request->analysis->answers);
    puts("\nKnobs, as in -knob NAME=VALUE:");
    print_knobs(request->analysis);
  } else if (request->report) {
    print_entry(request->report->name, request->report->help);
  } else if (!pages[page].choices_title) {
    print_prose(request->topic->help);
  } else {
    printf("%s:\n", pages[page].choices_title);
    print_choices(request->topic, request);
  }
  print_action_options(action, request->report);

  if (action == CALOR_ACTION_REPORT && (features & CALOR_REPORT_HAS_GROUPINGS)) {
    puts("\nGroupings, for -group-by and -filter:");
    print_choices(&(CalorOption){ .add_choices = calor_add_groupings }, request);
  }
  if (action == CALOR_ACTION_REPORT && (features & CALOR_REPORT_HAS_COLUMNS))
    print_metrics();
  if (action == CALOR_ACTION_COLLECT && !request->analysis)
    puts("\nFor the knobs of an analysis, run calor -help collect TYPE.");
  puts("\nExamples:");
  for (const char *const *example = pages[page].examples; *example; example++)
    printf("  %s\n", *example);
}

static void print_overview(void)
{
  guint n_options;
  const CalorOption *options = calor_options(&n_options);

  puts("Calor finds where a program spends its time.\n");
  for (guint i = 0; i < G_N_ELEMENTS(pages); i++)
    printf("%-6s %s\n", i ? "" : "Usage:", pages[i].usage);
  puts("\nActions:");
  for (guint i = 0; i < n_options; i++) {
    if (options[i].is_action)
      print_option(&options[i]);
  }
  puts("\nExamples:");
  for (guint i = 0; i < G_N_ELEMENTS(pages); i++)
    printf("  %s\n", pages[i].examples[0]);
  puts("");
  print_prose("Options take one dash or two, and = or a space before a value. Each word of a name "
              "may be shortened. The value ? lists the choices.");
  puts("");
  print_prose("Exit codes: 0 done; 1 usage error; 2 could not collect or read; 4 the program "
              "failed; 8 a regression gate failed.");
}

static void print_topic(const CalorRequest *request)
{
  const CalorOption *topic = request->topic;

  for (guint i = 0; i < G_N_ELEMENTS(pages) && topic->is_action && !request->lists_choices; i++) {
    if (pages[i].action == topic->actions) {
      print_action(i, request);
      return;
    }
  }
  if (!request->lists_choices || !topic->noun)
    print_option(topic);
  if (!request->lists_choices && topic->noun)
    puts("\nChoices:");
  if (request->knob_topic)
    print_knob(request->knob_topic);
  else if (topic->add_choices == calor_add_knobs)
    print_knobs(calor_request_analysis(request));
  else
    print_choices(topic, request);
}

CalorExit calor_action_help(const CalorRequest *request)
{
  if (request->topic)
    print_topic(request);
  else
    print_overview();
  return calor_console_close(stdout, "the help");
}
