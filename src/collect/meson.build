collect_sources = files(
  'address-space.c',
  'agent-clock.c',
  'agent-images.c',
  'agent-link.c',
  'agent-reader.c',
  'agent-relay.c',
  'agent-source.c',
  'agent-warnings.c',
  'attachment.c',
  'census.c',
  'collector.c',
  'containers.c',
  'control-client.c',
  'control-server.c',
  'control-socket.c',
  'cpu-ledger.c',
  'cpu-quota.c',
  'crew.c',
  'file-search.c',
  'finalizer.c',
  'host-processor-x86_64.c',
  'host.c',
  'jit-map.c',
  'launcher.c',
  'module-cache.c',
  'off-cpu-ledger.c',
  'pace.c',
  'pauses.c',
  'perf-events.c',
  'perf-open.c',
  'perf-records.c',
  'perf-ring-set.c',
  'perf-ring.c',
  'perf-source.c',
  'perf-tasks-adopt.c',
  'perf-tasks-time.c',
  'perf-tasks.c',
  'priority.c',
  'proc-fs.c',
  'program.c',
  'recorder-samples.c',
  'recorder-stacks.c',
  'recorder.c',
  'run-control.c',
  'run-input.c',
  'run.c',
  'sampler-plan.c',
  'signals.c',
  'static-openmp.c',
  'system-claim.c',
  'target.c',
  'tracer-boards.c',
  'tracer-definitions.c',
  'tracer-events.c',
  'tracer-mpi.c',
  'tracer-off-cpu.c',
  'tracer-part.c',
  'tracer.c',
  'variable-names.c',
)
subdir('check')
subdir('import')
subdir('events')
subdir('io')
subdir('memory')
subdir('python')
subdir('tasks')

collect_uses = [
  dependency('expat'), dependency('threads'), wire_dep, unwind_dep, resolve_dep, result_dep,
]

collect_dep = declare_dependency(
  link_with: static_library('collect', collect_sources, c_pch: '../pch/gio-pch.h', dependencies: collect_uses),
  include_directories: '.',
  dependencies: collect_uses,
)
