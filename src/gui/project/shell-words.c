#include "shell-words.h"

#include <glib/gi18n.h>

/* Returns the end of the quoted text that starts at `c`, or NULL when it has none. */
static const char *read_quoted(const char *c, GString *word)
{
  char quote = *c++;

  for (; *c && *c != quote; c++) {
    if (quote == '"' && c[0] == '\\' && c[1] && strchr("\"\\$`", c[1]))
      c++;
    g_string_append_c(word, *c);
  }
  return *c ? c : NULL;
}

/* Not g_shell_parse_argv(), which drops all that follows a "#" in silence. */
GStrv calor_words_split(const char *text, GError **error)
{
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_autoptr(GString) word = g_string_new(NULL);

  for (const char *c = text; *c; c++) {
    if (g_ascii_isspace(*c))
      continue;
    if (*c == '\'' || *c == '"') {
      char quote = *c;

      if (!(c = read_quoted(c, word))) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                    _("The quote %c is not closed. Close it, or put a backslash before it."),
                    quote);
        return NULL;
      }
    } else {
      c += c[0] == '\\' && c[1];
      g_string_append_c(word, *c);
    }
    if (!c[1] || g_ascii_isspace(c[1])) {
      g_strv_builder_add(words, word->str);
      g_string_truncate(word, 0);
    }
  }
  return g_strv_builder_end(words);
}

char *calor_path_expand(const char *text, const char *base)
{
  gboolean is_home = g_str_equal(text, "~") || g_str_has_prefix(text, "~/");
  g_autofree char *path = is_home ? g_strconcat(g_get_home_dir(), text + 1, NULL) : g_strdup(text);

  return g_canonicalize_filename(path, base);
}

char *calor_path_shorten(const char *path)
{
  const char *home = g_get_home_dir();
  gsize length = strlen(home);
  gboolean is_home =
      length > 1 && g_str_has_prefix(path, home) && (!path[length] || path[length] == '/');
  g_autofree char *shorter = is_home ? g_strconcat("~", path + length, NULL) : g_strdup(path);

  return g_utf8_make_valid(shorter, -1);
}
