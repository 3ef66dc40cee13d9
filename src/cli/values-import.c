#include "option-values.h"

#include <string.h>

static const struct {
  const char *name;
  double ns;
  gboolean is_rate;
} count_units[] = {
  { "ns", 1 },  { "us", 1e3 },       { "µs", 1e3 },        { "ms", 1e6 },
  { "s", 1e9 }, { "Hz", 1e9, TRUE }, { "kHz", 1e6, TRUE },
};

gboolean calor_parse_count_unit(CalorRequest *request, const CalorOption *option, const char *value,
                                GError **error)
{
  char *unit = (char *)value;
  double number = g_ascii_isdigit(value[0]) ? g_ascii_strtod(value, &unit) : 1;

  for (gsize i = 0; i < G_N_ELEMENTS(count_units); i++) {
    request->count_ns =
        count_units[i].is_rate ? count_units[i].ns / number : count_units[i].ns * number;
    if (g_ascii_strcasecmp(unit + strspn(unit, " "), count_units[i].name) == 0
        && request->count_ns >= option->minimum && request->count_ns <= option->maximum)
      return TRUE;
  }
  return calor_usage_error(error,
                           "-%s cannot be '%s'; give a time from 1ns to 1000s, such as us or 10ms, "
                           "or a sampling rate, such as 99Hz",
                           option->name, value);
}
