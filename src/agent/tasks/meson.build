agent_task_sources = files(
  'entry.c',
  'itt-calls.c',
  'itt-counters.c',
  'itt-handles.c',
  'task-control.c',
  'task-counters.c',
  'task-names.c',
  'task-spans.c',
  'task-stack.c',
)
