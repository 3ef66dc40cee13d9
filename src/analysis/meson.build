analysis_sources = files(
)
analysis_uses = [result_dep, binary_dep]

analysis_dep = declare_dependency(
  link_with: static_library('analysis', analysis_sources, dependencies: analysis_uses),
  include_directories: '.',
  dependencies: analysis_uses,
)
