/* The three sources of rules, each by itself: expressions, CFI, and the code. */
#include "own-process.h"

#include "cfi-expression.h"
#include "instruction-x86_64.h"
#include "unwind-table.h"

#include <dwarf.h>

#define OPS(...)                                                                                   \
  (const Dwarf_Op[]){ __VA_ARGS__ }, sizeof((const Dwarf_Op[]){ __VA_ARGS__ }) / sizeof(Dwarf_Op)

static const guint64 memory[] = { 0x1122334455667788, 42 };
static const CalorStackCopy memory_copy = { 0x1000, (const guint8 *)memory, sizeof memory };
static const CalorFrameState state = {
  .registers.values = { [CALOR_REGISTER_SP] = 0x1000, [CALOR_REGISTER_IP] = 0x40b },
  .known = 1 << CALOR_REGISTER_SP | 1 << CALOR_REGISTER_IP,
  .copies = &memory_copy,
  .n_copies = 1,
};

static void test_expressions(void)
{
  const struct {
    const Dwarf_Op *ops;
    gsize n_ops;
    CalorStep step;
    gint64 value;
  } cases[] = {
    /* The CFA in GNU ld's PLT. */
    { OPS({ DW_OP_breg7, 8 }, { DW_OP_breg16 }, { DW_OP_lit15 }, { DW_OP_and }, { DW_OP_lit11 },
          { DW_OP_ge }, { DW_OP_lit3 }, { DW_OP_shl }, { DW_OP_plus }),
      CALOR_STEP_DONE, 0x1010 },
    { OPS({ DW_OP_breg7, 8 }, { DW_OP_deref }, { DW_OP_plus_uconst, 8 }), CALOR_STEP_DONE, 50 },
    { OPS({ DW_OP_breg7 }, { DW_OP_deref_size, 2 }), CALOR_STEP_DONE, 0x7788 },
    { OPS({ DW_OP_lit1 }, { DW_OP_lit2 }, { DW_OP_lit7 }, { DW_OP_rot }, { DW_OP_drop },
          { DW_OP_minus }),
      CALOR_STEP_DONE, 6 },
    { OPS({ DW_OP_lit2 }, { DW_OP_consts, -8ULL }, { DW_OP_swap }, { DW_OP_div }), CALOR_STEP_DONE,
      -4 },
    { OPS({ DW_OP_lit5 }, { DW_OP_lit1, .offset = 1 }, { DW_OP_bra, 1, .offset = 2 },
          { DW_OP_neg, .offset = 5 }),
      CALOR_STEP_DONE, 5 },
    { OPS({ DW_OP_breg7, 9 }, { DW_OP_deref }), CALOR_STEP_NOT_COPIED },
    { OPS({ DW_OP_breg7, -8ULL }, { DW_OP_deref }), CALOR_STEP_INVALID },
    { OPS({ DW_OP_breg3 }), CALOR_STEP_INVALID },
    { OPS({ DW_OP_lit1 }, { DW_OP_lit0 }, { DW_OP_div }), CALOR_STEP_INVALID },
    { OPS({ DW_OP_skip, -3ULL }), CALOR_STEP_INVALID },
    { OPS({ DW_OP_plus }), CALOR_STEP_INVALID },
  };

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    CalorCfiValue result = { 0 };
    g_assert_cmpint(calor_cfi_evaluate(cases[i].ops, cases[i].n_ops, &state, 0, &result), ==,
                    cases[i].step);
    g_assert_cmpint((gint64)result.value, ==, cases[i].value);
  }
}

static void test_random_expressions(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  static const guint64 numbers[] = { 0, 1, 7, 64, 0x1008, -1ULL, -4ULL, 1ULL << 63 };
  guint n_done = 0;

  for (guint round = 0; round < 200000; round++) {
    Dwarf_Op ops[5];
    CalorCfiValue result;

    for (guint i = 0; i < G_N_ELEMENTS(ops); i++)
      ops[i] =
          (Dwarf_Op){ i < 3 ? DW_OP_constu : (guint8)g_rand_int_range(random, 0, DW_OP_lo_user),
                      numbers[g_rand_int(random) % G_N_ELEMENTS(numbers)], .offset = i };
    n_done += calor_cfi_evaluate(ops, G_N_ELEMENTS(ops), &state, 0, &result) == CALOR_STEP_DONE;
  }
  g_assert_cmpuint(n_done, >, 1000);
}

/* The compiler's own CFI is the truth that reading the code is held against. */
static void test_code_agrees_with_cfi(void)
{
  const CalorCodeRange *glib = find_own_code(GPOINTER_TO_SIZE(g_hash_table_new), NULL);
  guint n_compared = 0, n_found = 0, n_wrong = 0, n_seen = 0;
  CalorDecodedInstruction instruction;
  gboolean follows_call = FALSE;

  for (guint64 at = glib->runtime_start - glib->bias; at < glib->runtime_end - glib->bias;) {
    if (!calor_instruction_decode(glib->module, at, &instruction)) {
      at++;
      continue;
    }
    CalorLookupFlags flags = follows_call ? CALOR_LOOKUP_RETURN_ADDRESS : 0;
    if (n_seen++ % (g_test_thorough() ? 1 : 37) == 0
        && (follows_call || instruction.info.mnemonic != ZYDIS_MNEMONIC_NOP)) {
      CalorUnwindRule truth = calor_unwind_table_lookup(glib->table, at, flags);
      CalorUnwindRule read =
          calor_unwind_table_lookup(glib->table, at, flags | CALOR_LOOKUP_IGNORE_CFI);
      if (truth.is_from_cfi && truth.kind == CALOR_RULE_SLOTS) {
        gboolean is_found = read.kind == CALOR_RULE_SLOTS && !read.is_doubtful;
        n_compared++;
        n_found += is_found;
        if (is_found && read.cfa_register == truth.cfa_register
            && read.cfa_offset != truth.cfa_offset) {
          g_test_message("at %#lx the CFA is at %ld, not %ld", at, truth.cfa_offset,
                         read.cfa_offset);
          n_wrong++;
        }
      }
    }
    follows_call = instruction.info.mnemonic == ZYDIS_MNEMONIC_CALL;
    at = instruction.next_elf_address;
  }
  g_test_message("of %u rules, %u were found and %u are wrong", n_compared, n_found, n_wrong);
  g_assert_cmpuint(n_compared, >, 1000);
  g_assert_cmpuint(n_found, >, n_compared * 9 / 10);
  g_assert_cmpuint(n_wrong, <=, n_compared / 1000);
}

static void test_damaged_files(void)
{
  const CalorCodeRange *own = find_own_code(GPOINTER_TO_SIZE(test_damaged_files), NULL);
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  gsize size = 0;
  const guint8 *original = g_bytes_get_data(calor_elf_file_bytes(own->module), &size);
  guint64 text = own->runtime_start - own->bias, text_size = own->runtime_end - own->runtime_start;
  guint n_rules = 0;

  for (guint round = 0; round < 40; round++) {
    guint8 *content = g_memdup2(original, size);
    g_autoptr(GBytes) bytes = g_bytes_new_take(content, size);

    for (gsize i = 0; i < size / 500; i++)
      content[g_rand_int(random) % size] = (guint8)g_rand_int(random);
    g_autoptr(CalorElfFile) file = calor_elf_file_new_from_bytes(bytes, "/damaged", NULL);
    if (!file)
      continue;
    CalorUnwindTable *table = calor_unwind_table_new(file, NULL);
    for (guint i = 0; i < 100; i++) {
      CalorUnwindRule rule =
          calor_unwind_table_lookup(table, text + g_rand_int(random) % text_size, 0);
      CalorFrameState caller = state;
      calor_unwind_rule_apply(&rule, &state, &caller);
      n_rules += rule.is_from_cfi;
    }
    calor_unwind_table_free(table);
  }
  g_assert_cmpuint(n_rules, >, 100);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  read_own_mappings();
  g_test_add_func("/rules/expressions", test_expressions);
  g_test_add_func("/rules/random-expressions", test_random_expressions);
  g_test_add_func("/rules/code-agrees-with-cfi", test_code_agrees_with_cfi);
  g_test_add_func("/rules/damaged-files", test_damaged_files);
  return g_test_run();
}
