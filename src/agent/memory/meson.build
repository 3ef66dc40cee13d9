agent_memory_sources = files(
  'allocator.c',
  'block-map.c',
  'early-blocks.c',
  'heap-blocks.c',
  'heap-sites.c',
  'heap.c',
  'large-blocks.c',
  'range-tree.c',
  'wrap-allocator.c',
  'wrap-malloc.c',
  'wrap-mmap.c',
)
