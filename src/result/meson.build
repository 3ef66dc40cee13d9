result_sources = files(
)
result_uses = [gio_dep, json_dep, m_dep, zstd_dep]

result_dep = declare_dependency(
  link_with: static_library('result', result_sources, dependencies: result_uses),
  include_directories: '.',
  dependencies: result_uses,
)
