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
mutator = static_library('mutate-result', 'mutate-result.c', dependencies: result_dep)
fuzz_targets = {
  'archive': [],
  'cfi': unwind_dep,
  'channel': collect_dep,
  'check': collect_dep,
  'events': collect_dep,
  'folded': collect_dep,
  'manifest': [read_result_dep, made_result_dep, declare_dependency(include_directories: '../analysis')],
  'perf-data': collect_dep,
  'result': [read_result_dep, get_option('fuzzers') ? declare_dependency(link_whole: mutator) : []],
  'suppressions': analysis_dep,
}
# The whole window takes minutes to compile with the fuzzer's instrumentation. Every build names
# these, so that it notices when one moves.
project_sources = files(
  '../../src/gui/common/environment.c',
  '../../src/gui/common/install-paths.c',
  '../../src/gui/project/project-file.c',
  '../../src/gui/project/run-command.c',
  '../../src/gui/project/run-config.c',
  '../../src/gui/project/run-draft.c',
  '../../src/gui/project/run-options.c',
  '../../src/gui/project/run-script.c',
  '../../src/gui/project/run-target.c',
  '../../src/gui/project/shell-words.c',
)
if get_option('gui') and get_option('fuzzers')
  fuzz_targets += {'project': declare_dependency(sources: project_sources, dependencies: gui_uses)}
elif get_option('gui')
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
