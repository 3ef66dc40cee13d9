/* Runs a fuzz target on each file of its corpus as a test, where there is no libFuzzer. */
#include "fuzz.h"

static void replay(gconstpointer path)
{
  g_autofree char *bytes = NULL;
  gsize size = 0;

  g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
  /* With no terminator, so that a read past the end shows. */
  g_autofree guint8 *exact = g_memdup2(bytes, MAX(size, 1));
  g_assert_cmpint(LLVMFuzzerTestOneInput(exact, size), ==, 0);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_assert_cmpint(argc, ==, 2);
  fuzz_is_replay = TRUE;

  g_autofree char *corpus = g_canonicalize_filename(argv[1], NULL);
  g_autoptr(GDir) dir = g_dir_open(corpus, 0, NULL);
  g_assert_nonnull(dir);
  for (const char *name; (name = g_dir_read_name(dir));) {
    g_autofree char *test = g_strconcat("/corpus/", name, NULL);
    g_test_add_data_func_full(test, g_build_filename(corpus, name, NULL), replay, g_free);
  }
  return g_test_run();
}
