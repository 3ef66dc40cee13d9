collect_sources += files(
  'io-tracer.c',
)
