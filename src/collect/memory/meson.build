collect_sources += files(
  'memory-ledger.c',
  'memory-tracer.c',
  'runtime-blocks.c',
)
