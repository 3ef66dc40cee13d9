binary_sources = files(
  'cpp-name.c',
  'debug-download.c',
  'debug-file.c',
  'debug-info.c',
  'disassembler-x86_64.c',
  'dwarf-entry.c',
  'dwarf-function.c',
  'dwarf-image.c',
  'dwarf-units.c',
  'elf-file.c',
  'elf-sections.c',
  'fde-ranges.c',
  'file-bytes.c',
  'line-program.c',
  'linkage-x86_64.c',
  'range-map.c',
  'routine-map.c',
  'symbol-list.c',
  'symbol-name.c',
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
