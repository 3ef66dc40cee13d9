collect_sources += files(
  'python-tracer.c',
)
