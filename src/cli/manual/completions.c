#include "manual.h"

#include "option-values.h"

#include <stdio.h>

static void print_list(const char *key, const GString *words)
{
  g_autofree char *quoted = g_shell_quote(words->str);

  if (words->len > 0)
    printf("  ['%s']=%s\n", key, quoted);
}

static void add_option(GString *words, const CalorOption *option)
{
  g_string_append_printf(words, " -%s%s", option->is_on ? "no-" : "", option->name);
}

static void print_options(const CalorOption *action, const char *key)
{
  g_autoptr(GString) words = g_string_new(NULL);
  guint n_options;
  const CalorOption *options = calor_options(&n_options);

  for (const CalorOption *option = options; option < options + n_options; option++) {
    gboolean fits =
        action ? !option->is_action && option->actions & action->actions : option->is_action;
    if (option->help && fits)
      add_option(words, option);
  }
  print_list(key, words);
}

/* The parser takes a dash for a space, and so nothing needs quotes. */
static void print_choices(const CalorOption *option)
{
  g_autoptr(GArray) choices = calor_option_choices(option, &(CalorRequest){ 0 });
  g_autoptr(GString) words = g_string_new(NULL);
  g_autofree char *key = g_strconcat("values -", option->name, NULL);

  for (guint i = 0; i < choices->len; i++) {
    const CalorChoice *choice = calor_choice_at(choices, i);
    g_autofree char *word = g_strdelimit(g_ascii_strdown(choice->name, -1), " ", '-');

    if (!calor_choice_is_alias(choices, i) && !strpbrk(word, "()%"))
      g_string_append_printf(words, " %s", word);
  }
  print_list(key, words);
}

static void print_knobs(const CalorAnalysisType *type)
{
  g_autoptr(GString) words = g_string_new(NULL);
  g_autofree char *key = g_strconcat("knobs ", type->name, NULL);

  for (const CalorKnob *knob = type->knobs; knob < type->knobs + type->n_knobs; knob++) {
    const char *const *values = knob->type == CALOR_KNOB_CHOICE    ? knob->choices
                                : knob->type == CALOR_KNOB_BOOLEAN ? CALOR_NAMES("true", "false")
                                                                   : CALOR_NAMES("");
    for (; *values; values++)
      g_string_append_printf(words, " %s=%s", knob->name, *values);
  }
  print_list(key, words);
}

static void print_option(const CalorOption *option)
{
  g_autofree char *key = g_strconcat("options -", option->name, NULL);

  if (option->short_name)
    printf("  ['name -%c']=-%s\n", option->short_name, option->name);
  if (option->value_name)
    printf("  ['kind -%s']='%s'\n", option->name, option->value_name);
  if (option->is_action)
    print_options(option, key);
  print_choices(option);
}

void calor_manual_write_completions(void)
{
  guint n_options, n_types;
  const CalorOption *options = calor_options(&n_options);
  const CalorAnalysisType *types = calor_analysis_types(&n_types);

  puts("declare -gA _calor_lists=(");
  print_options(NULL, "options ");
  for (guint i = 0; i < n_options; i++)
    print_option(&options[i]);
  for (guint i = 0; i < n_types; i++)
    print_knobs(&types[i]);
  puts(")");
}
