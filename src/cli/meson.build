cli_sources = files(
  'action-archive.c',
  'action-collect.c',
  'action-command.c',
  'action-events.c',
  'action-finalize.c',
  'action-help.c',
  'action-import.c',
  'action-problems.c',
  'action-remote.c',
  'action-report.c',
  'arguments.c',
  'choice.c',
  'closing-summary.c',
  'command-line.c',
  'console.c',
  'help-text.c',
  'option-table.c',
  'request.c',
  'resource-limits.c',
  'values-collect.c',
  'values-common.c',
  'values-import.c',
  'values-problems.c',
  'values-report.c',
)
cli_uses = [collect_dep, remote_dep, report_dep]

cli_dep = declare_dependency(
  link_with: static_library('cli', cli_sources, dependencies: cli_uses),
  include_directories: '.',
  dependencies: cli_uses,
)

# A copy that travels has its libraries there. The older kind of run path serves theirs too.
runtime_path = '$ORIGIN' / runtime_from_bindir
calor_program = executable('calor', 'main.c',
  dependencies: cli_dep,
  link_args: '-Wl,--disable-new-dtags',
  build_rpath: runtime_path,
  install_rpath: runtime_path,
  install: true,
)

subdir('manual')
