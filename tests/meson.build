# Each folder adds its unit tests here as NAME: DEPENDENCIES, for a program in FOLDER/test-NAME.c.
layers = [
  'agent', 'base', 'binary', 'unwind', 'result', 'resolve', 'collect', 'remote', 'analysis', 'hardware', 'report', 'cli',
  'collect/events', 'collect/io', 'collect/memory', 'collect/python',
]
if get_option('gui')
  layers += 'gui'
endif

foreach layer : layers
  unit_tests = {}
  subdir(layer)
  foreach name, uses : unit_tests
    test(name,
      executable('test-@0@-@1@'.format(layer.underscorify(), name), layer / 'test-@0@.c'.format(name),
        dependencies: uses,
      ),
      suite: layer.split('/')[0],
      protocol: 'tap',
      timeout: 120,
      env: {
        'G_TEST_SRCDIR': meson.current_source_dir(),
        'G_TEST_BUILDDIR': meson.current_build_dir(),
      },
    )
  endforeach
endforeach
subdir('fuzz')
