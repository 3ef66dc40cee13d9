unwind_sources = files(
)
unwind_uses = [binary_dep]

unwind_dep = declare_dependency(
  link_with: static_library('unwind', unwind_sources, dependencies: unwind_uses),
  include_directories: '.',
  dependencies: unwind_uses,
)
