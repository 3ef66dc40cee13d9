/* Stands in for report-otf2.c in a build without that library. */
#include "report-types.h"

gboolean calor_otf2_report_prepare(CalorReport *report, GError **error)
{
  g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                      "this calor was built without the OTF2 library; read the result with one "
                      "that has it, or install OTF2 3 (libotf2-trace-dev on Debian) and build with "
                      "-Dotf2=enabled");
  return FALSE;
}
