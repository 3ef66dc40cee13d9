#include "path-rule.h"

/* The length of the names that both paths end with. Each keeps at least one name, since a rule with
 * an empty side would apply to every file. */
static gsize shared_tail_length(const char *first, const char *second)
{
  gsize first_length = strlen(first), second_length = strlen(second), tail = 0;

  for (gsize i = 1; i < first_length && i < second_length; i++) {
    if (first[first_length - i] != second[second_length - i])
      break;
    if (first[first_length - i] == '/')
      tail = i;
  }
  return tail;
}

GVariant *calor_path_rules_learn(GVariant *rules, const char *compiled, const char *found)
{
  gsize tail = shared_tail_length(compiled, found);
  g_autofree char *from = g_utf8_make_valid(compiled, strlen(compiled) - tail);
  g_autofree char *to = g_utf8_make_valid(found, strlen(found) - tail);
  GVariantBuilder learnt = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(ss)"));
  const char *old_from, *old_to;
  GVariantIter iter;

  g_variant_builder_add(&learnt, "(ss)", from, to);
  g_variant_iter_init(&iter, rules);
  while (g_variant_iter_next(&iter, "(&s&s)", &old_from, &old_to)) {
    if (!g_str_equal(old_from, from) || !g_str_equal(old_to, to))
      g_variant_builder_add(&learnt, "(ss)", old_from, old_to);
  }
  return g_variant_builder_end(&learnt);
}

CalorPathRule *calor_path_rules_unpack(GVariant *rules)
{
  CalorPathRule *unpacked = g_new(CalorPathRule, g_variant_n_children(rules));

  for (gsize i = 0; i < g_variant_n_children(rules); i++)
    g_variant_get_child(rules, i, "(&s&s)", &unpacked[i].from, &unpacked[i].to);
  return unpacked;
}
