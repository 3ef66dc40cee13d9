/* A recording of perf or folded stacks. It is refused, or gives a result whose stream is whole. */
#include "fuzz.h"
#include "import/importer.h"
#include "stream-reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
  g_autofree char *pattern = g_build_filename(fuzz_fresh_dir(), "r", NULL);
  g_autoptr(GInputStream) input = g_memory_input_stream_new_from_data(data, (gssize)size, NULL);
  const char *const none[] = { NULL };
  const CalorImportOptions options = { "input", pattern, size % 2 ? 1000 : 0, none, none, none };
  g_autoptr(GError) error = NULL;
  g_autofree char *dir = calor_import_stream(&options, input, &error);

  if (!dir) {
    g_assert_nonnull(error);
    g_assert_false(g_file_test(pattern, G_FILE_TEST_EXISTS));
    return 0;
  }

  g_autoptr(GPtrArray) paths = calor_stream_list(dir, NULL);
  g_autoptr(CalorStream) stream = calor_stream_read(paths->pdata[0], NULL);
  g_assert_false(stream->faults.is_cut);
  g_assert_true(stream->has_ended);
  return 0;
}
