#include "generic-events.h"

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name
#define CACHE(cache, operation, result)                                                            \
  PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8        \
                          | PERF_COUNT_HW_CACHE_RESULT_##result << 16

/* clang-format off */
#define CACHE_PAIR(name, cache, what, one, many, operation) \
  { name "-" many, CACHE(cache, operation, ACCESS), 0, what ": " many }, \
  { name "-" one "-misses", CACHE(cache, operation, MISS), 0, what ": " many " that miss" }
#define CACHE_EVENTS(name, cache, what) \
  CACHE_PAIR(name, cache, what, "load", "loads", READ), \
  CACHE_PAIR(name, cache, what, "store", "stores", WRITE), \
  CACHE_PAIR(name, cache, what, "prefetch", "prefetches", PREFETCH)
/* clang-format on */

/* Periods are prime, so that they do not keep step with a loop. */
static const CalorGenericEvent events[] = {
  { "cycles", HARDWARE(CPU_CYCLES), 2000003, "Core cycles while not halted",
    "cpu-cycles CPU_CLK_UNHALTED CPU_CLK_UNHALTED.CORE CPU_CLK_UNHALTED.CORE_P "
    "CPU_CLK_UNHALTED.THREAD CPU_CLK_UNHALTED.THREAD_P UNHALTED_CORE_CYCLES" },
  { "instructions", HARDWARE(INSTRUCTIONS), 2000003, "Instructions retired",
    "INST_RETIRED.ANY INST_RETIRED.ANY_P INSTRUCTION_RETIRED INSTRUCTIONS_RETIRED" },
  { "ref-cycles", HARDWARE(REF_CPU_CYCLES), 2000003, "Cycles at the nominal frequency",
    "CPU_CLK_UNHALTED.REF CPU_CLK_UNHALTED.REF_TSC UNHALTED_REFERENCE_CYCLES" },
  { "branches", HARDWARE(BRANCH_INSTRUCTIONS), 400009, "Branches retired",
    "branch-instructions BR_INST_RETIRED.ANY BR_INST_RETIRED.ALL_BRANCHES" },
  { "branch-misses", HARDWARE(BRANCH_MISSES), 20011, "Mispredicted branches",
    "BR_INST_RETIRED.MISPRED BR_MISP_RETIRED.ALL_BRANCHES" },
  { "cache-references", HARDWARE(CACHE_REFERENCES), 100003,
    "Accesses to the last-level cache; to L2 on AMD", "LONGEST_LAT_CACHE.REFERENCE" },
  { "cache-misses", HARDWARE(CACHE_MISSES), 20011, "Misses of the last-level cache; of L2 on AMD",
    "LONGEST_LAT_CACHE.MISS" },
  { "bus-cycles", HARDWARE(BUS_CYCLES), 0, "Cycles of the bus clock", "CPU_CLK_UNHALTED.BUS" },
  { "stalled-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND), 2000003,
    "Cycles in which the front end delivers nothing", "idle-cycles-frontend" },
  { "stalled-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND), 2000003,
    "Cycles in which the back end takes nothing", "idle-cycles-backend" },
  CACHE_EVENTS("L1-dcache", L1D, "First-level data cache"),
  CACHE_EVENTS("L1-icache", L1I, "First-level instruction cache"),
  CACHE_EVENTS("LLC", LL, "Last-level cache"),
  CACHE_EVENTS("dTLB", DTLB, "Data TLB"),
  CACHE_EVENTS("iTLB", ITLB, "Instruction TLB"),
  CACHE_EVENTS("branch", BPU, "Branch predictor"),
  CACHE_EVENTS("node", NODE, "Memory of the own NUMA node"),
  { "page-faults", SOFTWARE(PAGE_FAULTS), 31, "Page faults", "faults" },
  { "minor-faults", SOFTWARE(PAGE_FAULTS_MIN), 31, "Page faults that need no storage" },
  { "major-faults", SOFTWARE(PAGE_FAULTS_MAJ), 1, "Page faults that wait for storage" },
  { "context-switches", SOFTWARE(CONTEXT_SWITCHES), 7, "A thread leaves its CPU", "cs" },
  { "cpu-migrations", SOFTWARE(CPU_MIGRATIONS), 1, "A thread moves to another CPU", "migrations" },
  { "alignment-faults", SOFTWARE(ALIGNMENT_FAULTS), 1, "Unaligned accesses that the kernel mends" },
  { "emulation-faults", SOFTWARE(EMULATION_FAULTS), 1, "Instructions that the kernel emulates" },
  { "cpu-clock", SOFTWARE(CPU_CLOCK), 1000003, "Nanoseconds on a CPU, by the CPU's clock" },
  { "task-clock", SOFTWARE(TASK_CLOCK), 1000003, "Nanoseconds on a CPU, by the thread's clock" },
  { NULL },
};

const CalorGenericEvent *calor_generic_events(void)
{
  return events;
}

const CalorGenericEvent *calor_generic_event_find(const char *name)
{
  g_autofree char *word = g_strconcat(" ", name, " ", NULL);

  for (const CalorGenericEvent *event = events; event->name && !strchr(name, ' '); event++) {
    g_autofree char *words = g_strconcat(" ", event->name, " ", event->synonyms ?: "", " ", NULL);
    if (strcasestr(words, word))
      return event;
  }
  return NULL;
}
