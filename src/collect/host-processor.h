/* What the collector has to know of the processor that it was built for. */
#pragma once

#include "unwinder.h"

typedef struct {
  const char *architecture; /* as calor_elf_file_architecture() names it */
  const char *loader_name;  /* of the C library that the agent is linked to */
  guint64 perf_register_mask;
  /* The DWARF number of each register in the mask, in the order in which the kernel writes them. */
  guint8 perf_register_order[CALOR_N_REGISTERS];
} CalorHostProcessor;

extern const CalorHostProcessor calor_host_processor;
