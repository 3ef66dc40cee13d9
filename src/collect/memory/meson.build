collect_sources += files(
  'memory-tracer.c',
)
