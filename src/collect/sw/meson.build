collect_sources += files(
  'agent-clock.c',
  'agent-images.c',
  'agent-link.c',
  'agent-reader.c',
  'agent-relay.c',
  'agent-source.c',
  'agent-warnings.c',
)
