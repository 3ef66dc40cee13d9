#include "wording.h"

#include "metric.h"

char *calor_sentence_new(const char *message)
{
  /* A clause may start with a name, which keeps its case: "solver was ended", "a.out has none". */
  static const char name_first[] =
      "^(\\S*[0-9_.]\\w|(?!(it|there|this|that|nothing) )\\S+ (was|is|has|ran|crashed) )";
  g_autofree char *text = g_utf8_make_valid(message, -1);

  if (g_str_has_suffix(text, "."))
    return g_steal_pointer(&text);

  char *sentence = g_strconcat(text, ".", NULL);
  if (!g_regex_match_simple(name_first, text, G_REGEX_RAW, 0))
    sentence[0] = g_ascii_toupper(sentence[0]);
  return sentence;
}

char *calor_time_format(double time_ns)
{
  return calor_value_format(time_ns / 1e9, CALOR_UNIT_SECONDS);
}

char *calor_duration_format(double time_ns)
{
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  gboolean is_ms = time_ns >= 999.5e3;

  if (time_ns >= 1e8)
    return calor_time_format(time_ns);
  g_ascii_formatd(number, sizeof number, "%.3g", time_ns / (is_ms ? 1e6 : 1e3));
  return g_strconcat(number, is_ms ? "ms" : "µs", NULL);
}
