/* Holds the tables of processors against libpfm4, which encodes the events of absent ones too. */
#include "cpus/formula.h"
#include "cpus/processor.h"
#include "event-plan.h"

#include <perfmon/pfmlib.h>

/* Event, unit mask, edge, counter mask, and AMD's high bits of the event. */
#define SELECTING 0xfff04ffffU

static const char *const analyses[] = { "uarch-exploration", "memory-access", "hpc-performance" };

/* libpfm4 writes a colon for the first dot. FALSE for an event that it has under another name. */
static gboolean encode(const char *pmu, const char *name, guint64 *config)
{
  g_autofree char *spelled = g_strdup_printf("%s::%s", pmu, name);
  pfm_pmu_encode_arg_t encoding = { .size = sizeof encoding };
  if (pfm_get_os_event_encoding(spelled, PFM_PLM3, PFM_OS_NONE, &encoding) != PFM_SUCCESS)
    return FALSE;
  *config = encoding.codes[0] & SELECTING;
  free(encoding.codes);
  return TRUE;
}

static const char *libpfm_name(const char *name)
{
  static const char *const names[][2] = {
    { "CPU_CLK_UNHALTED.THREAD", "CPU_CLK_UNHALTED.THREAD_P" },
    { "INST_RETIRED.ANY", "INST_RETIRED.ANY_P" },
    { "IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV.CORE",
      "IDQ_UOPS_NOT_DELIVERED.CYCLES_0_UOPS_DELIV_CORE" },
    { "ls_not_halted_cyc", "CYCLES_NOT_IN_HALT" },
    { "ex_ret_instr", "RETIRED_INSTRUCTIONS" },
    { "ex_ret_ops", "RETIRED_OPS" },
    { "ex_ret_brn", "RETIRED_BRANCH_INSTRUCTIONS" },
    { "ex_ret_brn_misp", "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED" },
    { "ex_ret_ucode_ops", "RETIRED_UCODE_OPS" },
    { "resyncs_or_nc_redirects", "RESYNCS" },
    { "de_no_dispatch_per_slot.no_ops_from_frontend", "DISPATCH_STALLS_1.FE_NO_OPS" },
    { "de_no_dispatch_per_slot.backend_stalls", "DISPATCH_STALLS_1.BE_STALLS" },
    { "de_no_dispatch_per_slot.smt_contention", "DISPATCH_STALLS_1.SMT_CONTENTION" },
    { "ls_dmnd_fills_from_sys.local_l2", "DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM.LCL_L2" },
    { "ls_dmnd_fills_from_sys.dram_io_near", "DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM.DRAM_IO_NEAR" },
    { "ls_dmnd_fills_from_sys.dram_io_far", "DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM.DRAM_IO_FAR" },
  };
  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    if (g_str_equal(names[i][0], name))
      return names[i][1];
  }
  return name;
}

static void test_encodings(void)
{
  static const char *const processors[][2] = {
    { "GenuineIntel-6-5E", "skl" }, { "GenuineIntel-6-55-7", "skx" },
    { "GenuineIntel-6-7E", "icl" }, { "GenuineIntel-6-6A", "icx" },
    { "GenuineIntel-6-8F", "spr" }, { "AuthenticAMD-25-11", "amd64_fam19h_zen4" },
  };
  for (guint p = 0; p < G_N_ELEMENTS(processors); p++) {
    guint n_events = 0, n_checked = 0;
    for (guint a = 0; a < G_N_ELEMENTS(analyses); a++) {
      g_autoptr(GArray) plan = calor_event_plan(analyses[a], processors[p][0]);
      for (guint i = 0; i < plan->len; i++, n_events++) {
        const CalorPlannedEvent *event = &g_array_index(plan, CalorPlannedEvent, i);
        guint64 config;
        if (!encode(processors[p][1], libpfm_name(event->name), &config)) {
          g_test_message("%s lacks %s", processors[p][1], event->name);
          continue;
        }
        n_checked++;
        /* It gives Intel's event A4 the code 0, which is that of the fixed counters. */
        if (g_str_has_prefix(event->name, "TOPDOWN.") && (config & 0xff) == 0)
          config |= 0xa4;
        if (config != event->config) {
          g_test_message("%s is %lx in %s, not %lx", event->name, config, processors[p][1],
                         event->config);
          g_test_fail();
        }
      }
    }
    g_assert_cmpuint(2 * n_checked, >, n_events);
  }
}

/* A misspelled name would only make a figure vanish. A group must fit any core's counters. */
static void test_every_processor(void)
{
  static const char *const families[] = { "GenuineIntel-6", "AuthenticAMD-25", "AuthenticAMD-26" };
  for (guint i = 0; i < 256 * G_N_ELEMENTS(families); i++) {
    g_autofree char *id = g_strdup_printf("%s-%X", families[i / 256], i % 256);
    const CalorProcessor *processor = calor_processor_find(id);
    if (processor == &calor_generic_processor)
      continue;
    for (CalorFigure figure = 0; figure <= CALOR_FIGURE_FLOPS; figure++) {
      for (guint kind = 0; kind < calor_processor_n_kinds(processor); kind++) {
        const CalorCore *core = processor->cores[kind];
        g_autoptr(GArray) steps = calor_formula_compile(core, calor_figure_terms(figure).part);
        gboolean is_lacking =
            (core == &calor_gracemont && figure == CALOR_FIGURE_FLOPS)
            || (core == &calor_darkmont
                && (figure == CALOR_FIGURE_MEMORY || figure == CALOR_FIGURE_CORE));
        if (figure != CALOR_FIGURE_SMT_CONTENTION && figure != CALOR_FIGURE_CACHE_MISS_RATE
            && figure != CALOR_FIGURE_REMOTE_SHARE)
          g_assert_cmpint(steps == NULL, ==, is_lacking);
      }
    }
    g_autoptr(GArray) plan = calor_event_plan(analyses[0], id);
    for (guint e = 3; e < plan->len; e++) {
      const CalorPlannedEvent *event = &g_array_index(plan, CalorPlannedEvent, e);
      g_assert_true(event->group == 0 || event->group != event[-3].group);
    }
  }
}

int main(int argc, char **argv)
{
  g_setenv("LIBPFM_ENCODE_INACTIVE", "1", TRUE);
  g_test_init(&argc, &argv, NULL);
  g_assert_cmpint(pfm_initialize(), ==, PFM_SUCCESS);
  g_test_add_func("/tables/encodings", test_encodings);
  g_test_add_func("/tables/every-processor", test_every_processor);
  return g_test_run();
}
