collect_sources += files(
  'io-accounts.c',
  'io-counters.c',
  'io-events.c',
  'io-tracer.c',
)
