binary_sources = files(
  'elf-file.c',
  'file-bytes.c',
)
binary_uses = [gio_dep, dependency('libdw'), dependency('libelf')]

binary_dep = declare_dependency(
  link_with: static_library('binary', binary_sources, dependencies: binary_uses),
  include_directories: '.',
  dependencies: binary_uses,
)
