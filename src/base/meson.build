base_sources = files(
  'file-start.c',
  'nearest-name.c',
  'parallel.c',
  'process-list.c',
  'shell-quote.c',
)

base_dep = declare_dependency(
  link_with: static_library('base', base_sources, dependencies: gio_dep),
  include_directories: '.',
  dependencies: gio_dep,
)
