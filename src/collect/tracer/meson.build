collect_sources += files(
  'off-cpu-ledger.c',
  'static-openmp.c',
  'tracer-boards.c',
  'tracer-definitions.c',
  'tracer-events.c',
  'tracer-mpi.c',
  'tracer-off-cpu.c',
  'tracer-part.c',
  'tracer.c',
  'variable-names.c',
)
