/* The tables of this folder were compared with the vendors' lists in Linux (tools/perf/pmu-events)
 * and in Intel's perfmon repository:
 *   - model numbers with perfmon/mapfile.csv, and for AMD with arch/x86/kernel/cpu/amd.c;
 *   - events and formulas up to Meteor Lake, Granite Rapids, Sierra Forest, Grand Ridge and Zen 5,
 *     and the limits of the split, with Linux 6.12;
 *   - events of Lunar, Arrow and Panther Lake and Clearwater Forest, and all of Zen 6, with later
 *     versions, and with perfmon for Lion Cove;
 *   - Skymont's 8 slots with lnl_skt_ratios.py of pmu-tools;
 *   - Heavy Operations, Memory Bound and Core Bound of Gracemont and Crestmont with
 *     E-core_TMA_Metrics.csv 3.52. Version 3.6 and perf stat divide Back-End Bound otherwise.
 *
 * These follow no published formula or limit:
 *   - the events that stand in for PERF_METRICS. Intel describes each as counting those slots, but
 *     for Front-End Latency from Golden Cove on: the cycles with no delivery times the width;
 *   - Darkmont's slots, and the parts of Retiring and Back-End Bound on Skymont and Darkmont;
 *   - the limits of CPI Rate, Branch Miss Rate and NUMA Remote Accesses;
 *   - the limits of the split on other than Intel's large cores. For efficient cores Intel flags
 *     Front-End Bound above 20% and Back-End Bound above 10%.
 *
 * Intel's list for Skylake servers gives FP_ARITH_INST_RETIRED.8_FLOPS the mask of 4_FLOPS. Calor
 * takes 0x60, as in the lists from Ice Lake on. Tests hold the encodings for Skylake, Ice Lake,
 * Sapphire Rapids and Zen 4 against libpfm4; that of Debian 12 has none of the later cores. */
#include "processor.h"

#define INTEL "GenuineIntel-6-"
#define MODELS(...) ((const guint8[]){ __VA_ARGS__, 0 })

const CalorCore calor_generic_core = {
  "Generic",
  NULL,
  CALOR_EVENTS({ "cycles", CALOR_GENERIC_CONFIG, CALOR_PER_CYCLE },
               { "instructions", CALOR_GENERIC_CONFIG, CALOR_PER_CYCLE },
               { "branches", CALOR_GENERIC_CONFIG, CALOR_PER_BRANCH },
               { "branch-misses", CALOR_GENERIC_CONFIG, CALOR_PER_MISS },
               { "cache-references", CALOR_GENERIC_CONFIG, CALOR_PER_MISS },
               { "cache-misses", CALOR_GENERIC_CONFIG, CALOR_PER_RARITY },
               { "L1-dcache-loads", CALOR_GENERIC_CONFIG, CALOR_PER_CYCLE },
               { "L1-dcache-stores", CALOR_GENERIC_CONFIG, CALOR_PER_CYCLE },
               { "L1-dcache-load-misses", CALOR_GENERIC_CONFIG, CALOR_PER_MISS },
               { "LLC-load-misses", CALOR_GENERIC_CONFIG, CALOR_PER_RARITY }),
  CALOR_TERMS({ "CYCLES", "cycles" }, { "INSTRUCTIONS", "instructions" },
              { "BRANCHES", "branches" }, { "BRANCH_MISSES", "branch-misses" },
              { "CACHE_REFERENCES", "cache-references" }, { "CACHE_MISSES", "cache-misses" },
              { "LOADS", "L1-dcache-loads" }, { "STORES", "L1-dcache-stores" },
              { "L1_MISSES", "L1-dcache-load-misses" }, { "LLC_MISSES", "LLC-load-misses" }),
};

const CalorCore calor_top_down_core = {
  "Top-down",
  NULL,
  (const CalorCoreEvent[]){ { 0 } },
  CALOR_TERMS({ "OTHER_SLOTS", "SLOTS - RETIRING - FRONT_END - BACK_END" },
              { "LIGHT", "RETIRING - HEAVY" }, { "FETCH_BANDWIDTH", "FRONT_END - FETCH_LATENCY" },
              { "CLEARS", "BAD_SPECULATION - MISPREDICTS" }, { "CORE", "BACK_END - MEMORY" },
              { "DRAM_LOADS", "LOCAL_LOADS + REMOTE_LOADS" }),
};

const CalorProcessor calor_generic_processor = { "Generic", { &calor_generic_core } };

static const struct {
  const char *family;
  const guint8 *models; /* or NULL for those from the first to the last */
  CalorProcessor processor;
  guint first_model, last_model;
} processors[] = {
  { INTEL, MODELS(0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6), { "Skylake", { &calor_skylake } } },
  { INTEL, MODELS(0x55), { "Skylake or Cascade Lake server", { &calor_skylake_server } } },
  { INTEL,
    MODELS(0x7d, 0x7e, 0x8c, 0x8d, 0xa7),
    { "Ice, Tiger or Rocket Lake", { &calor_sunny_cove } } },
  { INTEL, MODELS(0x6a, 0x6c), { "Ice Lake server", { &calor_sunny_cove_server } } },
  { INTEL,
    MODELS(0x8f, 0xcf, 0xad, 0xae),
    { "Sapphire, Emerald or Granite Rapids", { &calor_golden_cove_server } } },
  { INTEL,
    MODELS(0x97, 0x9a, 0xb7, 0xba, 0xbf),
    { "Alder or Raptor Lake", { &calor_golden_cove, &calor_gracemont } } },
  { INTEL, MODELS(0xbe), { "Alder Lake-N", { &calor_gracemont } } },
  { INTEL, MODELS(0xaa, 0xac, 0xb5), { "Meteor Lake", { &calor_golden_cove, &calor_crestmont } } },
  { INTEL, MODELS(0xaf, 0xb6), { "Sierra Forest or Grand Ridge", { &calor_crestmont } } },
  { INTEL, MODELS(0xbd, 0xc6), { "Lunar or Arrow Lake", { &calor_lion_cove, &calor_skymont } } },
  { INTEL,
    MODELS(0xc5),
    { "Arrow Lake-H", { &calor_lion_cove, &calor_skymont, &calor_crestmont } } },
  { INTEL, MODELS(0xcc, 0xd5, 0xe5), { "Panther Lake", { &calor_lion_cove, &calor_darkmont } } },
  { INTEL, MODELS(0xdd), { "Clearwater Forest", { &calor_darkmont } } },
  { "AuthenticAMD-25-", NULL, { "Zen 4", { &calor_zen_4 } }, 0x10, 0x1f },
  { "AuthenticAMD-25-", NULL, { "Zen 4", { &calor_zen_4 } }, 0x60, 0xaf },
  { "AuthenticAMD-26-", NULL, { "Zen 5", { &calor_zen_5 } }, 0x00, 0x2f },
  { "AuthenticAMD-26-", NULL, { "Zen 5", { &calor_zen_5 } }, 0x40, 0x4f },
  { "AuthenticAMD-26-", NULL, { "Zen 5", { &calor_zen_5 } }, 0x60, 0x7f },
  { "AuthenticAMD-26-", NULL, { "Zen 5", { &calor_zen_5 } }, 0xd0, 0xd7 },
  { "AuthenticAMD-26-", NULL, { "Zen 6", { &calor_zen_6 } }, 0x50, 0x5f },
  { "AuthenticAMD-26-", NULL, { "Zen 6", { &calor_zen_6 } }, 0x80, 0xaf },
  { "AuthenticAMD-26-", NULL, { "Zen 6", { &calor_zen_6 } }, 0xc0, 0xcf },
  { "AuthenticAMD-26-", NULL, { "Zen 6", { &calor_zen_6 } }, 0xd8, 0xef },
};

const CalorProcessor *calor_processor_find(const char *cpu_id)
{
  for (guint i = 0; cpu_id != NULL && i < G_N_ELEMENTS(processors); i++) {
    if (!g_str_has_prefix(cpu_id, processors[i].family))
      continue;
    const char *digits = cpu_id + strlen(processors[i].family);
    guint64 model = g_ascii_isxdigit(*digits) ? g_ascii_strtoull(digits, NULL, 16) : G_MAXUINT;
    const guint8 *listed = processors[i].models;
    while (listed != NULL && *listed != 0 && *listed != model)
      listed++;
    if (listed != NULL ? *listed != 0
                       : model >= processors[i].first_model && model <= processors[i].last_model)
      return &processors[i].processor;
  }
  return &calor_generic_processor;
}

const char *calor_processor_pmu(const CalorProcessor *processor, guint kind)
{
  static const char *const pmus[CALOR_MAX_CORE_KINDS] = { "cpu_core", "cpu_atom", "cpu_lowpower" };
  if (calor_processor_n_kinds(processor) > 1)
    return pmus[kind];
  return processor != &calor_generic_processor ? "cpu" : NULL;
}

char *calor_processor_event_name(const CalorProcessor *processor, guint kind,
                                 const CalorCoreEvent *event)
{
  return calor_processor_n_kinds(processor) > 1
             ? g_strdup_printf("%s/%s/", calor_processor_pmu(processor, kind), event->name)
             : g_strdup(event->name);
}
