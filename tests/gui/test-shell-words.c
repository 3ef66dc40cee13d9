#include "shell-words.h"

static void test_split(void)
{
  static const struct {
    const char *text, *words[5];
  } cases[] = {
    { "  " },
    { "a  b", { "a", "b" } },
    { "'a b' \"c 'd'\" ''", { "a b", "c 'd'", "" } },
    { "a\\ b x'y z'\"w\"", { "a b", "xy zw" } },
    { "#1 $HOME * é", { "#1", "$HOME", "*", "é" } },
    { "\"\\\"\\n\" end\\", { "\"\\n", "end\\" } },
  };

  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(GStrv) words = calor_words_split(cases[i].text, NULL);

    g_assert_cmpstrv(words, cases[i].words);
  }
}

static void test_open_quote(void)
{
  g_autoptr(GError) error = NULL;

  g_assert_null(calor_words_split("it's", &error));
  g_assert_nonnull(strstr(error->message, "not closed"));
}

static void test_round_trip(void)
{
  static const char alphabet[] = "a '\"\\#$\n=~-";
  g_autoptr(GRand) random = g_rand_new_with_seed(1);

  for (guint round = 0; round < 2000; round++) {
    char texts[3][6] = { 0 };
    const char *words[] = { texts[0], texts[1], texts[2], NULL };

    for (guint i = 0; i < G_N_ELEMENTS(texts) * 5; i++)
      texts[i / 5][i % 5] = alphabet[g_rand_int_range(random, 0, sizeof alphabet)];

    g_autofree char *line = calor_words_join(words);
    g_auto(GStrv) ours = calor_words_split(line, NULL);
    g_auto(GStrv) of_shell = NULL;
    g_assert_true(g_shell_parse_argv(line, NULL, &of_shell, NULL));
    g_assert_cmpstrv(ours, words);
    g_assert_cmpstrv(of_shell, words);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/shell-words/split", test_split);
  g_test_add_func("/shell-words/open-quote", test_open_quote);
  g_test_add_func("/shell-words/round-trip", test_round_trip);
  return g_test_run();
}
