cli_sources = files(
  'action-collect.c',
  'action-help.c',
  'action-report.c',
  'arguments.c',
  'choice.c',
  'command-line.c',
  'console.c',
  'option-table.c',
  'request.c',
  'values-collect.c',
  'values-common.c',
  'values-report.c',
)
cli_uses = [collect_dep, report_dep]

cli_dep = declare_dependency(
  link_with: static_library('cli', cli_sources, dependencies: cli_uses),
  include_directories: '.',
  dependencies: cli_uses,
)

calor_program = executable('calor', 'main.c', dependencies: cli_dep, install: true)
