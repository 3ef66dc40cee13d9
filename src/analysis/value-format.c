/* A value with its unit, for people. */
#include "metric.h"

#include <math.h>

/* In powers of 1000, as g_format_size(), which follows the locale and has no sign. */
static const char *scale_bytes(double *n_bytes)
{
  static const char *const units[] = { " B", " kB", " MB", " GB", " TB", " PB", " EB" };
  guint i = 0;
  for (; fabs(*n_bytes) >= (i == 0 ? 999.5 : 999.95) && i + 1 < G_N_ELEMENTS(units); i++)
    *n_bytes /= 1000;
  return units[i];
}

char *calor_value_format(double value, CalorUnit unit)
{
  static const struct {
    const char *format, *suffix;
    gboolean is_of_bytes;
  } styles[] = {
    [CALOR_UNIT_TEXT] = { "%g", "" },
    [CALOR_UNIT_ID] = { "%.0f", "" },
    [CALOR_UNIT_SECONDS] = { "%.3f", "s" },
    [CALOR_UNIT_COUNT] = { "%.0f", "" },
    [CALOR_UNIT_PERCENT] = { "%.1f", "%" },
    [CALOR_UNIT_FACTOR] = { "%.2f", "x" },
    [CALOR_UNIT_BYTES] = { "%.1f", "", TRUE },
    [CALOR_UNIT_RATE] = { "%.1f", "/s" },
    [CALOR_UNIT_BYTE_RATE] = { "%.1f", "/s", TRUE },
    [CALOR_UNIT_NUMBER] = { "%.10g", "" },
    [CALOR_UNIT_RATIO] = { "%.3f", "" },
  };
  if (isnan(value))
    return g_strdup("n/a");
  char buffer[G_ASCII_DTOSTR_BUF_SIZE];
  const char *size = styles[unit].is_of_bytes ? scale_bytes(&value) : "";
  const char *digits = g_ascii_formatd(
      buffer, sizeof buffer, g_str_equal(size, " B") ? "%.0f" : styles[unit].format, value);
  gboolean is_negative_zero = digits[0] == '-' && strpbrk(digits, "123456789") == NULL;
  return g_strconcat(digits + is_negative_zero, size, styles[unit].suffix, NULL);
}
