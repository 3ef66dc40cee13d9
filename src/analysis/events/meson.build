analysis_sources += files(
  'advice.c',
  'event-set.c',
  'figures.c',
  'metric-list.c',
  'named-metrics.c',
  'next-steps.c',
  'rates.c',
  'summary-hardware.c',
  'summary-rules.c',
)
