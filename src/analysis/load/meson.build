analysis_sources += files(
  'frames.c',
  'images.c',
  'job-loader.c',
  'read-ahead.c',
  'resource-series.c',
  'result-loader.c',
  'sample-index.c',
  'topology.c',
)
