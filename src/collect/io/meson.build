collect_sources += files(
  'fault-rings.c',
  'io-accounts.c',
  'io-counters.c',
  'io-events.c',
  'io-faults.c',
  'io-tracer.c',
)
