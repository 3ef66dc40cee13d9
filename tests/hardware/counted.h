/* Descriptions for made-result.h of what a processor with counters would have stored. */
#pragma once

#include "made-result.h"

#define COUNTED_ZEN_5 .cpu_vendor = "AuthenticAMD", .cpu_family = 26, .cpu_model = 2
#define COUNTED_INTEL(model) .cpu_vendor = "GenuineIntel", .cpu_family = 6, .cpu_model = (model)

/* `counts` is "EVENT THOUSANDS ...". Each thousand is a sample, and the stack gets 100 ms. */
static inline void add_counts(GString *text, const char *stack, const char *counts)
{
  g_auto(GStrv) words = g_strsplit(counts, " ", -1);
  g_string_append_printf(text, "100 %s\n", stack);
  for (char **word = words; *word != NULL; word += 2) {
    for (gint64 i = g_ascii_strtoll(word[1], NULL, 10); i > 0; i--)
      g_string_append_printf(text, "0 %s | event event-sample event %s 1000\n", stack, word[0]);
  }
}

/* Of 1,600 slots in each: `chase` waits for memory, and `decide` mispredicts. */
static inline char *zen_5_pipeline(void)
{
  GString *text = g_string_new(NULL);
  add_counts(text, "main;chase",
             "ls_not_halted_cyc 200 ex_ret_instr 100 ex_ret_ops 160 de_src_op_disp.all 176 "
             "de_no_dispatch_per_slot.no_ops_from_frontend 144 "
             "de_no_dispatch_per_slot.no_ops_from_frontend:c=8 10 "
             "de_no_dispatch_per_slot.backend_stalls 1280 ex_no_retire.not_complete 100 "
             "ex_no_retire.load_not_complete 90 ex_ret_brn 100 ex_ret_brn_misp 1");
  add_counts(text, "main;decide",
             "ls_not_halted_cyc 200 ex_ret_instr 400 ex_ret_ops 480 de_src_op_disp.all 1120 "
             "de_no_dispatch_per_slot.no_ops_from_frontend 320 "
             "de_no_dispatch_per_slot.no_ops_from_frontend:c=8 30 "
             "de_no_dispatch_per_slot.backend_stalls 160 ex_no_retire.not_complete 20 "
             "ex_no_retire.load_not_complete 10 ex_ret_brn 100 ex_ret_brn_misp 19 "
             "bp_redirects.resync 1 ex_ret_ucode_ops 16");
  add_counts(text, "main;rare",
             "ls_not_halted_cyc 2 ex_ret_instr 2 de_no_dispatch_per_slot.smt_contention 1");
  return g_string_free(text, FALSE);
}
