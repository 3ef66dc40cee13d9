# It is there to be profiled, so its flags do not follow the build type.
executable('calor-demo', 'solver.c',
  dependencies: [dependency('threads'), m_dep],
  override_options: ['optimization=2', 'debug=true', 'b_sanitize=none', 'b_lto=false'],
  install: true,
  install_dir: get_option('libexecdir') / 'calor',
)
install_data('solver.c', install_dir: get_option('datadir') / 'calor' / 'demo')
