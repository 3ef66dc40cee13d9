unwind_sources = files(
  'cfi-expression.c',
  'cfi-row.c',
  'cfi.c',
  'code-walk-x86_64.c',
  'instruction-x86_64.c',
  'processor-x86_64.c',
  'unwind-rule.c',
  'unwind-table.c',
  'unwinder.c',
)
unwind_uses = [binary_dep]

unwind_dep = declare_dependency(
  link_with: static_library('unwind', unwind_sources, dependencies: unwind_uses),
  include_directories: '.',
  dependencies: unwind_uses,
)
