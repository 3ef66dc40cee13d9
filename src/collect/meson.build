collect_sources = files(
)
collect_uses = [wire_dep, unwind_dep, resolve_dep, result_dep]

collect_dep = declare_dependency(
  link_with: static_library('collect', collect_sources, dependencies: collect_uses),
  include_directories: '.',
  dependencies: collect_uses,
)
