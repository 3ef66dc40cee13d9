collect_sources += files(
  'task-faults.c',
  'task-signs.c',
  'task-tracer.c',
)
