#include "counter-record.h"

#include "hw/perf-records.h"

#define REMOTE_LEVELS                                                                              \
  (PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2 | PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2)

enum {
  /* Newer than some headers. */
  LEVEL_L2_BUFFER = 0x05,
  LEVEL_UNCACHED = 0x08,
  LEVEL_CXL = 0x09,
  LEVEL_DEVICE = 0x0a,
  HOPS_SHIFT = 43,
  HOPS_MASK = 7,
  HOPS_SAME_NODE = 1,
};

void calor_counter_record_decode(const CalorCounterRecord *record,
                                 const struct perf_event_attr *attr, CalorCounterSample *sample)
{
  const guint64 *words = record->words;

  sample->raw = (CalorRawSample){ .time_ns = record->time_ns };
  sample->count = attr->sample_type & PERF_SAMPLE_PERIOD ? *words++ : attr->sample_period;
  words =
      calor_perf_record_read_place(&record->header, &record->code_address, words, attr->sample_type,
                                   &sample->registers, &sample->copy, &sample->raw);
  sample->latency = attr->sample_type & PERF_SAMPLE_WEIGHT ? *words++ : 0;
  sample->data_source = attr->sample_type & PERF_SAMPLE_DATA_SRC ? *words : 0;
}

/* The kernel has a number for the level, and before that had bits. A miss tells only where the data
 * was not. */
static CalorMemorySource source_of(union perf_mem_data_src data)
{
  static const struct {
    guint number, bits;
    CalorMemorySource source;
  } levels[] = {
    { PERF_MEM_LVLNUM_L1, PERF_MEM_LVL_L1, CALOR_MEMORY_SOURCE_L1 },
    { PERF_MEM_LVLNUM_LFB, PERF_MEM_LVL_LFB, CALOR_MEMORY_SOURCE_FILL_BUFFER },
    { LEVEL_L2_BUFFER, 0, CALOR_MEMORY_SOURCE_FILL_BUFFER },
    { PERF_MEM_LVLNUM_L2, PERF_MEM_LVL_L2, CALOR_MEMORY_SOURCE_L2 },
    { PERF_MEM_LVLNUM_L3, PERF_MEM_LVL_L3, CALOR_MEMORY_SOURCE_L3 },
    { PERF_MEM_LVLNUM_L4, 0, CALOR_MEMORY_SOURCE_L3 },
    { PERF_MEM_LVLNUM_ANY_CACHE, PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2,
      CALOR_MEMORY_SOURCE_L3 },
    { PERF_MEM_LVLNUM_RAM, PERF_MEM_LVL_LOC_RAM | PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2,
      CALOR_MEMORY_SOURCE_DRAM },
    { PERF_MEM_LVLNUM_PMEM, 0, CALOR_MEMORY_SOURCE_OTHER },
    { LEVEL_CXL, 0, CALOR_MEMORY_SOURCE_OTHER },
    { LEVEL_DEVICE, PERF_MEM_LVL_IO, CALOR_MEMORY_SOURCE_OTHER },
    { LEVEL_UNCACHED, PERF_MEM_LVL_UNC, CALOR_MEMORY_SOURCE_OTHER },
  };
  gboolean has_number = data.mem_lvl_num != 0 && data.mem_lvl_num != PERF_MEM_LVLNUM_NA;

  for (gsize i = 0; !(data.mem_lvl & PERF_MEM_LVL_MISS) && i < G_N_ELEMENTS(levels); i++) {
    if (has_number ? data.mem_lvl_num == levels[i].number : (data.mem_lvl & levels[i].bits) != 0)
      return levels[i].source;
  }
  return CALOR_MEMORY_SOURCE_UNKNOWN;
}

/* AMD calls the cache of another complex of cores remote, even within the node. */
static CalorMemoryLocality locality_of(union perf_mem_data_src data, CalorMemorySource source)
{
  if (source == CALOR_MEMORY_SOURCE_UNKNOWN)
    return CALOR_LOCALITY_UNKNOWN;
  if ((data.val >> HOPS_SHIFT & HOPS_MASK) == HOPS_SAME_NODE)
    return CALOR_LOCALITY_LOCAL;
  return data.mem_remote || data.mem_lvl & REMOTE_LEVELS ? CALOR_LOCALITY_REMOTE
                                                         : CALOR_LOCALITY_LOCAL;
}

gboolean calor_counter_sample_describe_access(const CalorCounterSample *sample,
                                              gint64 values[CALOR_N_MEMORY_SAMPLE_VALUES])
{
  union perf_mem_data_src data = { sample->data_source };
  gboolean is_load = (data.mem_op & PERF_MEM_OP_LOAD) != 0;
  CalorMemorySource source = source_of(data);

  values[CALOR_MEMORY_SAMPLE_ACCESS] = is_load ? CALOR_ACCESS_LOAD : CALOR_ACCESS_STORE;
  values[CALOR_MEMORY_SAMPLE_COUNT] = (gint64)sample->count;
  values[CALOR_MEMORY_SAMPLE_LATENCY] = is_load ? (gint64)(sample->latency & G_MAXUINT32) : 0;
  values[CALOR_MEMORY_SAMPLE_SOURCE] = source;
  values[CALOR_MEMORY_SAMPLE_LOCALITY] = locality_of(data, source);
  return is_load || data.mem_op & PERF_MEM_OP_STORE;
}
