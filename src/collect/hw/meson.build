collect_sources += files(
  'census.c',
  'cpu-ledger.c',
  'perf-events.c',
  'perf-open.c',
  'perf-records.c',
  'perf-ring-set.c',
  'perf-ring.c',
  'perf-source.c',
  'perf-tasks-adopt.c',
  'perf-tasks-time.c',
  'perf-tasks.c',
)
