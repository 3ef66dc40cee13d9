demos = {
  'calor-demo': ['solver.c', dependency('threads')],
  'calor-demo-sparse': ['sparse.c', dependency('openmp', required: false)],
}

# They are there to be profiled, so their flags do not follow the build type.
foreach name, demo : demos
  executable(name, demo[0],
    c_args: '-Wno-unknown-pragmas',
    dependencies: [demo[1], m_dep],
    override_options: ['optimization=2', 'debug=true', 'b_sanitize=none', 'b_lto=false'],
    install: true,
    install_dir: get_option('libexecdir') / 'calor',
  )
  install_data(demo[0], install_dir: get_option('datadir') / 'calor' / 'demo')
endforeach
