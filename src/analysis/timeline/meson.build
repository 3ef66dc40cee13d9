analysis_sources += files(
  'bucket-fit.c',
  'call-chart.c',
  'timeline-bins.c',
  'timeline-charts.c',
  'timeline-curve.c',
  'timeline-edges.c',
  'timeline-events.c',
  'timeline-messages.c',
  'timeline-reading.c',
  'timeline.c',
)
