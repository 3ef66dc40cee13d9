#include "events/counter-record.h"

#define LOAD PERF_MEM_S(OP, LOAD)
#define HIT(level) (PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, level))
#define NUMBER(level) PERF_MEM_S(LVLNUM, level)
#define REMOTE PERF_MEM_S(REMOTE, REMOTE)
#define SAME_NODE (1ULL << 43)

static void test_layout(void)
{
  enum {
    HEAD = sizeof(CalorCounterRecord) / sizeof(guint64),
    TAIL = HEAD + 2 + CALOR_N_REGISTERS,
  };
  /* The period, the registers' ABI and the registers, 16 bytes of stack of which 8 are there, the
   * latency and the source. */
  guint64 words[] = {
    [HEAD] = 4001, PERF_SAMPLE_REGS_ABI_64, [TAIL] = 16, 0xaa, 0xbb, 8, 230, LOAD
  };
  struct perf_event_attr attr = {
    .sample_period = 9,
    .sample_type =
        PERF_SAMPLE_PERIOD | PERF_SAMPLE_STACK_USER | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC,
  };
  CalorCounterSample sample;

  calor_counter_record_decode((const CalorCounterRecord *)words, &attr, &sample);
  g_assert_cmpuint(sample.count, ==, 4001);
  g_assert_cmpuint(sample.raw.copies->size, ==, 8);
  g_assert_cmpuint(sample.latency, ==, 230);
  g_assert_cmpuint(sample.data_source, ==, LOAD);

  /* A kernel thread has neither registers nor a stack. */
  guint64 bare[] = { [HEAD] = PERF_SAMPLE_REGS_ABI_NONE, 0, 12, LOAD };
  attr.sample_type &= ~(guint64)PERF_SAMPLE_PERIOD;
  calor_counter_record_decode((const CalorCounterRecord *)bare, &attr, &sample);
  g_assert_null(sample.raw.registers);
  g_assert_cmpuint(sample.count, ==, 9);
  g_assert_cmpuint(sample.latency, ==, 12);
}

static void test_sources(void)
{
  static const struct {
    guint64 data;
    CalorMemorySource source;
    CalorMemoryLocality locality;
  } cases[] = {
    { HIT(L1) | NUMBER(L1), CALOR_MEMORY_SOURCE_L1, CALOR_LOCALITY_LOCAL },
    { HIT(LFB) | NUMBER(NA), CALOR_MEMORY_SOURCE_FILL_BUFFER, CALOR_LOCALITY_LOCAL },
    { HIT(L2), CALOR_MEMORY_SOURCE_L2, CALOR_LOCALITY_LOCAL },
    { HIT(LOC_RAM) | NUMBER(RAM), CALOR_MEMORY_SOURCE_DRAM, CALOR_LOCALITY_LOCAL },
    { HIT(REM_RAM1), CALOR_MEMORY_SOURCE_DRAM, CALOR_LOCALITY_REMOTE },
    { NUMBER(RAM) | REMOTE, CALOR_MEMORY_SOURCE_DRAM, CALOR_LOCALITY_REMOTE },
    { HIT(REM_CCE1) | NUMBER(ANY_CACHE) | REMOTE | SAME_NODE, CALOR_MEMORY_SOURCE_L3,
      CALOR_LOCALITY_LOCAL },
    { PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVL, L3) | NUMBER(L3), CALOR_MEMORY_SOURCE_UNKNOWN,
      CALOR_LOCALITY_UNKNOWN },
  };
  gint64 values[CALOR_N_MEMORY_SAMPLE_VALUES];

  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    const CalorCounterSample sample = { .count = 5,
                                        .latency = 70,
                                        .data_source = LOAD | cases[i].data };
    g_assert_true(calor_counter_sample_describe_access(&sample, values));
    g_assert_cmpint(values[CALOR_MEMORY_SAMPLE_ACCESS], ==, CALOR_ACCESS_LOAD);
    g_assert_cmpint(values[CALOR_MEMORY_SAMPLE_LATENCY], ==, 70);
    g_assert_cmpint(values[CALOR_MEMORY_SAMPLE_SOURCE], ==, cases[i].source);
    g_assert_cmpint(values[CALOR_MEMORY_SAMPLE_LOCALITY], ==, cases[i].locality);
  }
  g_assert_false(calor_counter_sample_describe_access(
      &(CalorCounterSample){ .data_source = PERF_MEM_S(OP, NA) }, values));
}

int main(int argc, char **argv)
{
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/counter-record/layout", test_layout);
  g_test_add_func("/counter-record/sources", test_sources);
  return g_test_run();
}
