#include "symbol-name.h"

static const struct {
  const char *symbol, *name;
  const char *full_name; /* NULL when it is the name */
} cases[] = {
  { "", "" },
  { "work_", "work_" },
  { "work.isra.0.cold", "work" },
  { "work.constprop.0.part.12", "work" },
  { "work.lto_priv.3", "work" },
  { "work.llvm.1234567890", "work" },
  { "memcpy@@GLIBC_2.14", "memcpy" },
  { "runtime.main.func1", "runtime.main.func1" },
  { "work._omp_fn.10", "work" },
  { "work._omp_fn.1.cold", "work" },
  { "contained.0._omp_fn.1", "contained" },
  { ".omp_outlined..2", ".omp_outlined..2" },
  { "work.omp_outlined_debug__.3", "work" },
  { "work.omp_outlined.omp.reduction.reduction_func", "work" },
  { "work..omp_par.2", "work" },
  { "work.DIR.OMP.PARALLEL.LOOP.2.split", "work" },
  { "L_work2_17__par_loop0_2_0", "work2" },
  { "L__Z4worki_9__par_region1_2_1", "work", "work(int)" },
  { "_Z4worki._omp_fn.0", "work", "work(int)" },
  { "_ZN1a4workEi.isra.0", "a::work", "a::work(int)" },
  { "_Z3maxIiET_S0_S0_", "max<int>", "max<int>(int, int)" },
  { "_ZNK1AclEi", "A::operator()", "A::operator()(int) const" },
  { "_Z4nameB5cxx11v", "name", "name[abi:cxx11]()" },
  { "_ZN12_GLOBAL__N_14workEv", "(anonymous namespace)::work", "(anonymous namespace)::work()" },
  { "_ZZNK1A3runEiENKUlvE_clEv", "A::run::{lambda()#1}::operator()",
    "A::run(int) const::{lambda()#1}::operator()() const" },
  { "_ZZNK1AclEvENKUlvE_clEv", "A::operator()::{lambda()#1}::operator()",
    "A::operator()() const::{lambda()#1}::operator()() const" },
  { "_ZNSt8functionIFviEE4swapERS1_", "std::function<void (int)>::swap",
    "std::function<void (int)>::swap(std::function<void (int)>&)" },
  { "_Z9cut", "_Z9cut" },
  { "_ZN4grid4Cell5relax17h0123456789abcdefE.llvm.42", "grid::Cell::relax" },
  { "_RNvCs1234_5names4main", "names::main" },
  { "__grid_MOD_relax", "grid::relax" },
  { "__grid_MOD_relax._omp_fn.0", "grid::relax" },
  { "contained.0", "contained" },
};

static void test_known_symbols(void)
{
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_auto(CalorName) names = { 0 };

    calor_name_from_symbol(&names, cases[i].symbol, FALSE);
    g_assert_cmpstr(names.name, ==, cases[i].name);
    g_assert_cmpstr(names.full_name, ==, cases[i].full_name ? cases[i].full_name : cases[i].name);
  }
}

static void test_fortran_underscore(void)
{
  g_auto(CalorName) external = { 0 }, program = { 0 };

  calor_name_from_symbol(&external, "dgemm_._omp_fn.0", TRUE);
  calor_name_from_symbol(&program, "MAIN__", TRUE);
  g_assert_cmpstr(external.name, ==, "dgemm");
  g_assert_cmpstr(program.name, ==, "MAIN__");
}

static void test_long_template_instance(void)
{
  g_autoptr(GString) symbol = g_string_new("_Z4workI");
  g_auto(CalorName) names = { 0 };

  while (symbol->len < 4000)
    g_string_append(symbol, "8Argument");
  g_string_append(symbol, "Evv");
  g_assert_true(calor_name_from_symbol(&names, symbol->str, FALSE));
  g_assert_true(g_str_has_prefix(names.name, "work<Argument, "));
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/symbol-name/known-symbols", test_known_symbols);
  g_test_add_func("/symbol-name/fortran-underscore", test_fortran_underscore);
  g_test_add_func("/symbol-name/long-template-instance", test_long_template_instance);
  return g_test_run();
}
