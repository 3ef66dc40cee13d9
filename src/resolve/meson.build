resolve_sources = files(
)
resolve_uses = [binary_dep, result_dep]

resolve_dep = declare_dependency(
  link_with: static_library('resolve', resolve_sources, dependencies: resolve_uses),
  include_directories: '.',
  dependencies: resolve_uses,
)
