collect_sources += files(
  'task-tracer.c',
)
