/* Writes a generated result, for benchmarks. */
#include "generated-result.h"
#include "result-dir.h"

#include <stdio.h>

int main(int argc, char **argv)
{
  guint64 sizes[3] = { 0 };
  gboolean is_valid = argc == 5 || (argc == 6 && g_str_equal(argv[5], "phases"));
  for (int i = 0; is_valid && i < 3; i++)
    is_valid = g_ascii_string_to_unsigned(argv[i + 2], 10, 1, i == 1 ? 100000 : G_MAXINT32,
                                          &sizes[i], NULL);
  if (!is_valid || sizes[2] > sizes[0]) {
    fprintf(stderr, "usage: generate-result DIR SAMPLES THREADS STACKS [phases], with up to 100000 "
                    "threads and no more stacks than samples\n");
    return 1;
  }
  g_autoptr(GError) error = NULL;
  if (!calor_result_dir_claim(argv[1], &error)) {
    fprintf(stderr, "generate-result: %s\n", error->message);
    return 1;
  }
  generated_result_write(argv[1], (GeneratedResult){ sizes[0], sizes[1], sizes[2], argc == 6 });
  return 0;
}
