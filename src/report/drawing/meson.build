report_sources += files(
  'colors.c',
  'flame-data.c',
  'flame-graph.c',
)
