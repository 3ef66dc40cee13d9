/* Tells the collector where the large blocks are, so that it can find the addresses of samples in
 * them. These do nothing in a run that does not ask for it. The rules of trace.h hold. */
#pragma once

#include "trace.h"

void calor_large_blocks_start(void);

void calor_large_blocks_add(void *block, size_t size, const void *function, CalorCallSite call);
/* Comes before the allocator gets it back. */
void calor_large_blocks_remove(void *block);

/* The same for anonymous mappings, which may be given back in parts. */
void calor_large_blocks_map(void *address, size_t size, const void *function, CalorCallSite call);
void calor_large_blocks_unmap(void *address, size_t size);
