#include "code/source-blocks.h"

/* The lines that hold an @ are those in a block. */
static const char *const cases[][2] = {
  { "a.c", "#pragma omp master\nf(@);\ng();\n" },
  { "a.c", "  #  pragma omp \\\n parallel master num_threads(2)\n{ @\n{ f(); } @\n} @\ng();" },
  { "a.c",
    "#pragma omp masked filter(1) // so\n{ /* } @\n*/ f(\"}\\\"\", '}'); // } @\n@ }\ng();" },
  { "a.c",
    "#pragma omp master\nif (a) @\nf(); @\nelse if (b) { @\n} else @\ng(); @\nelsewhere();" },
  { "a.c", "#pragma omp master\nfor (;;) @\nwhile (a) { @\n} @\ng();" },
  { "a.c", "#pragma omp master\ndo @\nf(); @\nwhile (@);\ng();" },
  { "a.c", "#pragma omp master\n#pragma omp critical @\n{ @\n} @\ng();" },
  { "a.c", "/*\n#pragma omp master\n*/ f();\n// #pragma omp master\ng();" },
  { "a.c", "#pragma omp master taskloop\nfor (;;) {}\n#pragma omp single\nmaster();" },
  { "a.c", "#pragma omp master\nf(@);\ng();\n#pragma omp master\n{ @ \"" },
  { "a.cpp", "#pragma omp master\nf(1'000, [] { @\ng(); }, R\"x(;\" @\n)x\"); @\ng();" },
  { "a.cpp", "#pragma omp master\ntry { @\n} catch (...) { @\n} @\ng();" },
  { "a.f90", "  !$OMP MASTER\n@\n@\n  !$omp end master\nx = 1\n! !$omp master\ny\n" },
  { "a.F90", "!$omp parallel masked &\n!$omp num_threads(2) @\n@\n!$omp end parallel masked\nx" },
  { "a.f", "C$OMP MASTER\n@\n*$OMP ENDMASTER\nx\n" },
  { "a.f90", "!$omp master taskloop\nx\n!$omp end master taskloop\n" },
};

static void test_masters(void)
{
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *text = g_strdelimit(g_strdup(cases[i][1]), "@", ' ');
    g_autoptr(GArray) blocks = calor_source_blocks_scan(cases[i][0], text, CALOR_BLOCK_MASTER);
    g_auto(GStrv) lines = g_strsplit(cases[i][1], "\n", -1);
    g_test_message("%s", cases[i][1]);
    for (guint number = 1; lines[number - 1] != NULL; number++)
      g_assert_cmpint(calor_source_blocks_find(blocks, number) != NULL, ==,
                      strchr(lines[number - 1], '@') != NULL);
  }
}

/* The last text has, for each line, the line of its innermost loop statement. */
static const char *const loop_cases[][3] = {
  { "a.c", "for (;;)\nwhile (a) {\n}\nf(\"for\");\ndo {\nf();\n} while (a);", "1220557" },
  { "a.c", "f();\n#pragma omp parallel \\\nfor\nfor (;;) {\nfor (;;) f();\n}\nforty();",
    "0444540" },
  { "a.rs", "for i in 0..n {\n}\nloop { f() }", "000" },
  { "a.f90", "!$omp do\ndo i = 1, n\nin: DO\ndone = 1\nenddo in\nend do\n!$omp end do\ndo = 1",
    "22333200" },
  { "a.f", "  do 10 i = 1, n\n  do 10 j = 1, n\n10 continue\n  do k = 1, 2; x = 1; end do\n  x",
    "12240" },
};

static void test_loops(void)
{
  for (gsize i = 0; i < G_N_ELEMENTS(loop_cases); i++) {
    g_autoptr(GArray) loops =
        calor_source_blocks_scan(loop_cases[i][0], loop_cases[i][1], CALOR_BLOCK_LOOP);
    g_autofree char *found = g_strdup(loop_cases[i][2]);
    for (guint number = 1; number <= strlen(found); number++) {
      const CalorSourceBlock *loop = calor_source_blocks_find(loops, number);
      found[number - 1] = (char)('0' + (loop != NULL ? loop->line : 0));
    }
    g_assert_cmpstr(found, ==, loop_cases[i][2]);
  }
}

static void test_random_text(void)
{
  static const char *const words[] = {
    "for",         "do", "if", "else", "try", "(",      ")",
    "{",           "}",  ";",  "\"",   "'",   "R\"",    "/*",
    "//",          "\\", "\n", "\n",   "10",  "end do", "#pragma omp master",
    "!$omp master"
  };
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (guint round = 0; round < 400; round++) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < 200; i++)
      g_string_append_printf(text, " %s", words[g_rand_int(random) % G_N_ELEMENTS(words)]);
    g_autoptr(GArray) blocks =
        calor_source_blocks_scan(round & 2 ? "a.c" : "a.f", text->str, round & 1);
    for (guint i = 0; i < blocks->len; i++)
      g_assert_cmpuint(g_array_index(blocks, CalorSourceBlock, i).parent, <=, i);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/source-blocks/masters", test_masters);
  g_test_add_func("/source-blocks/loops", test_loops);
  g_test_add_func("/source-blocks/random-text", test_random_text);
  return g_test_run();
}
