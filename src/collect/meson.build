collect_sources = files(
  'address-space.c',
  'collector.c',
  'control-client.c',
  'control-server.c',
  'control-socket.c',
  'cpu-ledger.c',
  'host-processor-x86_64.c',
  'host.c',
  'jit-map.c',
  'module-cache.c',
  'perf-events.c',
  'perf-records.c',
  'perf-ring.c',
  'perf-source.c',
  'perf-tasks.c',
  'proc-fs.c',
  'program.c',
  'recorder-stacks.c',
  'recorder.c',
  'run-control.c',
  'run.c',
  'sampler-plan.c',
  'signals.c',
  'target.c',
)
collect_uses = [wire_dep, unwind_dep, resolve_dep, result_dep]

collect_dep = declare_dependency(
  link_with: static_library('collect', collect_sources, dependencies: collect_uses),
  include_directories: '.',
  dependencies: collect_uses,
)
