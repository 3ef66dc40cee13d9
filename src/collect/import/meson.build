collect_sources += files(
  'folded.c',
  'importer.c',
  'perf-data.c',
  'perf-decode.c',
  'perf-features.c',
  'perf-order.c',
  'replay-kernel.c',
  'replay-modules.c',
  'replay-samples.c',
  'replay-stacks.c',
  'replay-tasks.c',
  'replay.c',
)
