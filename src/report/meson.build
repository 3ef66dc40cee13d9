report_sources = files(
)
report_uses = [analysis_dep]

report_dep = declare_dependency(
  link_with: static_library('report', report_sources, dependencies: report_uses),
  include_directories: '.',
  dependencies: report_uses,
)
