binary_sources = files(
  'debug-download.c',
  'debug-file.c',
  'disassembler-x86_64.c',
  'elf-file.c',
  'elf-sections.c',
  'file-bytes.c',
)
binary_uses = [
  cc.find_library('iberty', has_headers: 'libiberty/demangle.h'),
  cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h'),
  dependency('dl'),
  dependency('libdebuginfod').partial_dependency(compile_args: true),
  dependency('libdeflate'),
  dependency('libdw'),
  dependency('libelf'),
  dependency('liblzma'),
  gio_dep,
  zstd_dep,
]

binary_dep = declare_dependency(
  link_with: static_library('binary', binary_sources, dependencies: binary_uses),
  include_directories: '.',
  dependencies: binary_uses,
)
