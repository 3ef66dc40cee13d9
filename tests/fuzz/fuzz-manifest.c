/* The manifest of a result that is otherwise sound. */
#include "fuzz.h"
#include "made-result.h"
#include "read-result.h"
#include "stored-names.h"

#include <glib/gstdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  static const MadeResult sound = { "3 t0 main:1;f:2+g:3\n2 t1 main:2 | wait mutex a 0\n",
                                    .source = "a\nb\nc\n" };
  g_autofree char *origin = g_get_current_dir();
  g_autoptr(GBytes) all = g_bytes_new_static(data, size);
  const char *dir = fuzz_fresh_dir();

  g_assert_cmpint(g_chdir(dir), ==, 0);
  g_autofree char *made = made_result_write(sound);
  g_assert_cmpint(g_rename(made, "r"), ==, 0);
  g_free(fuzz_write("r/" CALOR_MANIFEST_FILE, data, size));
  fuzz_read_result(dir, g_bytes_hash(all));
  g_assert_cmpint(g_chdir(origin), ==, 0);
  return 0;
}
