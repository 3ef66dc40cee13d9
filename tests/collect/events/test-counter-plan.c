/* From names to counters, on made-up hosts. */
#include "events/counter-plan.h"

#include "../../scratch-dir.h"

#define CORE(pmu, type)                                                                            \
  pmu "/type=" type, pmu "/format/event=config:0-7", pmu "/format/umask=config:8-15",              \
      pmu "/format/inv=config:23", pmu "/format/cmask=config:24-31",                               \
      pmu "/format/ldlat=config1:0-15", pmu "/events/mem-loads=event=0xcd,umask=0x1,ldlat=3"
#define CONTROLLER(pmu, type)                                                                      \
  pmu "/type=" type, pmu "/cpumask=0,28", pmu "/format/event=config:0-7",                          \
      pmu "/format/umask=config:8-15", pmu "/events/cas_count_read=event=0x04,umask=0x03",         \
      pmu "/events/cas_count_read.scale=6.103515625e-5",                                           \
      pmu "/events/cas_count_write=event=0x04,umask=0x0c"

static const char *const virtual[] = { "software/type=1", "events/sched/sched_switch/id=316",
                                       NULL };
static const char *const xeon[] = { CORE("cpu", "4"), CONTROLLER("uncore_imc_0", "13"),
                                    CONTROLLER("uncore_imc_1", "14"),
                                    CONTROLLER("uncore_imc_free_running_0", "15"), NULL };
static const char *const hybrid[] = { CORE("cpu_core", "4"),
                                      "cpu_core/cpus=0-3",
                                      "cpu_core/events/slots=event=0x00,umask=0x4",
                                      "cpu_core/events/topdown-retiring=event=0x00,umask=0x80",
                                      "cpu_core/events/topdown-be-bound=event=0x00,umask=0x83",
                                      "cpu_core/events/mem-loads-aux=event=0x03,umask=0x82",
                                      CORE("cpu_atom", "10"),
                                      "cpu_atom/cpus=4-7",
                                      NULL };
static const char *const epyc[] = {
  "cpu/type=4",
  "cpu/format/event=config:0-7,32-35",
  "cpu/format/umask=config:8-15",
  "ibs_op/type=11",
  "ibs_op/format/cnt_ctl=config:19",
  "amd_umc_0/type=12",
  "amd_umc_0/cpumask=0",
  "amd_umc_0/format/event=config:0-7",
  "amd_umc_0/format/rdwrmask=config:8-9",
  NULL,
};

static CalorEventCatalog *make_catalog(const char *dir, const char *const *files,
                                       const char *cpu_id)
{
  g_autofree char *tracing_dir = g_build_filename(dir, "events", NULL);

  for (; *files; files++) {
    g_auto(GStrv) parts = g_strsplit(*files, "=", 2);
    g_autofree char *path = g_build_filename(dir, parts[0], NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *text = g_strconcat(parts[1], "\n", NULL);
    g_mkdir_with_parents(folder, 0700);
    g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  }
  return calor_event_catalog_new(dir, tracing_dir, cpu_id ?: "Made-0-0");
}

static void describe(const CalorCounter *counter, GString *text)
{
  const struct perf_event_attr *attr = &counter->attr;

  g_string_append_printf(text, "%s ", counter->name);
  if (counter->missing) {
    g_string_append_printf(text, "%s;", counter->missing);
    return;
  }
  g_string_append_printf(text, "%u:%llx:%llx", attr->type, attr->config, attr->config1);
  if (counter->cpus)
    g_string_append_printf(text, " from %u", g_array_index(counter->cpus, guint, 0));
  if (counter->has_own_period)
    g_string_append_printf(text, " every %llu", attr->sample_period);
  if (counter->cannot_sample && !calor_counter_is_sampled(counter))
    g_string_append(text, " counted");
  if (counter->bytes_per_count > 0)
    g_string_append_printf(text, " %.0fB", counter->bytes_per_count);
  g_string_append_printf(text, "%s%s%s%.*s;", counter->group ? " grouped" : "",
                         attr->exclude_kernel ? " u" : "", attr->exclude_user ? " k" : "",
                         attr->precise_ip ? (int)attr->precise_ip + 1 : 0, " ppp");
}

/* The counters as text, or the message that refuses them. */
static char *choose(const CalorEventCatalog *catalog, const char *analysis, const char *events)
{
  g_autoptr(GHashTable) knobs = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GError) error = NULL;

  g_hash_table_insert(knobs, "event-config", (gpointer)events);
  g_autoptr(GPtrArray) counters = calor_counters_choose(
      catalog, &(CalorCollectOptions){ calor_analysis_type_find(analysis), knobs }, &error);
  GString *text = g_string_new(error ? error->message : NULL);
  g_assert_true(counters || error->domain == CALOR_EVENT_NAME_ERROR);
  for (guint i = 0; counters && i < counters->len; i++)
    describe(counters->pdata[i], text);
  return g_string_free(text, FALSE);
}

/* clang-format off */
static const struct {
  const char *const *host;
  const char *events, *expected, *analysis, *cpu_id;
} cases[] = {
  { xeon, "CPU_CLK_UNHALTED.CORE:sa=2000, inst_retired.any",
    "CPU_CLK_UNHALTED.CORE 0:0:0 every 2000;inst_retired.any 0:1:0;" },
  { xeon, "LLC-load-misses:u,dTLB-stores:k", "LLC-load-misses:u 3:10002:0 u;dTLB-stores:k 3:103:0 k;" },
  { xeon, "r1a8:pp,cycles:P:sa=7", "r1a8:pp 4:1a8:0 pp;cycles:P 0:0:0 every 7 ppp;" },
  { xeon, "BR_MISP_RETIRED.ALL_BRANCHES_PS", "BR_MISP_RETIRED.ALL_BRANCHES_PS 0:5:0 ppp;" },
  { xeon, "cpu/event=0xa3,umask=4,cmask=4,inv/u:sa=9,cs",
    "cpu/event=0xa3,umask=4,cmask=4,inv/u 4:48004a3:0 every 9 u;cs 1:3:0;" },
  { xeon, "cpu/mem-loads,ldlat=30,name=slow/", "slow 4:1cd:1e;" },
  { xeon, "mem-loads", "mem-loads 4:1cd:3;" },
  { xeon, "{cycles,cpu/r00c0/}:u,faults", "cycles:u 0:0:0 grouped u;cpu/r00c0/:u 4:c0:0 grouped u;faults 1:2:0;" },
  { xeon, "uncore_imc/cas_count_read/",
    "uncore_imc/cas_count_read/ 13:304:0 from 0;uncore_imc/cas_count_read/ 14:304:0 from 0;" },
  { hybrid, "instructions", "instructions 0:a00000001:0 from 4;instructions 0:400000001:0 from 0;" },
  { hybrid, "cpu_atom/INST_RETIRED.ANY/", "cpu_atom/INST_RETIRED.ANY/ 0:a00000001:0 from 4;" },
  { hybrid, "r3c", "r3c 10:3c:0 from 4;r3c 4:3c:0 from 0;" },
  { hybrid, "topdown-retiring,cs,topdown-be-bound", "slots 4:400:0 from 0 grouped;topdown-retiring 4:8000:0 from 0 "
    "counted grouped;cs 1:3:0;topdown-be-bound 4:8300:0 from 0 counted grouped;" },
  { hybrid, "{topdown-retiring,slots}", "slots 4:400:0 from 0 counted grouped;topdown-retiring 4:8000:0 from 0 counted grouped;" },
  { hybrid, "slots", "slots 4:400:0 from 0;" },
  { virtual, "topdown-retiring", "no hardware counters" },
  { hybrid, "TOPDOWN.SLOTS_P", "TOPDOWN.SLOTS_P 4:1a4:0 from 0;", NULL, "GenuineIntel-6-97" },
  { hybrid, "", "cpu_atom/TOPDOWN_BE_BOUND.ALL/ 10:74:0 from 4;", "ue", "GenuineIntel-6-97" },
  { xeon, "", "cycles 0:0:0;instructions 0:1:0;", "ue", "GenuineIntel-6-97" },
  { epyc, "cpu/event=0x1a0,umask=0x1e/", "cpu/event=0x1a0,umask=0x1e/ 4:100001ea0:0;" },
  { virtual, "sched:sched_switch:sa=5", "sched:sched_switch 2:13c:0 every 5;" },
  { virtual, "cycles", "cycles this host has no hardware counters" },
  { virtual, "cpu/event=1/", "no hardware counters" },
  { virtual, "MEM_LOAD_RETIRED.L3_MISS", "no hardware counters" },
  { xeon, "knl::MEM_UOPS_RETIRED.L2_MISS_LOADS", "this processor does not have it" },
  { xeon, "cache-mises", "unknown event 'cache-mises'; did you mean 'cache-misses'" },
  { virtual, "sched:sched_swich", "did you mean 'sched:sched_switch'" },
  { xeon, "cpu/umsk=1/", "cpu has no term or event 'umsk'; did you mean 'umask'?" },
  { xeon, "cpu/event=0x100/", "give a number that fits config:0-7" },
  { xeon, "cpu/event=1", "between two slashes" },
  { xeon, "{cycles,{faults}}", "write a group as" },
  { xeon, "cycles:sa=0", "as in sa=100003" },
  { xeon, "faults,page-faults:sa=3", "are one event" },
  { virtual, "faults:sa=3", "page-faults 1:2:0 every 3;", "macc" },
  { virtual, "", "memory-bandwidth this host has no hardware counters", "macc" },
  { xeon, "", "memory-loads 4:1cd:4 ppp;memory-bandwidth 13:304:0 from 0 64B;memory-bandwidth 13:c04:0 from 0 64B;"
    "memory-bandwidth 14:304:0 from 0 64B;memory-bandwidth 14:c04:0 from 0 64B;", "macc" },
  { hybrid, "", "memory-loads 10:1cd:4 from 4 ppp;memory-loads 4:8203:0 from 0 grouped;"
    "memory-loads 4:1cd:4 from 0 grouped ppp;memory-bandwidth the kernel offers no", "macc" },
  { epyc, "", "memory-loads 11:80000:0;memory-bandwidth 12:10a:0 from 0 64B;memory-bandwidth 12:20a:0 from 0 64B;", "macc" },
};
/* clang-format on */

static void test_cases(void)
{
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *dir = g_strdup_printf("host-%zu", i);
    g_autoptr(CalorEventCatalog) catalog = make_catalog(dir, cases[i].host, cases[i].cpu_id);
    g_autofree char *text = choose(catalog, cases[i].analysis ?: "runsa", cases[i].events);

    if (!strstr(text, cases[i].expected))
      g_assert_cmpstr(text, ==, cases[i].expected);
  }
}

/* As the vendors' manuals have them: the event in bits 0-7 and 32-35, the mask in 8-15. */
static void test_vendor_names(void)
{
  static const struct {
    const char *name;
    guint64 config;
  } events[] = {
    { "skx::MEM_LOAD_RETIRED.L3_MISS", 0x20d1 },
    { "icx::MEM_LOAD_RETIRED:L1_MISS", 0x08d1 },
    { "spr::CYCLE_ACTIVITY.STALLS_L3_MISS", 0x060006a3 },
    { "amd64_fam19h_zen4::RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED", 0xc3 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS(events); i++) {
    struct perf_event_attr attr = { 0 };
    g_assert_cmpint(calor_pfm_encode(events[i].name, &attr), !=, CALOR_PFM_UNKNOWN);
    g_assert_cmphex(attr.config, ==, events[i].config);
  }
  g_assert_null(g_getenv("LIBPFM_ENCODE_INACTIVE"));
}

static void test_any_text_is_taken_or_refused(void)
{
  static const char *const pieces[] = { "cycles", "cpu", "/",     "/",     ",",     ":",
                                        "{",      "}",   "u",     "sa=",   "7",     "=",
                                        " ",      "r",   "event", "name=", "mem:0x" };
  g_autoptr(CalorEventCatalog) catalog = make_catalog("hybrid", hybrid, NULL);
  g_autoptr(GRand) random = g_rand_new_with_seed(8);

  for (guint round = 0; round < 400; round++) {
    g_autoptr(GString) events = g_string_new(NULL);
    for (int n = g_rand_int_range(random, 1, 8); n > 0; n--)
      g_string_append(events, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);

    g_autofree char *text = choose(catalog, "runsa", events->str);
    g_assert_cmpstr(text, !=, "");
  }
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/counter-plan/cases", test_cases);
  g_test_add_func("/counter-plan/vendor-names", test_vendor_names);
  g_test_add_func("/counter-plan/any-text", test_any_text_is_taken_or_refused);
  return run_tests_in_scratch_dir();
}
