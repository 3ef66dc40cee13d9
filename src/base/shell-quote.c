#include "shell-quote.h"

char *calor_word_quote(const char *word)
{
  static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=@_%";

  return *word && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);
}

char *calor_words_join(const char *const *words)
{
  GString *line = g_string_new(NULL);

  for (; *words; words++) {
    g_autofree char *quoted = calor_word_quote(*words);

    g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted);
  }
  return g_string_free(line, FALSE);
}
