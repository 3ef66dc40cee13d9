#include "disassembler.h"

static const struct {
  const char *bytes;
  guint8 size;
  const char *text;
  CalorFlow flow;
  guint64 target_address;
} cases[] = {
  { "\xf2\x0f\x59\xc1", 4, "mulsd xmm0, xmm1" },
  { "\xe8\xfb\x00\x00\x00", 5, "call 0x1100", CALOR_FLOW_CALL, 0x1100 },
  { "\xff\x25\xfa\x0f\x00\x00", 6, "jmp [0x2000]", CALOR_FLOW_JUMP, 0x2000 },
  { "\xff\xd0", 2, "call rax", CALOR_FLOW_CALL },
  { "\x64\xff\x14\x25\x10\x00\x00\x00", 8, "call fs:[0x10]", CALOR_FLOW_CALL },
  { "\x75\xfe", 2, "jnz 0x1000", CALOR_FLOW_BRANCH, 0x1000 },
  { "\x0f\x0b", 2, "ud2", CALOR_FLOW_RETURN },
  { "\xf3\x90", 2, "pause" },
  { "\x66\x0f\xae\xf7", 4, "tpause edi" },
  { "\x62\xf1\xfd\x48\x58\xc1", 6, "vaddpd zmm0, zmm0, zmm1" },
  { "\xe8", 1, "(bad)" },
};

static void test_known_instructions(void)
{
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GArray) code =
        calor_disassemble("x86_64", (const guint8 *)cases[i].bytes, cases[i].size, 0x1000, TRUE);
    const CalorInstruction *instruction = &g_array_index(code, CalorInstruction, 0);

    g_assert_cmpuint(code->len, ==, 1);
    g_assert_cmpstr(instruction->text, ==, cases[i].text);
    g_assert_cmpint(instruction->flow, ==, cases[i].flow);
    g_assert_cmphex(instruction->target_address, ==, cases[i].target_address);
    g_assert_cmpint(instruction->is_spin_hint, ==, strstr(cases[i].text, "pause") != NULL);
    g_assert_cmpint(calor_code_may_spin((const guint8 *)cases[i].bytes, cases[i].size), ==,
                    instruction->is_spin_hint);
  }
  g_assert_null(calor_disassemble("aarch64", (const guint8 *)"", 1, 0, TRUE));
}

static const struct {
  const char *bytes, *mnemonic;
  CalorArithmetic arithmetic;
} arithmetics[] = {
  { "\xd8\xc1", "fadd", CALOR_ARITHMETIC_SCALAR },
  { "\xf2\x0f\x51\xc1", "sqrtsd", CALOR_ARITHMETIC_SCALAR },
  { "\xc4\xe2\xf1\xb9\xc2", "vfmadd231sd", CALOR_ARITHMETIC_SCALAR },
  { "\x62\xe1\xff\x08\x58\xc1", "vaddsd", CALOR_ARITHMETIC_SCALAR },
  { "\x0f\x59\xc1", "mulps", CALOR_ARITHMETIC_PACKED_128 },
  { "\xc5\xf9\x5e\xc1", "vdivpd", CALOR_ARITHMETIC_PACKED_128 },
  { "\xc4\xe2\xf5\xb8\xc2", "vfmadd231pd", CALOR_ARITHMETIC_PACKED_256 },
  { "\x62\xe1\xfd\x28\x58\xc1", "vaddpd", CALOR_ARITHMETIC_PACKED_256 },
  { "\x62\xf1\xfd\x48\x58\xc1", "vaddpd", CALOR_ARITHMETIC_PACKED_512 },
  { "\xd9\xc1", "fld" },
  { "\x0f\x28\xc1", "movaps" },
  { "\xf2\x0f\x10\x07", "movsd" },
  { "\x0f\x57\xc0", "xorps" },
  { "\x0f\xc6\xc1\x01", "shufps" },
  { "\x66\x0f\xfe\xc1", "paddd" },
  { "\x66\x0f\x2f\xc1", "comisd" },
  { "\xf2\x0f\x2a\xc0", "cvtsi2sd" },
};

static void test_arithmetic(void)
{
  for (gsize i = 0; i < G_N_ELEMENTS(arithmetics); i++) {
    const char *bytes = arithmetics[i].bytes;
    g_autoptr(GArray) code =
        calor_disassemble("x86_64", (const guint8 *)bytes, strlen(bytes), 0, TRUE);
    const CalorInstruction *instruction = &g_array_index(code, CalorInstruction, 0);

    g_assert_true(g_str_has_prefix(instruction->text, arithmetics[i].mnemonic));
    g_assert_cmpint(instruction->arithmetic, ==, arithmetics[i].arithmetic);
  }
}

static void test_covers_every_byte(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  guint8 bytes[20000];
  guint64 next = 0;

  for (gsize i = 0; i < sizeof bytes; i++)
    bytes[i] = g_rand_int(random);

  g_autoptr(GArray) code = calor_disassemble("x86_64", bytes, sizeof bytes, 0, TRUE);
  for (guint i = 0; i < code->len; i++) {
    const CalorInstruction *instruction = &g_array_index(code, CalorInstruction, i);
    g_assert_cmpuint(instruction->elf_address, ==, next);
    g_assert_cmpstr(instruction->text, !=, "");
    next += instruction->size;
  }
  g_assert_cmpuint(next, ==, sizeof bytes);
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/disassembler/known-instructions", test_known_instructions);
  g_test_add_func("/disassembler/arithmetic", test_arithmetic);
  g_test_add_func("/disassembler/covers-every-byte", test_covers_every_byte);
  return g_test_run();
}
