#include "grouping.h"

#define LONG_NAME 40

/* The length of "operator<<" or the like at this place, whose brackets open nothing; else 0. */
static gsize operator_length(const char *at)
{
  static const char *const symbols[] = { "<=>", "<<=", ">>=", "->*", "<<", ">>",
                                         "<=",  ">=",  "->",  "<",   ">" };
  const gsize word = strlen("operator");
  for (guint i = 0; g_str_has_prefix(at, "operator") && i < G_N_ELEMENTS(symbols); i++) {
    if (g_str_has_prefix(at + word, symbols[i]))
      return word + strlen(symbols[i]);
  }
  return 0;
}

char *calor_name_shorten(const char *name)
{
  /* Python's "main.<locals>.<lambda>" has names in its brackets. */
  if (strlen(name) <= LONG_NAME || strstr(name, ".<") != NULL)
    return g_strdup(name);
  g_autoptr(GString) text = g_string_new(NULL);
  /* Rust's "<Type as Trait>::method" starts with a bracket that holds no arguments. */
  int shown_depth = name[0] == '<';
  int depth = 0;
  for (const char *at = name; *at != '\0';) {
    gsize length = *at == 'o' ? MAX(operator_length(at), 1) : 1;
    depth -= *at == '>' && (at == name || at[-1] != '-');
    if (depth <= shown_depth)
      g_string_append_len(text, at, (gssize)length);
    if (*at == '<' && depth++ == shown_depth)
      g_string_append(text, "…");
    shown_depth = MIN(shown_depth, depth);
    at += length;
  }
  return g_strdup(depth == 0 ? text->str : name);
}
