analysis_sources += files(
  'clock-fit.c',
  'mpi-clocks.c',
  'mpi-imbalance.c',
  'mpi-journal.c',
  'mpi-match.c',
  'mpi-regions.c',
  'mpi-tables.c',
  'rank-spread.c',
  'shift-curve.c',
)
