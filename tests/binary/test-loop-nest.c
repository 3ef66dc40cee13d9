#include "loop-nest.h"

/* A word is an instruction: - goes on, n pads, r returns, s is a switch's jump, and jN and bN jump
 * and branch to word N. The answer has the header of each one's innermost loop, or a dot. */
static const struct {
  const char *name, *code, *headers;
} cases[] = {
  { "simple", "- - b1 r", ".11." },
  { "at-the-start", "- b0 r", "00." },
  { "nested", "- - - b2 b1 r", ".1221." },
  { "siblings", "- b0 - b2 r", "0022." },
  { "entered-at-its-test", "j2 - - b1 r", ".222." },
  { "backward-jump-that-is-no-loop", "b3 - r - j1", "....." },
  { "block-out-of-line", "- b5 - b1 r - j2", ".111.11" },
  { "padding", "j2 n - b2 r n", "..22.." },
  { "two-entries", "b2 - - b1 r", ".222." },
  { "handler-that-rejoins", "- - b0 r - j1", "000..." },
  { "switch-in-a-loop", "- s - j1 n - j1 r", ".111111." },
  { "switches-in-a-row", "b3 s - - s r - j3", "........" },
  { "loop-in-a-case", "b2 s - s - - b5 r", ".....55." },
  { "second-switch-in-a-loop", "b2 s - b5 s - b2 r - j5", "..22222.22" },
};

enum {
  BASE = 0x1000
};

static void append(GArray *code, CalorFlow flow, guint64 target_address, gboolean is_padding)
{
  CalorInstruction instruction = { BASE + code->len, target_address, flow, 1,
                                   .is_padding = is_padding };
  g_array_append_val(code, instruction);
}

static void test_case(gconstpointer index)
{
  g_auto(GStrv) words = g_strsplit(cases[GPOINTER_TO_UINT(index)].code, " ", -1);
  g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(CalorInstruction));
  for (char **word = words; *word; word++) {
    char kind = **word;
    append(code,
           kind == 'r'          ? CALOR_FLOW_RETURN
           : kind == 'b'        ? CALOR_FLOW_BRANCH
           : strchr("js", kind) ? CALOR_FLOW_JUMP
                                : CALOR_FLOW_NEXT,
           (*word)[1] ? BASE + (*word)[1] - '0' : 0, kind == 'n');
  }
  g_auto(CalorLoopNest) nest = calor_loop_nest_find(code);
  g_autofree char *headers = g_strnfill(code->len, '.');
  for (guint i = 0; i < code->len; i++) {
    guint32 id = nest.of_instruction[i];
    if (id != 0)
      headers[i] = (char)('0' + g_array_index(nest.loops, CalorMachineLoop, id).header);
  }
  g_assert_cmpstr(headers, ==, cases[GPOINTER_TO_UINT(index)].headers);
}

/* Neither the stack nor the time may grow with the depth for each instruction. */
static void test_deep_nest(void)
{
  const guint depth = 100000;
  g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(CalorInstruction));
  for (guint i = 0; i < depth; i++)
    append(code, CALOR_FLOW_NEXT, 0, FALSE);
  for (guint i = depth; i-- > 0;)
    append(code, CALOR_FLOW_BRANCH, BASE + i, FALSE);
  g_auto(CalorLoopNest) nest = calor_loop_nest_find(code);
  g_assert_cmpuint(nest.loops->len, ==, depth + 1);
  for (guint id = 1; id < depth; id++)
    g_assert_cmpuint(g_array_index(nest.loops, CalorMachineLoop, id).parent, ==, id + 1);
}

static void test_random_bytes(void)
{
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (guint round = 0; round < 200; round++) {
    guint8 bytes[500];
    for (gsize i = 0; i < sizeof bytes; i++)
      bytes[i] = g_rand_int(random);
    g_autoptr(GArray) code = calor_disassemble("x86_64", bytes, sizeof bytes, 0, FALSE);
    g_auto(CalorLoopNest) nest = calor_loop_nest_find(code);
    for (guint32 id = 1; id < nest.loops->len; id++) {
      CalorMachineLoop loop = g_array_index(nest.loops, CalorMachineLoop, id);
      g_assert_cmpuint(nest.of_instruction[loop.header], ==, id);
      g_assert_true(loop.parent == 0 || loop.parent > id);
    }
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = g_strconcat("/loop-nest/", cases[i].name, NULL);
    g_test_add_data_func(path, GUINT_TO_POINTER(i), test_case);
  }
  g_test_add_func("/loop-nest/deep-nest", test_deep_nest);
  g_test_add_func("/loop-nest/random-bytes", test_random_bytes);
  return g_test_run();
}
