#include "arguments.h"

#include <string.h>

typedef struct {
  char *name;        /* without its leading dashes, and with plain ones inside */
  const char *value; /* after "=" or a space; or NULL */
  guint n_dashes;
  gboolean has_pasted_dash;
} Word;

static void word_clear(Word *word)
{
  g_free(word->name);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Word, word_clear)

/* Word processors and web pages turn "-" and "--" into these. */
static gsize dash_length(const char *text)
{
  static const char *const dashes[] = { "-", "\u2010", "\u2011", "\u2013", "\u2014", "\u2212" };
  for (guint i = 0; i < G_N_ELEMENTS(dashes); i++) {
    if (g_str_has_prefix(text, dashes[i]))
      return strlen(dashes[i]);
  }
  return 0;
}

static Word read_word(const char *text)
{
  GString *name = g_string_new(NULL);
  Word word = { 0 };

  for (; word.n_dashes < 2 && dash_length(text); word.n_dashes++) {
    word.has_pasted_dash |= *text != '-';
    text += dash_length(text);
  }
  while (*text && *text != '=' && *text != ' ') {
    gsize length = dash_length(text);
    g_string_append_c(name, length ? '-' : *text);
    text += MAX(length, 1);
  }
  word.name = g_string_free(name, FALSE);
  if (*text)
    word.value = *text == '=' ? text + 1 : text + strspn(text, " ");
  return word;
}

static gboolean ends_options(const Word *word)
{
  return !*word->name && !word->value && (word->n_dashes == 2 || word->has_pasted_dash);
}

static gboolean has_no_form(const CalorOption *option)
{
  return !option->value_name && !option->is_action;
}

/* An option's id is twice its index, and one more in its -no- form. */
static GArray *option_choices(const char *typed)
{
  guint n_options;
  const CalorOption *options = calor_options(&n_options);
  GArray *choices = calor_choices_new();

  for (guint i = 0; i < n_options; i++) {
    if (options[i].needs_full_name && !g_str_has_suffix(typed, options[i].name))
      continue;
    calor_choices_add(choices, (CalorChoice){ options[i].name, 2 * (int)i });
    if (has_no_form(&options[i])) {
      g_autofree char *negated = g_strconcat("no-", options[i].name, NULL);
      calor_choices_add(choices, (CalorChoice){ g_intern_string(negated), 2 * (int)i + 1 });
    }
  }
  return choices;
}

static const CalorOption *find_exactly(const char *name)
{
  guint n_options;
  const CalorOption *options = calor_options(&n_options);

  for (guint i = 0; i < n_options && *name; i++) {
    if (g_str_equal(options[i].name, name) || (options[i].short_name == name[0] && !name[1]))
      return &options[i];
  }
  return NULL;
}

static const CalorOption *find(const char *name, gboolean *is_negated, GError **error)
{
  static const CalorChoiceKind kind = { "option", "-", "see calor -help" };
  const CalorOption *option = find_exactly(name);
  guint n_options;

  *is_negated = FALSE;
  if (option)
    return option;

  g_autoptr(GArray) choices = option_choices(name);
  const CalorChoice *choice = calor_choices_match(choices, &kind, name, error);
  if (!choice)
    return NULL;
  *is_negated = choice->id % 2;
  return &calor_options(&n_options)[choice->id / 2];
}

const CalorOption *calor_option_find(const char *word, GError **error)
{
  g_auto(Word) parts = read_word(word);
  gboolean is_negated;
  return find(parts.name, &is_negated, error);
}

/* A value may start with a dash. But where it is an option's whole name, the value was left out. */
static gboolean can_be_value(const char *text)
{
  if (!text)
    return FALSE;
  g_auto(Word) word = read_word(text);
  gboolean is_negated = g_str_has_prefix(word.name, "no-");
  return !word.n_dashes
         || !(ends_options(&word) || find_exactly(word.name + (is_negated ? strlen("no-") : 0)));
}

/* `next` is the argument after this word, and moves on when that is its value. */
static gboolean read_argument(const Word *word, char ***next, CalorArgument *argument,
                              GError **error)
{
  gboolean is_negated;
  const CalorOption *option = find(word->name, &is_negated, error);
  if (!option)
    return FALSE;

  *argument = (CalorArgument){ option, word->value };
  if (option->actions == CALOR_ACTION_HELP)
    return TRUE;
  if (!option->value_name) {
    argument->value = is_negated ? NULL : "";
    return !word->value || !*word->value
           || calor_usage_error(error, "-%s takes no value; leave out '%s'", option->name,
                                word->value);
  }
  if (!argument->value && can_be_value(**next))
    argument->value = *(*next)++;
  return (argument->value && *argument->value)
         || calor_usage_error(error, "-%s needs a value; write -%s %s", option->name, option->name,
                              option->value_name);
}

GArray *calor_arguments_split(char **arguments, char ***rest, GError **error)
{
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(CalorArgument));

  while (*arguments) {
    g_auto(Word) word = read_word(*arguments);
    if (!word.n_dashes || g_str_equal(*arguments, "-"))
      break;
    arguments++;
    if (ends_options(&word))
      break;

    CalorArgument argument;
    if (!read_argument(&word, &arguments, &argument, error))
      return NULL;
    g_array_append_val(found, argument);
    /* What follows is a topic, even if it looks like an option. */
    if (argument.option->actions == CALOR_ACTION_HELP)
      break;
  }
  *rest = arguments;
  return g_steal_pointer(&found);
}
