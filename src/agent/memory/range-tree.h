/* Ranges of addresses that do not overlap, as a treap. For one thread at a time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uintptr_t start, end;
  uint64_t serial; /* tells the order in which they were made */
  uint32_t site;
} CalorMappedRange;

/* All zeros is an empty one. */
typedef struct {
  struct CalorRangeNode *root, *spare;
} CalorRangeTree;

/* For a range that overlaps none. Returns false when there is no memory for it. */
bool calor_range_tree_add(CalorRangeTree *tree, CalorMappedRange range);
/* Takes out the lowest piece within `bounds` of a range with no later serial, or returns false. */
bool calor_range_tree_take(CalorRangeTree *tree, CalorMappedRange bounds, CalorMappedRange *piece);
/* Whether a range with no later serial reaches into `bounds`. */
bool calor_range_tree_overlaps(const CalorRangeTree *tree, CalorMappedRange bounds);
