#include "master-lines.h"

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

static void test_blocks(void)
{
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *text = g_strdelimit(g_strdup(cases[i][1]), "@", ' ');
    g_autoptr(GByteArray) marks = calor_master_lines_scan(cases[i][0], text);
    g_auto(GStrv) lines = g_strsplit(cases[i][1], "\n", -1);
    g_test_message("%s", cases[i][1]);
    for (guint number = 1; lines[number - 1] != NULL; number++)
      g_assert_cmpint(number < marks->len && marks->data[number], ==,
                      strchr(lines[number - 1], '@') != NULL);
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/master-lines/blocks", test_blocks);
  return g_test_run();
}
