#include "block-map.h"

#include "pages.h"

enum {
  GRANULE_BITS = 4,
  LEAF_BITS = 20,
  BRANCH_BITS = 11,
  ADDRESS_BITS = 47,
  /* Allocators align their smallest blocks to half a granule. Those get leaves of their own. */
  HALF_GRANULE = 8,
  FIRST_LEVEL_BITS = 9,
  WAYS = 4,
};

/* The first byte of a block's shadow. A block too long for it has more, marked so that they are
 * never taken for the first of another. */
enum {
  MARK_NONE,
  MARK_LEVEL,                                      /* plus the level that has its entry */
  MARK_SIZE = MARK_LEVEL + CALOR_BLOCK_MAP_LEVELS, /* plus its size */
  MARK_LONG = 127,
  MARK_DIGIT, /* plus a digit of the size */
  DIGIT_BITS = 7,
  N_DIGITS = 3,
};

enum {
  SITE_BITS = 20,
  SIZE_BITS = 56,
};

typedef struct {
  _Atomic uint64_t owner; /* the address in half granules, above the site's index; or 0 */
  uint64_t amount;        /* the weight's bits, above the size */
} Entry;

typedef Entry Bucket[WAYS];

static __attribute__((noinline)) void *create(void *_Atomic *place, size_t size)
{
  void *pages = calor_pages_new(size), *rival = NULL;

  if (!pages || atomic_compare_exchange_strong(place, &rival, pages))
    return pages;
  calor_syscall(SYS_munmap, pages, size);
  return rival;
}

static inline void *follow(void *_Atomic *place, size_t size, bool may_create)
{
  void *pages = atomic_load_explicit(place, memory_order_acquire);
  return pages || !may_create ? pages : create(place, size);
}

static inline uint8_t *find_mark(CalorBlockMap *map, uintptr_t address, bool may_create)
{
  if (address % HALF_GRANULE != 0 || address >> ADDRESS_BITS != 0)
    return NULL;

  uintptr_t granule = address >> GRANULE_BITS, leaf_index = granule >> LEAF_BITS;
  void *_Atomic *branch =
      follow(&map->branches[(leaf_index >> BRANCH_BITS) * 2 + address / HALF_GRANULE % 2],
             sizeof(void *) << BRANCH_BITS, may_create);
  uint8_t *leaf = branch ? follow(&branch[leaf_index % (1 << BRANCH_BITS)],
                                  (1 << LEAF_BITS) + N_DIGITS, may_create)
                         : NULL;
  return leaf ? leaf + granule % (1 << LEAF_BITS) : NULL;
}

/* Each level of the table is twice the one before, so that it grows and no entry ever moves. */
static Entry *find_bucket(CalorBlockMap *map, uint32_t level, uintptr_t address, bool may_create)
{
  uint32_t n_bits = FIRST_LEVEL_BITS + level;
  Bucket *buckets = follow(&map->levels[level], sizeof(Bucket) << n_bits, may_create);
  uint64_t hash = (address + level) * UINT64_C(0x9e3779b97f4a7c15);

  hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
  return buckets ? buckets[hash >> (64 - n_bits)] : NULL;
}

static bool add_entry(CalorBlockMap *map, uint32_t level, uintptr_t address, CalorBlock block)
{
  Entry *bucket = find_bucket(map, level, address, true);
  uint64_t owner = address / HALF_GRANULE << SITE_BITS | (block.site - 1);

  for (int i = 0; bucket && i < WAYS; i++) {
    uint64_t none = 0;
    if (bucket[i].owner == none && atomic_compare_exchange_strong(&bucket[i].owner, &none, owner)) {
      bucket[i].amount = (uint64_t)block.weight_bits << SIZE_BITS | block.size;
      return true;
    }
  }
  return false;
}

static uint8_t add_to_table(CalorBlockMap *map, uintptr_t address, CalorBlock block)
{
  uint32_t top = map->top_level;

  for (uint32_t level = top + 1; level-- > 0;) {
    if (add_entry(map, level, address, block))
      return MARK_LEVEL + level;
  }
  for (uint32_t level = top + 1; level < CALOR_BLOCK_MAP_LEVELS; level++) {
    if (add_entry(map, level, address, block)) {
      atomic_compare_exchange_strong(&map->top_level, &top, level);
      return MARK_LEVEL + level;
    }
  }
  return MARK_NONE;
}

static bool take_entry(CalorBlockMap *map, uint32_t level, uintptr_t address, CalorBlock *block)
{
  Entry *bucket = find_bucket(map, level, address, false);

  for (int i = 0; bucket && i < WAYS; i++) {
    uint64_t owner = bucket[i].owner;
    if (owner >> SITE_BITS != address / HALF_GRANULE)
      continue;
    *block = (CalorBlock){ bucket[i].amount % (UINT64_C(1) << SIZE_BITS),
                           owner % (1 << SITE_BITS) + 1, bucket[i].amount >> SIZE_BITS };
    atomic_store_explicit(&bucket[i].owner, 0, memory_order_release);
    return true;
  }
  return false;
}

bool calor_block_map_put(CalorBlockMap *map, uintptr_t address, CalorBlock block)
{
  uint8_t *mark = find_mark(map, address, true);

  if (!mark)
    return false;
  if (block.site != 0) {
    *mark = add_to_table(map, address, block);
  } else if (block.size < MARK_LONG - MARK_SIZE) {
    *mark = MARK_SIZE + block.size;
  } else {
    *mark = MARK_LONG;
    for (int i = 0; i < N_DIGITS; i++)
      mark[1 + i] = MARK_DIGIT | block.size >> i * DIGIT_BITS;
  }
  return *mark != MARK_NONE;
}

bool calor_block_map_take(CalorBlockMap *map, uintptr_t address, CalorBlock *block)
{
  uint8_t *mark = find_mark(map, address, false);
  uint32_t first = mark ? *mark : MARK_NONE;

  if (first == MARK_NONE || first >= MARK_DIGIT)
    return false;
  *mark = MARK_NONE;
  if (first < MARK_SIZE)
    return take_entry(map, first - MARK_LEVEL, address, block);

  *block = (CalorBlock){ first == MARK_LONG ? 0 : first - MARK_SIZE };
  for (int i = 0; first == MARK_LONG && i < N_DIGITS; i++)
    block->size |= (uint64_t)(mark[1 + i] % MARK_DIGIT) << i * DIGIT_BITS;
  return true;
}
