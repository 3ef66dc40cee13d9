collect_sources += files(
  'python-lines.c',
  'python-merge.c',
  'python-tracer.c',
)
