#include "format.h"

CalorNumberText calor_number_format(double number, CalorUnit unit)
{
  CalorNumberText formatted = { "" };
  if (!isfinite(number))
    return formatted;

  /* A difference that rounds to nothing has no sign. */
  if (unit != CALOR_UNIT_NUMBER && fabs(number) <= (unit == CALOR_UNIT_BYTES ? 0.5 : 0.5e-6))
    number = 0;
  gboolean is_whole =
      unit == CALOR_UNIT_BYTES
      || ((unit == CALOR_UNIT_COUNT || unit == CALOR_UNIT_ID) && number == rint(number));
  const char *format = is_whole ? "%.0f" : unit == CALOR_UNIT_NUMBER ? "%.15g" : "%.6f";
  g_ascii_formatd(formatted.text, sizeof formatted.text, fabs(number) < 1e20 ? format : "%.17g",
                  number);
  return formatted;
}
