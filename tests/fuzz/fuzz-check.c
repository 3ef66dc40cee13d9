/* What Helgrind or ThreadSanitizer has written. */
#include "check/helgrind-xml.h"
#include "check/sanitizer-log.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  g_autoptr(GPtrArray) findings =
      g_ptr_array_new_with_free_func((GDestroyNotify)calor_finding_free);
  g_autoptr(CalorHelgrindXml) xml = calor_helgrind_xml_new(findings);
  g_autoptr(CalorSanitizerLog) log = calor_sanitizer_log_new(findings, 1);
  g_autofree char *copy = g_memdup2(data, size);

  calor_sanitizer_log_feed(log, copy, size);
  calor_helgrind_xml_feed(xml, copy, size);
  calor_helgrind_xml_feed(xml, NULL, 0);
  for (guint i = 0; i < findings->len; i++) {
    const CalorFinding *finding = findings->pdata[i];
    g_assert_cmpuint(finding->spots->len, >, 0);
    g_assert_cmpuint(finding->spots->len, <=, CALOR_FINDING_MAX_SPOTS);
    g_assert_true(g_utf8_validate(finding->message, -1, NULL));
  }
  return 0;
}
