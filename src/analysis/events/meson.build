analysis_sources += files(
  'event-set.c',
  'figures.c',
  'named-metrics.c',
  'rates.c',
)
