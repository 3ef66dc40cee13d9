/* Tells the blocks that a runtime keeps on purpose until the process ends, such as the buffer of
 * stdout, from those that it hands to the program, such as strdup's. In doubt it is the latter. */
#pragma once

#include "tracer/tracer-private.h"

typedef struct CalorRuntimeBlocks CalorRuntimeBlocks;

CalorRuntimeBlocks *calor_runtime_blocks_new(void);
void calor_runtime_blocks_free(CalorRuntimeBlocks *blocks);

/* `frames` is the stack that allocated, as CalorUnwoundFrame, leaf first. It may be NULL. */
gboolean calor_runtime_blocks_match(CalorRuntimeBlocks *blocks, const GArray *frames);
