/* What is known of each live block, by its address. It takes no lock: only the thread that holds a
 * block asks about it. Every 16 bytes of the heap have a byte of shadow, which is enough for the
 * size of a block that was not sampled; the others have an entry in a table. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
  CALOR_BLOCK_MAP_BRANCHES = 8192,
  CALOR_BLOCK_MAP_LEVELS = 24,
  CALOR_MAX_UNSAMPLED_SIZE = 1 << 20,
};

typedef struct {
  uint64_t size;
  uint32_t site;        /* counted from 1; 0 for a block that was not sampled */
  uint32_t weight_bits; /* it stands for 2 to this power of its kind */
} CalorBlock;

/* All zeros is an empty one. */
typedef struct {
  _Atomic uint32_t top_level;
  void *_Atomic levels[CALOR_BLOCK_MAP_LEVELS];
  void *_Atomic branches[CALOR_BLOCK_MAP_BRANCHES];
} CalorBlockMap;

/* For an address that is not in the map. Returns false when there is no memory for it. */
bool calor_block_map_put(CalorBlockMap *map, uintptr_t address, CalorBlock block);
/* Removes a block, or returns false. Any address may be given. */
bool calor_block_map_take(CalorBlockMap *map, uintptr_t address, CalorBlock *block);
