counted_dep = declare_dependency(dependencies: made_result_dep, include_directories: '../analysis')
executable('simulate-counters', 'simulate-counters.c', dependencies: counted_dep)
unit_tests = {
  'figures': counted_dep,
  'tables': [result_dep, meson.get_compiler('c').find_library('pfm')],
}
