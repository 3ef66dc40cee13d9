collect_sources += files(
  'address-space.c',
  'crew.c',
  'jit-map.c',
  'module-cache.c',
  'pace.c',
  'recorder-samples.c',
  'recorder-stacks.c',
  'recorder-unwind.c',
  'recorder.c',
)
