resolve_sources = files(
  'fork-calls.c',
  'module-output.c',
  'module-tables.c',
  'outline-parent.c',
  'resolver.c',
  'source-finder.c',
  'work-queue.c',
)
resolve_uses = [binary_dep, result_dep]

resolve_dep = declare_dependency(
  link_with: static_library('resolve', resolve_sources, dependencies: resolve_uses),
  include_directories: '.',
  dependencies: resolve_uses,
)
