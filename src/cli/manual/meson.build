make_manual = executable('make-manual', 'completions.c', 'main.c', 'page.c', dependencies: cli_dep)

custom_target('calor.1',
  output: 'calor.1',
  command: [make_manual, 'page'],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)
custom_target('completion',
  input: 'completion.bash',
  output: 'calor',
  command: [make_manual, 'completion', '@INPUT@'],
  capture: true,
  install: true,
  install_dir: completions_dir,
)
