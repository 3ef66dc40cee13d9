binary_sources = files(
)
binary_uses = [gio_dep, dependency('libdw'), dependency('libelf')]

binary_dep = declare_dependency(
  link_with: static_library('binary', binary_sources, dependencies: binary_uses),
  include_directories: '.',
  dependencies: binary_uses,
)
