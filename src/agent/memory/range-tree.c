#include "range-tree.h"

#include "pages.h"

enum {
  NODES_PER_BATCH = 1024,
};

typedef struct CalorRangeNode {
  CalorMappedRange range;
  struct CalorRangeNode *lower, *higher;
} Node;

static uint64_t priority_of(const Node *node)
{
  uint64_t hash = (uintptr_t)node * UINT64_C(0x9e3779b97f4a7c15);
  return (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
}

static Node **step(Node *node, uintptr_t address)
{
  return address < node->range.start ? &node->lower : &node->higher;
}

static void release(CalorRangeTree *tree, Node *node)
{
  node->higher = tree->spare;
  tree->spare = node;
}

bool calor_range_tree_add(CalorRangeTree *tree, CalorMappedRange range)
{
  Node *batch = tree->spare ? NULL : calor_pages_new(NODES_PER_BATCH * sizeof *batch);
  for (int i = 0; batch && i < NODES_PER_BATCH; i++)
    release(tree, &batch[i]);

  Node *node = tree->spare, **link = &tree->root;
  if (!node)
    return false;
  tree->spare = node->higher;
  node->range = range;
  while (*link && priority_of(*link) > priority_of(node))
    link = step(*link, range.start);

  Node **lower = &node->lower, **higher = &node->higher;
  for (Node *rest = *link; rest; rest = *step(rest, range.start)) {
    Node ***side = range.start < rest->range.start ? &higher : &lower;
    **side = rest;
    *side = step(rest, range.start);
  }
  *lower = *higher = NULL;
  *link = node;
  return true;
}

static void remove_node(CalorRangeTree *tree, Node *node)
{
  Node **link = &tree->root, *lower = node->lower, *higher = node->higher;

  while (*link != node)
    link = step(*link, node->range.start);
  while (lower && higher) {
    Node **first = priority_of(lower) > priority_of(higher) ? &lower : &higher;
    *link = *first;
    link = step(*first, node->range.start);
    *first = *link;
  }
  *link = lower ? lower : higher;
  release(tree, node);
}

static Node *find_lowest(const CalorRangeTree *tree, CalorMappedRange bounds)
{
  while (bounds.start < bounds.end) {
    Node *found = NULL;
    for (Node *node = tree->root; node;) {
      found = node->range.end > bounds.start ? node : found;
      node = found == node ? node->lower : node->higher;
    }
    if (!found || found->range.start >= bounds.end)
      break;
    if (found->range.serial <= bounds.serial)
      return found;
    bounds.start = found->range.end;
  }
  return NULL;
}

bool calor_range_tree_overlaps(const CalorRangeTree *tree, CalorMappedRange bounds)
{
  return find_lowest(tree, bounds) != NULL;
}

bool calor_range_tree_take(CalorRangeTree *tree, CalorMappedRange bounds, CalorMappedRange *piece)
{
  Node *node = find_lowest(tree, bounds);
  if (!node)
    return false;

  CalorMappedRange below = node->range, above = node->range;
  *piece = node->range;
  remove_node(tree, node);
  below.end = bounds.start;
  above.start = bounds.end;
  /* A remainder that finds no memory goes with the piece. */
  if (below.start < below.end && calor_range_tree_add(tree, below))
    piece->start = below.end;
  if (above.start < above.end && calor_range_tree_add(tree, above))
    piece->end = above.start;
  return true;
}
