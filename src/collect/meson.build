collect_sources = files(
  'attachment.c',
  'collector.c',
  'containers.c',
  'cpu-quota.c',
  'file-search.c',
  'finalizer.c',
  'host-processor-x86_64.c',
  'host.c',
  'launcher.c',
  'memory-objects.c',
  'pauses.c',
  'priority.c',
  'proc-fs.c',
  'program.c',
  'run-control.c',
  'run-input.c',
  'run.c',
  'sampler-plan.c',
  'signals.c',
  'system-claim.c',
  'target.c',
)
subdir('check')
subdir('control')
subdir('events')
subdir('hw')
subdir('import')
subdir('io')
subdir('memory')
subdir('python')
subdir('recorder')
subdir('sw')
subdir('tasks')
subdir('tracer')

collect_uses = [
  dependency('expat'), dependency('threads'), wire_dep, unwind_dep, resolve_dep, result_dep,
]

collect_dep = declare_dependency(
  link_with: static_library('collect', collect_sources, c_pch: '../pch/gio-pch.h', dependencies: collect_uses),
  include_directories: '.',
  dependencies: collect_uses,
)
