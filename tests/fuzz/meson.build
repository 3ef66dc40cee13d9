# Each target is fuzz-NAME.c, with its first inputs and those of mended faults in corpus/NAME.
fuzz_dep = declare_dependency(
  link_with: static_library('fuzz', 'fuzz.c', dependencies: result_dep),
  include_directories: '..',
  dependencies: result_dep,
)
read_result_dep = declare_dependency(
  link_with: static_library('read-result', 'read-result.c', dependencies: report_dep),
  dependencies: report_dep,
)
fuzz_targets = {
  'archive': [],
  'cfi': unwind_dep,
  'channel': collect_dep,
  'folded': collect_dep,
  'check': collect_dep,
  'manifest': [read_result_dep, made_result_dep, declare_dependency(include_directories: '../analysis')],
  'perf-data': collect_dep,
  'result': read_result_dep,
}
if get_option('gui')
  fuzz_targets += {'project': gui_dep}
endif
shared_sources = {'folded': 'import', 'perf-data': 'import'}

foreach name, uses : fuzz_targets
  source = 'fuzz-@0@.c'.format(shared_sources.get(name, name))
  program = executable('fuzz-' + name, source, get_option('fuzzers') ? [] : 'replay.c',
    dependencies: [fuzz_dep, uses],
    link_args: get_option('fuzzers') ? '-fsanitize=fuzzer' : [],
  )
  if not get_option('fuzzers')
    test(name, program,
      args: meson.current_source_dir() / 'corpus' / name,
      suite: 'fuzz',
      protocol: 'tap',
      timeout: 120,
    )
  endif
endforeach
