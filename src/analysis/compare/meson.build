analysis_sources += files(
  'comparability.c',
  'line-map.c',
  'match-actors.c',
  'match-code.c',
  'match-objects.c',
  'matcher.c',
  'noise.c',
  'regression.c',
  'scaling.c',
  'statistics.c',
  'text-diff.c',
  'verdict.c',
)
