#include "path-rule.h"

static void assert_learns(const char *rules, const char *compiled, const char *found,
                          const char *expected)
{
  g_autoptr(GVariant) before = g_variant_parse(G_VARIANT_TYPE("a(ss)"), rules, NULL, NULL, NULL);
  g_autoptr(GVariant) after = g_variant_ref_sink(calor_path_rules_learn(before, compiled, found));
  g_autofree char *text = g_variant_print(after, FALSE);

  g_assert_cmpstr(text, ==, expected);
}

static void test_most_general_rule(void)
{
  assert_learns("[]", "/build/x/src/a.c", "/home/me/y/src/a.c", "[('/build/x', '/home/me/y')]");
  assert_learns("[]", "/b/mysrc/a.c", "/h/src/a.c", "[('/b/mysrc', '/h/src')]");
  assert_learns("[]", "/b/a.c", "/h/renamed_a.c", "[('/b/a.c', '/h/renamed_a.c')]");
  assert_learns("[]", "./libio/a.c", "/h/glibc/libio/a.c", "[('.', '/h/glibc')]");
}

static void test_no_side_is_empty(void)
{
  assert_learns("[]", "/src/a.c", "/home/me/src/a.c", "[('/src', '/home/me/src')]");
  assert_learns("[]", "/home/me/src/a.c", "/src/a.c", "[('/home/me/src', '/src')]");
  assert_learns("[]", "a.c", "/h/a.c", "[('a.c', '/h/a.c')]");
}

static void test_newest_is_first_and_once(void)
{
  assert_learns("[('/o', '/p'), ('/b', '/h'), ('/b', '/g')]", "/b/a.c", "/h/a.c",
                "[('/b', '/h'), ('/o', '/p'), ('/b', '/g')]");
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/path-rule/most-general-rule", test_most_general_rule);
  g_test_add_func("/path-rule/no-side-is-empty", test_no_side_is_empty);
  g_test_add_func("/path-rule/newest-is-first-and-once", test_newest_is_first_and_once);
  return g_test_run();
}
