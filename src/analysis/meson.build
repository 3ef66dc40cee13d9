analysis_sources = files(
  'activity.c',
  'column-layout.c',
  'column.c',
  'event-metrics.c',
  'filter.c',
  'frame-map.c',
  'function-search.c',
  'group-ids.c',
  'group-text.c',
  'grouping.c',
  'late-sums.c',
  'levels.c',
  'load-curve.c',
  'metric-list.c',
  'metric.c',
  'profile.c',
  'quality.c',
  'query.c',
  'row-builder.c',
  'row-search.c',
  'row.c',
  'sample-pass.c',
  'sample-sums.c',
  'serial-time.c',
  'short-name.c',
  'sieve.c',
  'sorted-times.c',
  'stacks.c',
  'step-curve.c',
  'system-code.c',
  'tally.c',
  'tree.c',
  'utilization-curve.c',
  'value-format.c',
  'view.c',
)
subdir('code')
subdir('compare')
subdir('events')
subdir('load')
subdir('mpi')
subdir('problems')
subdir('summary')
subdir('timeline')
analysis_uses = [result_dep, binary_dep]

analysis_dep = declare_dependency(
  link_with: static_library('analysis', analysis_sources, c_pch: '../pch/gio-pch.h', dependencies: analysis_uses),
  include_directories: '.',
  dependencies: analysis_uses,
)
