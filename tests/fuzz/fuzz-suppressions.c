/* A file of suppressions is refused, or gives rules that know their places in it. The target
 * "result" holds such rules against problems. */
#include "fuzz.h"
#include "problems/suppression.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  fuzz_fresh_dir();

  g_autofree char *path = fuzz_write(CALOR_PROJECT_SUPPRESSIONS, data, size);
  g_autoptr(GError) error = NULL;
  g_autoptr(CalorSuppressionFile) file = calor_suppression_file_read(path, &error);
  gsize end = 0;

  g_assert_true((file != NULL) != (error != NULL));
  g_assert_true(file || g_utf8_validate(error->message, -1, NULL));
  for (guint i = 0; file && i < file->rules->len; i++) {
    const CalorSuppression *rule = file->rules->pdata[i];
    g_assert_cmpuint(rule->start, >=, end);
    end = rule->end;
    g_assert_cmpuint(end, >, rule->start);
    g_assert_cmpuint(end, <=, strlen(file->text));
    calor_suppression_is_mark(rule);
  }
  return 0;
}
